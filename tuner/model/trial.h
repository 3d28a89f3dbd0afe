/* One measurement: what is asked, and what came of it. */
#ifndef GT_MODEL_TRIAL_H
#define GT_MODEL_TRIAL_H

#include "base/stats.h"
#include "model/goal.h"
#include "model/observed.h"
#include "model/setting.h"

typedef enum gt_trial_kind {
    GT_TRIAL_THROUGHPUT,
    GT_TRIAL_TIMELINE, /* the same loop, with the device's event profiling on */
    /* Ceilings: the loop at this setting with all but one part taken away. */
    GT_TRIAL_KERNELS,  /* no transfers and no host work */
    GT_TRIAL_LAUNCHES, /* every call, but with empty kernels and next to no data */
    GT_TRIAL_HOST,     /* filling, reading and host.work */
    GT_TRIAL_LINK,     /* bare pinned copies */
    GT_TRIAL_START,    /* a fresh process, up to its first results */
    GT_TRIAL_CODE,     /* builds alone, to see whether each parameter changes the code */
    GT_TRIAL_RATE,     /* the loop under the workload's arrivals, at another rate */
    /* Of a watched command. Their figures don't count. */
    GT_TRIAL_FINDINGS, /* with all that `watch` looks at */
    GT_TRIAL_SCREEN,   /* sets of fixes take turns in its loop */
    GT_TRIAL_READS,    /* with a digest of what it reads back */
    GT_TRIAL_KIND_COUNT,
} gt_trial_kind;

/* Where a fresh process gets its kernels from. */
typedef enum gt_start {
    GT_START_EMPTY_CACHE,
    GT_START_FILLED_CACHE, /* the one that the last such start left */
    GT_START_OWN_CACHE,    /* the user's; afterwards it saves its binaries */
    GT_START_BINARIES,     /* those, with an empty cache */
    GT_START_COUNT,
} gt_start;

/* The part of a run that asked for a trial. */
typedef enum gt_phase {
    GT_PHASE_BASELINE,
    GT_PHASE_SEARCH,
    GT_PHASE_CONFIRM,
    GT_PHASE_EXPLAIN,
    GT_PHASE_ADVISE,
    GT_PHASE_COUNT,
} gt_phase;

typedef enum gt_status {
    GT_STATUS_OK,
    GT_STATUS_WRONG_OUTPUT,
    GT_STATUS_CRASHED,
    GT_STATUS_TIMED_OUT,
    GT_STATUS_BUILD_FAILED,
    GT_STATUS_UNSUPPORTED,
    GT_STATUS_FAILED,
    GT_STATUS_NOT_MEASURED, /* the budget or an interrupt cut it off: no fault of the setting */
    GT_STATUS_OVERLOADED,   /* it serves fewer items than arrive; its one figure is its capacity */
    GT_STATUS_COUNT,
} gt_status;

typedef struct gt_variable {
    const char *name;
    const char *value;
} gt_variable;

typedef struct gt_request {
    gt_trial_kind kind;
    gt_phase phase;
    gt_setting setting;
    int64_t window_ns;              /* how long to time it; a command takes what it takes */
    int64_t allowance_ns;           /* what the whole trial may cost; 0 for whatever is left */
    double give_up_below;           /* a throughput under which the window is cut short; or 0 */
    double rate;                    /* for GT_TRIAL_RATE: items a second */
    uint64_t launches;              /* for GT_TRIAL_LAUNCHES: how many a request has */
    uint64_t waits;                 /* and how often an `until` waits among them */
    gt_start start;                 /* for GT_TRIAL_START */
    bool watched;                   /* fill in `observed`, as a command's trials always do */
    uint32_t round;                 /* of a race, from 1; or 0 */
    bool new_process;               /* it is to have one to itself */
    const gt_variable *environment; /* set for the worker or command */
    size_t environment_count;
    const gt_setting *screened; /* for GT_TRIAL_SCREEN: they differ in their fixes alone */
    size_t screened_count;
} gt_request;

typedef enum gt_stage {
    GT_STAGE_UPLOAD,
    GT_STAGE_KERNELS,
    GT_STAGE_DOWNLOAD,
    GT_STAGE_COUNT,
} gt_stage;

/* One command on the device's clock, counted from the timeline's first. */
typedef struct gt_span {
    gt_stage stage;
    const char *name; /* of the kernel or buffer */
    uint32_t request;
    uint32_t queue;
    int64_t start_ns;
    int64_t end_ns;
} gt_span;

/* Bytes a second. */
typedef struct gt_link {
    double up;
    double down;
    double both; /* each way, while copying both ways at once */
} gt_link;

/* What one request of a pipeline amounts to. */
typedef struct gt_traffic {
    double launches;
    uint64_t upload_bytes;
    uint64_t download_bytes;
    uint64_t host_bytes; /* of all requests in flight */
    double waits;        /* of the host, for the flag of an `until` */
} gt_traffic;

