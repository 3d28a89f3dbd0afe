/* The parent's side of a worker: the child process that owns the drivers, so that a crash or a hang
 * costs one trial. */
#ifndef GT_WORKER_WORKER_H
#define GT_WORKER_WORKER_H

#include "base/child.h"
#include "host/host.h"
#include "model/trial.h"

/* {0} is one that isn't running. */
typedef struct gt_worker {
    gt_child child;
    bool started;
    int channel;
    const char *pci; /* of the device that it has opened */
    int output;      /* a file in memory that takes whatever it and its driver print */
} gt_worker;

typedef struct gt_worker_spec {
    const char *workload_path; /* NULL if it is only to list devices or measure the link */
    const char *folder;        /* for the references that a run's workers share */
    const char *digest;
    const gt_setting *baseline;
    const gt_device_info *device;
    const gt_device_info *baseline_device;
    gt_binding binding;
    const gt_variable *environment;
    size_t environment_count;
} gt_worker_spec;

bool gt_worker_start(gt_worker *worker, const gt_worker_spec *spec, gt_error *error);

/* Lets it close its driver; gt_worker_stop then waits until the deadline at most, and kills it. */
void gt_worker_dismiss(gt_worker *worker);
void gt_worker_stop(gt_worker *worker, int64_t deadline_ns);

/* What a worker was at when an exchange ended. It may be building for the reference. */
typedef struct gt_worker_task {
    bool opening;
    bool building;
    bool reference;
} gt_worker_task;

/* How an exchange ended. A worker that crashed or was late is gone, as is one that its failure may
 * have damaged. */
typedef struct gt_answer {
    gt_result result; /* crashed and timed_out included */
    gt_error_kind error_kind;
    gt_worker_task during;
} gt_answer;

/* Listing is in two steps, so that several engines can list at once. */
void gt_worker_ask_devices(gt_worker *worker, gt_engine engine);
gt_answer gt_worker_take_devices(gt_worker *worker, gt_arena *arena, int64_t deadline_ns,
                                 gt_machine *machine);

/* Binds the worker and opens the device: once, before any trial. It is in two steps, so that a
 * worker can get ready while others run. */
void gt_worker_ask_opening(gt_worker *worker, const gt_worker_spec *spec);
gt_answer gt_worker_take_opening(gt_worker *worker, gt_arena *arena, int64_t deadline_ns);

/* Has the setting's program built once the device is open. The next trial shows how that went. */
void gt_worker_ask_build(gt_worker *worker, const gt_setting *setting);

/* Whether something has come from it by the deadline. That is left to be taken. */
bool gt_worker_has_answer(const gt_worker *worker, int64_t deadline_ns);

/* For one that is open. It is stopped unless it ends its build by the deadline. */
void gt_worker_stop_if_busy(gt_worker *worker, gt_arena *arena, int64_t deadline_ns);

/* How long a trial may take. Its clock starts again after each build, and after the reference. */
typedef struct gt_patience {
    int64_t trial_ns;
    int64_t build_ns;
    int64_t cutoff_ns; /* on gt_clock_ns: neither goes on past it */
} gt_patience;

static inline gt_patience gt_patience_until(int64_t deadline_ns)
{
    return (gt_patience){deadline_ns, deadline_ns, deadline_ns};
}

/* Adds the trial's latencies to `latencies`, unless that is NULL. */
gt_answer gt_worker_run(gt_worker *worker, gt_arena *arena, const gt_request *request,
                        gt_patience patience, gt_histogram *latencies);

#endif
