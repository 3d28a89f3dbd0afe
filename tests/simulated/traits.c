#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "simulated.h"

static const struct {
    const char *name;
    double usual;
} traits[TRAIT_COUNT] = {
    /* The workload's own steps and buffers are not looked at. An item has this much each way, */
    [TRAIT_ITEM_BYTES] = {"item_bytes", 4096},
    /* and a request this many launches. Each of them, and each copy, is one call. */
    [TRAIT_LAUNCHES] = {"launches", 1},
    [TRAIT_CALL_US] = {"call_us", 5},
    /* What an item costs on the GPU and on the host. */
    [TRAIT_KERNEL_US] = {"kernel_us", 0.01},
    [TRAIT_HOST_US] = {"host_us", 0},
    /* Above 0, there is a CPU device too, where an item costs this much. */
    [TRAIT_CPU_KERNEL_US] = {"cpu_kernel_us", 0},
    /* How fast kernels reach host memory. Pinned copies have 50 GB/s. */
    [TRAIT_ZERO_COPY_GBS] = {"zero_copy_gbs", 30},
    /* What each way in zero_copy adds to a request's time on the GPU. */
    [TRAIT_MAP_US] = {"map_us", 0},
    /* With 1, nothing starts before a flush. */
    [TRAIT_HOLDS_WORK] = {"holds_work", 0},
    /* To open a device, and to build with an empty cache. */
    [TRAIT_OPEN_MS] = {"open_ms", 200},
    [TRAIT_BUILD_MS] = {"build_ms", 70},
    /* How many processes may have the GPU open at once. */
    [TRAIT_MOST_PROCESSES] = {"most_processes", 64},
    /* The standard deviation of the speed of a window of up to 50 ms, of a process, and of the
     * machine from second to second; and their seed. */
    [TRAIT_SCATTER] = {"scatter", 0},
    [TRAIT_PROCESS_SCATTER] = {"process_scatter", 0},
    [TRAIT_DRIFT] = {"drift", 0},
    [TRAIT_SEED] = {"seed", 1},
    /* The speed of a setting whose parameter `twin` is 1, in the long run, and the share of its
     * windows that take four times as long. */
    [TRAIT_TWIN_SPEED] = {"twin_speed", 1},
    [TRAIT_STALLS] = {"stalls", 0},
    /* Above 0, the others draw one of two speeds, 2 to 1, for each spell of this length. */
    [TRAIT_FLIP_MS] = {"flip_ms", 0},
    /* The speed of the run's first window. */
    [TRAIT_COLD] = {"cold", 1},
    /* Processes count from 0, by their first trials. From this one on, they have that speed. */
    [TRAIT_LATER_FROM] = {"later_from", 1},
    [TRAIT_LATER_SPEED] = {"later_speed", 1},
    /* The speed of the first so many trials of the kernels alone. */
    [TRAIT_CEILING_SPEED] = {"ceiling_speed", 1},
    [TRAIT_SLOW_CEILINGS] = {"slow_ceilings", 0},
    /* Under a load, the host stops for this long, once in each trial. */
    [TRAIT_PAUSE_MS] = {"pause_ms", 0},
};

static size_t find_trait(const char *name, size_t length)
{
    for (size_t i = 0; i < TRAIT_COUNT; i++) {
        if (strlen(traits[i].name) == length && strncmp(traits[i].name, name, length) == 0)
            return i;
    }
    errx(2, "GPUTUNE_SIMULATED: there is no trait '%.*s'", (int)length, name);
}

double simulated(trait which)
{
    double value = traits[which].usual;
    for (const char *rest = getenv("GPUTUNE_SIMULATED"); rest != NULL && *rest != '\0';) {
        const size_t length = strcspn(rest, "=");
        if (find_trait(rest, length) == which && rest[length] == '=')
            value = strtod(rest + length + 1, NULL);
        rest += strcspn(rest, ",");
        rest += *rest == ',';
    }
    return value;
}
