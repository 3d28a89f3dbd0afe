/* A process that follows energy counters while trials run. It is one of its own because reading
 * NVML takes milliseconds, and loads a library of the driver's. */
#ifndef GT_TRIALS_METER_H
#define GT_TRIALS_METER_H

#include <stdatomic.h>
#include <sys/types.h>

#include "base/arena.h"
#include "host/energy.h"

enum {
    GT_STEPS_KEPT = 1 << 16 /* over an hour's */
};

/* Moments at which a counter had just moved, and so was up to date. The newest are kept. */
typedef struct gt_counter_steps {
    atomic_size_t count;
    struct {
        int64_t moment_ns;
        double joules;
    } items[GT_STEPS_KEPT];
} gt_counter_steps;

void gt_counter_steps_add(gt_counter_steps *steps, int64_t moment_ns, double joules);

/* The mean from the first to the last step between those moments; NaN unless there are two. */
double gt_counter_steps_watts(const gt_counter_steps *steps, int64_t from_ns, int64_t to_ns);

typedef struct gt_counter {
    const char *pci;         /* of a card; NULL for a processor's package */
    gt_energy_file *file;    /* NULL: NVML is asked */
    gt_counter_steps *steps; /* shared with the process; NULL if the counter doesn't move */
} gt_counter;

/* Start with the counters. */
typedef struct gt_energy_meter {
    gt_counter *counters;
    size_t count;
    pid_t pid;
    gt_counter_steps *shared;
} gt_energy_meter;

/* Returns once it is known which counters move. This process must have one thread. */
bool gt_energy_meter_start(gt_energy_meter *meter, gt_error *error);
void gt_energy_meter_stop(gt_energy_meter *meter);

#endif
