/* A workload on this machine, and the one function through which it is measured. */
#ifndef GT_TRIALS_SESSION_H
#define GT_TRIALS_SESSION_H

#include "base/scratch.h"
#include "decide/samples.h"
#include "engines/command/servers.h"
#include "sweep/sweep.h"
#include "trials/meter.h"
#include "trials/survey.h"
#include "trials/trial_file.h"
#include "trials/versions.h"
#include "worker/worker.h"

/* What the trials so far have shown of one device. */
typedef struct gt_device_record {
    gt_link link;
    bool link_tried;
    double best_throughput; /* 0 until a trial has worked */
    double least_latency_ns;
    int64_t spent_ns;
    uint32_t failures; /* other than refusals */
    /* Failures to open it or to make its reference, which no other setting would mend. */
    uint32_t setbacks;
    gt_values proven; /* the sets of parameters that have run to their end */
} gt_device_record;

typedef struct gt_pooled_worker {
    gt_worker worker;
    const char *key;  /* its device and binding */
    uint32_t process; /* counted from 1 over the session */
    size_t last_trial;
    double memory_share; /* of its largest trial */
    const gt_device_info *device;
    bool opening; /* its answer to that has yet to be taken */
    bool ahead;   /* it was started before it was needed, and has had no trial */
} gt_pooled_worker;

enum {
    GT_MOST_SETBACKS = 3,
    GT_WORKERS_KEPT = 12
};

#define GT_LONGEST_OPENING_NS (30 * GT_SECOND)
#define GT_LONGEST_BUILD_NS (600 * GT_SECOND)

typedef struct gt_session {
    gt_arena *arena;
    const gt_workload *workload;
    const char *digest;
    gt_versions versions;
    gt_host *host;
    gt_machine machine;
    gt_sweep sweep;

    int64_t start_ns;
    int64_t timeout_ns; /* of one trial, on top of its window */
    int64_t build_timeout_ns;
    int64_t cutoff_ns; /* a trial still running then is not measured */
    gt_trials trials;
    gt_store store;
    gt_trial_file trial_file;
    gt_device_record *devices;                              /* as the machine's */
    void (*on_trial)(void *context, const gt_trial *trial); /* may be NULL */
    void *context;

    gt_scratch scratch;
    uint32_t processes;    /* started so far */
    uint32_t last_process; /* that ran a trial */
    int64_t opening_ns;    /* what a new one adds to a trial, as last seen */
    gt_pooled_worker workers[GT_WORKERS_KEPT];
    gt_listers listers; /* until the first of those is open */
    gt_servers servers;
    gt_energy_meter meter;
} gt_session;

/* The first loads the workload; the second surveys the machine and builds the sweep. The session
 * mustn't move. Release it whether or not they succeed. */
bool gt_session_init(gt_session *session, gt_arena *arena, const char *path, gt_error *error);
bool gt_session_plan(gt_session *session, const gt_overrides *overrides, gt_error *error);
void gt_session_release(gt_session *session);

/* GT_ERROR_MISSING, with what to install, if the workload's engine has no device here. */
bool gt_session_require_device(const gt_session *session, gt_error *error);

/* NULL for a command. */
gt_device_record *gt_session_device(const gt_session *session, const gt_setting *setting);

/* Runs one trial and logs it, whatever its status. Returns NULL only when the run can't go on: an
 * interrupt, something that the machine lacks, or a mistake in the workload that shows at the
 * baseline. */
const gt_trial *gt_session_measure(gt_session *session, const gt_request *request, gt_error *error);

/* The same, and adds to `latencies` unless that is NULL. */
const gt_trial *gt_session_measure_latencies(gt_session *session, const gt_request *request,
                                             gt_histogram *latencies, gt_error *error);

/* Points a start's caches at a folder of the run's own. The user's are never emptied. */
bool gt_session_choose_caches(gt_session *session, gt_request *start, gt_error *error);

/* Times bare copies in the setting's worker. The device's record keeps the best rates seen. */
bool gt_session_measure_link(gt_session *session, const gt_setting *setting, gt_phase phase,
                             gt_error *error);

/* Logs a trial, and learns from it what it shows of its device. `latencies` may be NULL. */
void gt_session_record(gt_session *session, const gt_trial *trial, const gt_histogram *latencies);

/* For gt_session_measure: runs the request in the worker for its device and affinity. */
bool gt_pool_run(gt_session *session, const gt_request *request, gt_patience patience,
                 gt_histogram *latencies, gt_answer *answer, gt_error *error);
/* Opens the new processes of a round side by side, in place of the last round's, and waits until
 * they have built their programs. */
void gt_pool_open_together(gt_session *session, const gt_request *requests, size_t count);
/* Starts the request's worker, and doesn't wait. NULL if it is running already, or can't start. */
gt_pooled_worker *gt_pool_start_ahead(gt_session *session, const gt_request *request);
/* The same, and has it build the request's program. */
gt_pooled_worker *gt_pool_start_building(gt_session *session, const gt_request *request);
/* Whether it is open by the deadline. One that is only late is left to go on. */
bool gt_pool_await_opening(gt_session *session, gt_pooled_worker *pooled, int64_t deadline_ns);
/* Whether the worker for that start is running already. */
bool gt_pool_has_begun(gt_session *session, const gt_request *start);
/* Stops the workers that were started ahead and are still at work. */
void gt_pool_stop_unready(gt_session *session);
const char *gt_pool_folder(gt_session *session, gt_error *error); /* made when first needed */
void gt_pool_release(gt_session *session);

#endif
