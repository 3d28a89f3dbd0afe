/* A stand-in for libnvidia-ml.so.1, which knows the card of the stand-in for CUDA. The card is well
 * unless STAND_IN_AILING is set: then it is hot, has half its lanes, and another process is on it.
 * With STAND_IN_OLD_SLOT, the slot has a lower generation than the card. It draws as many watts as
 * STAND_IN_WATTS says, and has no counter for that without it.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6
};

typedef struct process {
    unsigned pid;
    unsigned long long used_bytes;
    unsigned instances[2];
} process;

static bool ailing(void)
{
    return getenv("STAND_IN_AILING") != NULL;
}

static int give(unsigned *place, unsigned value)
{
    *place = value;
    return 0;
}

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *pci, void **device)
{
    *device = NULL;
    return strcmp(pci, "000e:fb:00.0") == 0 ? 0 : NOT_FOUND;
}

#define QUERY(name, value)                                                                         \
    int name(void *device, unsigned *place)                                                        \
    {                                                                                              \
        (void)device;                                                                              \
        return give(place, value);                                                                 \
    }

/* Faster than any copy in host memory, so that the stand-in's copies never belie it. */
QUERY(nvmlDeviceGetCurrPcieLinkGeneration, 9)
QUERY(nvmlDeviceGetMaxPcieLinkGeneration, 9)
QUERY(nvmlDeviceGetGpuMaxPcieLinkGeneration, getenv("STAND_IN_OLD_SLOT") != NULL ? 10 : 9)
QUERY(nvmlDeviceGetCurrPcieLinkWidth, ailing() ? 8 : 16)
QUERY(nvmlDeviceGetMaxPcieLinkWidth, 16)

int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz)
{
    (void)device;
    return give(mhz, clock == 1 && ailing() ? 700 : 2000);
}

int nvmlDeviceGetMaxClockInfo(void *device, int clock, unsigned *mhz)
{
    (void)device;
    return give(mhz, clock == 1 ? 2000 : 0);
}

int nvmlDeviceGetCurrentClocksEventReasons(void *device, unsigned long long *reasons)
{
    (void)device;
    *reasons = ailing() ? 0x20 : 0x02; /* heat; or clocks that were set so */
    return 0;
}

/* It steps ten times a second, as a real one does. */
int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules)
{
    (void)device;
    const char *watts = getenv("STAND_IN_WATTS");
    struct timespec now;
    if (watts == NULL || clock_gettime(CLOCK_MONOTONIC, &now) != 0)
        return NOT_SUPPORTED;
    *millijoules = strtoull(watts, NULL, 10) * (now.tv_sec * 1000 + now.tv_nsec / 100000000 * 100);
    return 0;
}

/* The caller under a number of another namespace, once for each of two contexts. */
int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, process *list)
{
    (void)device;
    list[0] = list[1] = (process){.pid = 4000001};
    list[2] = (process){.pid = 4000002};
    return give(count, ailing() ? 3 : 2);
}
