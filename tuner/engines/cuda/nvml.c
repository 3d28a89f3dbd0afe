#include "engines/cuda/nvml.h"

#include <math.h>
#include <sys/param.h>

#include "engines/cuda/library.h"

enum {
    SUCCESS = 0,
    CLOCK_SM = 1,
    /* Why the clocks are held down. */
    REASON_POWER_CAP = 0x04,
    REASON_SOFT_HEAT = 0x20,
    REASON_HARD_HEAT = 0x40,
    REASON_POWER_BRAKE = 0x80,
    MOST_PROCESSES = 256,
};

typedef struct handle handle;

typedef struct process {
    unsigned pid;
    unsigned long long used_bytes;
    unsigned instances[2];
} process;

struct gt_nvml {
    int (*init)(void);
    int (*find)(const char *pci, handle **device);
    int (*generation)(handle *device, unsigned *value);
    int (*lanes)(handle *device, unsigned *value);
    int (*top_generation)(handle *device, unsigned *value);
    int (*top_lanes)(handle *device, unsigned *value);
    int (*card_generation)(handle *device, unsigned *value);
    int (*clock)(handle *device, int which, unsigned *mhz);
    int (*top_clock)(handle *device, int which, unsigned *mhz);
    int (*reasons)(handle *device, unsigned long long *bits);
    int (*processes)(handle *device, unsigned *count, process *list);
    int (*energy)(handle *device, unsigned long long *millijoules);
    handle *device;
};

static const gt_symbol symbols[] = {
    {"nvmlInit_v2", offsetof(gt_nvml, init)},
    {"nvmlDeviceGetHandleByPciBusId_v2", offsetof(gt_nvml, find)},
    {"nvmlDeviceGetCurrPcieLinkGeneration", offsetof(gt_nvml, generation)},
    {"nvmlDeviceGetCurrPcieLinkWidth", offsetof(gt_nvml, lanes)},
    {"nvmlDeviceGetMaxPcieLinkGeneration", offsetof(gt_nvml, top_generation)},
    {"nvmlDeviceGetMaxPcieLinkWidth", offsetof(gt_nvml, top_lanes)},
    {"nvmlDeviceGetClockInfo", offsetof(gt_nvml, clock)},
    {"nvmlDeviceGetMaxClockInfo", offsetof(gt_nvml, top_clock)},
};

/* Some drivers lack one or another. The second is the newer name of the first. */
static const gt_symbol optional_symbols[] = {
    {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(gt_nvml, reasons)},
    {"nvmlDeviceGetCurrentClocksEventReasons", offsetof(gt_nvml, reasons)},
    {"nvmlDeviceGetComputeRunningProcesses_v3", offsetof(gt_nvml, processes)},
    {"nvmlDeviceGetGpuMaxPcieLinkGeneration", offsetof(gt_nvml, card_generation)},
    {"nvmlDeviceGetTotalEnergyConsumption", offsetof(gt_nvml, energy)},
};

gt_nvml *gt_nvml_open(gt_arena *arena, const char *pci)
{
    gt_nvml *nvml = GT_NEW(arena, gt_nvml, 1);
    void *loaded = gt_library_open("libnvidia-ml.so.1");
    if (loaded == NULL || gt_library_bind(loaded, symbols, GT_COUNT(symbols), nvml) != NULL)
        return NULL;
    for (size_t i = 0; i < GT_COUNT(optional_symbols); i++)
        (void)gt_library_bind(loaded, &optional_symbols[i], 1, nvml);
    return nvml->init() == SUCCESS && nvml->find(pci, &nvml->device) == SUCCESS ? nvml : NULL;
}

static bool read_link(const gt_nvml *nvml, gt_pcie *link, gt_pcie *top)
{
    return nvml->generation(nvml->device, &link->generation) == SUCCESS &&
           nvml->lanes(nvml->device, &link->lanes) == SUCCESS &&
           nvml->top_generation(nvml->device, &top->generation) == SUCCESS &&
           nvml->top_lanes(nvml->device, &top->lanes) == SUCCESS && link->generation > 0 &&
           link->generation <= top->generation && top->generation < 16;
}

/* The slot caps NVML's greatest link. The card's own generation has another call, and its own
 * width is known only to sysfs. */
static gt_pcie card_limit(const gt_nvml *nvml, gt_pcie in_slot, gt_pcie from_sysfs)
{
    unsigned generation = 0;
    if (nvml->card_generation == NULL ||
        nvml->card_generation(nvml->device, &generation) != SUCCESS || generation >= 16)
        generation = from_sysfs.generation;
    return (gt_pcie){MAX(in_slot.generation, generation), MAX(in_slot.lanes, from_sysfs.lanes)};
}

void gt_nvml_read(const gt_nvml *nvml, gt_card *card)
{
    gt_pcie link = {0};
    gt_pcie top = {0};
    if (read_link(nvml, &link, &top)) {
        card->link = link;
        card->top_link = card_limit(nvml, top, card->top_link);
    }
    unsigned mhz = 0;
    if (nvml->clock(nvml->device, CLOCK_SM, &mhz) == SUCCESS)
        card->clock_mhz = gt_figure_of(mhz);
    if (nvml->top_clock(nvml->device, CLOCK_SM, &mhz) == SUCCESS)
        card->top_clock_mhz = gt_figure_of(mhz);
    unsigned long long reasons = 0;
    if (nvml->reasons != NULL && nvml->reasons(nvml->device, &reasons) == SUCCESS) {
        card->hot = gt_figure_of((reasons & (REASON_SOFT_HEAT | REASON_HARD_HEAT)) != 0);
        card->capped = gt_figure_of((reasons & (REASON_POWER_CAP | REASON_POWER_BRAKE)) != 0);
    }
}

double gt_nvml_joules(const gt_nvml *nvml)
{
    unsigned long long millijoules = 0;
    return nvml->energy != NULL && nvml->energy(nvml->device, &millijoules) == SUCCESS
               ? (double)millijoules / 1000
               : NAN;
}

/* A list without even this process is one that a container hides. A process may be in it once for
 * each of its contexts, and one of another PID namespace may be there as 0. */
gt_figure gt_nvml_other_processes(const gt_nvml *nvml)
{
    process list[MOST_PROCESSES];
    unsigned count = MOST_PROCESSES;
    if (nvml->processes == NULL || nvml->processes(nvml->device, &count, list) != SUCCESS ||
        count == 0)
        return (gt_figure){0};
    unsigned others = 0;
    for (unsigned i = 1; i < count; i++) {
        unsigned first = 0;
        while (list[first].pid != list[i].pid)
            first++;
        others += first == i || list[i].pid == 0;
    }
    return gt_figure_of(others);
}
