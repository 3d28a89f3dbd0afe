/* Energy counters in sysfs. `root` is as in system.h. */
#ifndef GT_HOST_ENERGY_H
#define GT_HOST_ENERGY_H

#include <stdint.h>

#include "base/arena.h"

typedef struct gt_energy_file {
    const char *path;
    bool is_power;      /* it holds microwatts, and not microjoules */
    double wrap_joules; /* where it starts again from 0; 0 if it doesn't */

    double joules; /* since the first reading */
    double last;
    int64_t last_ns; /* 0 before the first */
} gt_energy_file;

/* The card's hwmon, or RAPL's package of each socket. Only those that can be read are found. */
gt_energy_file *gt_energy_of_card(gt_arena *arena, const char *root, const char *pci);
gt_energy_file *gt_energy_of_packages(gt_arena *arena, const char *root, size_t *count);

/* Its joules so far, or NaN if it can't be read. */
double gt_energy_read(gt_energy_file *file, int64_t now_ns);

#endif