/* How much longer a kernel's launches took in the first request than in the second. */
typedef struct gt_first_launch {
    const char *kernel;
    int64_t extra_ns;
} gt_first_launch;

/* Without a workload, the program is one empty kernel. A command has none of this: the trial's cost
 * is its time. */
typedef struct gt_startup {
    int64_t context_ns; /* with loading the driver */
    int64_t build_ns;
    gt_first_launch *kernels;
    size_t kernel_count;
    int64_t empty_launch_ns; /* without a workload: a later launch and the wait for it */
} gt_startup;

/* The stretch of gt_clock_ns that a trial's figures are of. It is not logged. */
typedef struct gt_timed {
    int64_t from_ns;
    int64_t to_ns;
    double items; /* that a command handled in it, where `items` tells; else 0 */
} gt_timed;

/* Iterations a second, one for each turn. The Nth of all sets are from the same round. */
typedef struct gt_turns {
    double *rates;
    size_t count;
} gt_turns;

/* Start with {0}. A string is NULL when there is nothing to say. */
typedef struct gt_result {
    gt_status status;
    const char *detail; /* what went wrong, in a line or two */
    const char *log;    /* the compiler's log, or the end of a process's output */
    const char *cause;  /* the line of that output which tells most; for the terminal alone */
    /* Of wrong outputs: the same for those that agree with each other; 0 if that is no sign. */
    uint64_t wrong_like;
    const char *idle_parameters; /* of GT_TRIAL_CODE: a sentence on each that changes nothing */
    gt_metrics metrics;
    gt_timed timed;
    uint64_t requests; /* timed ones; under a load, items; 0 for a command */
    int64_t loaded_ns; /* for how long items arrived */
    bool rough;        /* too slow to warm up in its allowance: timed on its first requests */
    bool verified;
    const char *unverified_reason;
    const char *devices_differ; /* how this device's reference differs from the baseline's */
    gt_traffic traffic;
    gt_link link;
    gt_startup startup;
    gt_observed observed;
    gt_span *spans;
    size_t span_count;
    const struct gt_facts *facts; /* of a watched command, but for its timed trials */
    const gt_turns *turns;        /* as the request's `screened`; NULL if it had no loop */
} gt_result;

typedef struct gt_trial {
    gt_request request;
    gt_result result;
    int64_t cost_ns;
    uint32_t process; /* the worker's number, or 0 */
} gt_trial;

/* Whether it is a plain timing of its setting. */
static inline bool gt_trial_is_sample(const gt_trial *trial)
{
    return trial->request.kind == GT_TRIAL_THROUGHPUT && trial->request.environment_count == 0;
}

/* Every trial of a run, in order. The trials never move. */
typedef struct gt_trials {
    const gt_trial **items;
    size_t count;
} gt_trials;

const char *gt_status_name(gt_status status);
const char *gt_trial_kind_name(gt_trial_kind kind);
const char *gt_phase_name(gt_phase phase);
const char *gt_stage_name(gt_stage stage);

/* What became of one setting, or of several, to follow its name: "crashed", "were not measured". */
const char *gt_status_phrase(gt_status status, bool several);

/* Whether the setting itself is at fault. */
static inline bool gt_status_is_failure(gt_status status)
{
    return status != GT_STATUS_OK && status != GT_STATUS_NOT_MEASURED;
}

/* An advisor may ask for what the workload or the device rules out. That is nobody's failure. */
static inline bool gt_trial_is_refused_question(const gt_trial *trial)
{
    return trial->request.phase == GT_PHASE_ADVISE && trial->result.status == GT_STATUS_UNSUPPORTED;
}

/* Fewer timed requests than this give no 99th percentile to speak of. */
enum {
    GT_REQUESTS_FOR_P99 = 200
};

static inline bool gt_result_lacks_tail(const gt_result *result)
{
    return result->requests > 0 && result->requests < GT_REQUESTS_FOR_P99;
}

/* Items a second when there is always work: under a load that is its capacity. */
double gt_result_full_rate(const gt_result *result);

/* From the fill of one of its full requests to the read. */
double gt_trial_request_ns(const gt_trial *trial);

/* On the device and on the host together; NaN for a command. */
double gt_result_memory_bytes(const gt_result *result);

/* The items a second that bare copies allow a setting; NaN if the link wasn't measured. */
double gt_link_ceiling(const gt_link *link, const gt_setting *setting, const gt_traffic *traffic);

/* The build and the first launches, where some drivers do most of their compiling. */
int64_t gt_startup_compile_ns(const gt_startup *startup);

/* For how long items must arrive before a queue with those latencies has its usual length. */
int64_t gt_load_settling_ns(const gt_metrics *metrics);

/* Sets the median and the 99th percentile. */
void gt_metrics_put_latencies(gt_metrics *metrics, const gt_histogram *latencies);

/* The failed result that an error amounts to. */
gt_result gt_result_from_error(gt_arena *arena, const gt_error *error);

#endif
