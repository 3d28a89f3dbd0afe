/* A made-up machine, for tests of a run's decisions. These files replace the clock, the workers and
 * the host's limits in a second build of the program, so a run takes no real time and goes the
 * same way every time.
 * GPUTUNE_SIMULATED changes its traits: NAME=NUMBER, with commas between; see traits.c. */
#ifndef TESTS_SIMULATED_SIMULATED_H
#define TESTS_SIMULATED_SIMULATED_H

#include "model/trial.h"
#include "workload/workload.h"

typedef enum trait {
    TRAIT_ITEM_BYTES,
    TRAIT_LAUNCHES,
    TRAIT_CALL_US,
    TRAIT_KERNEL_US,
    TRAIT_HOST_US,
    TRAIT_CPU_KERNEL_US,
    TRAIT_ZERO_COPY_GBS,
    TRAIT_MAP_US,
    TRAIT_HOLDS_WORK,
    TRAIT_OPEN_MS,
    TRAIT_BUILD_MS,
    TRAIT_MOST_PROCESSES,
    TRAIT_SCATTER,
    TRAIT_PROCESS_SCATTER,
    TRAIT_DRIFT,
    TRAIT_STALLS,
    TRAIT_COLD,
    TRAIT_FLIP_MS,
    TRAIT_TWIN_SPEED,
    TRAIT_SEED,
    TRAIT_LATER_FROM,
    TRAIT_LATER_SPEED,
    TRAIT_CEILING_SPEED,
    TRAIT_SLOW_CEILINGS,
    TRAIT_PAUSE_MS,
    TRAIT_COUNT,
} trait;

double simulated(trait which);

/* A process that has opened a device. */
typedef struct simulated_process {
    bool on_cpu;
    uint32_t number; /* of those that had a trial before it */
    const gt_workload *workload;
} simulated_process;

int64_t simulated_build_ns(bool empty_cache);

/* The times of a request of so many items. */
typedef struct simulated_request {
    double host_ns;
    double device_ns;
    double period_ns; /* the least from one result to the next */
} simulated_request;

simulated_request simulated_request_of(simulated_process process, const gt_request *request,
                                       uint64_t items);

/* Serves the workload's load with the product's own loop, at that factor of the usual speed.
 * Returns how long it took. */
int64_t simulated_load(simulated_process process, const gt_request *request, double speed,
                       gt_result *result, gt_histogram *latencies);

/* Fills in the result, adds the requests' latencies, and returns how long it all took. */
int64_t simulated_trial(simulated_process process, const gt_request *request, gt_result *result,
                        gt_histogram *latencies);

#endif
