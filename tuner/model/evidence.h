/* Everything that one run found out. Profiles, reports and advice are drawn from it. */
#ifndef GT_MODEL_EVIDENCE_H
#define GT_MODEL_EVIDENCE_H

#include "model/finding.h"
#include "model/load.h"
#include "model/machine.h"
#include "model/verdict.h"

typedef enum gt_ceiling {
    GT_CEILING_HOST,
    GT_CEILING_LAUNCHES,
    GT_CEILING_LINK,
    GT_CEILING_KERNELS,
    GT_CEILING_COUNT,
} gt_ceiling;

/* Of the winner's setting. Zeroed if nothing was measured. */
typedef struct gt_ceilings {
    bool measured[GT_CEILING_COUNT];
    double throughput[GT_CEILING_COUNT]; /* items a second that this part alone allows */
    gt_link link;
    bool has_bottleneck;
    gt_ceiling bottleneck;
    double share; /* of the bottleneck's ceiling that the winner reaches */
} gt_ceilings;

/* A knob that was not swept, for a reason that the user didn't give. */
typedef struct gt_fixed_knob {
    const char *knob;
    const char *reason;
} gt_fixed_knob;

/* One copy of the winner's command, as `exec` runs it. */
typedef struct gt_invocation {
    const char *const *words;     /* NULL-ended */
    const char *const *variables; /* "K=V", NULL-ended */
} gt_invocation;

/* A setting's figures under the workload's arrivals, by rising rate. */
typedef struct gt_curve {
    gt_metrics *points;
    size_t count;
    double capacity;
} gt_curve;

/* The winner and then settings that beat it on one of the metrics, of which the first is the
 * goal's. */
typedef struct gt_trade_offs {
    gt_values metrics;
    gt_measured *settings;
    size_t count;
} gt_trade_offs;

typedef struct gt_evidence {
    gt_engine engine;
    gt_goal goal;
    gt_load load;
    const gt_machine *machine;
    const char *workload_digest;
    const char *const *lines; /* by stage: of the program that it was captured from; or NULL */
    gt_trials trials;

    gt_verdict verdict;
    const char *command;        /* the winner's command line, ready to paste; NULL for a pipeline */
    gt_invocation *invocations; /* the same, by copy */
    size_t invocation_count;
    bool watched;    /* its calls were seen */
    gt_values fixes; /* the names of the knobs that the library applies */
    bool has_server;
    bool baseline_assumed;
    bool cut_short; /* the budget kept the search from settings that were likely to be better */
    gt_fixed_knob *fixed;
    size_t fixed_count;
    gt_ceilings ceilings;
    gt_curve winner_curve;
    gt_curve baseline_curve; /* empty if the baseline is the winner */
    gt_trade_offs trade_offs;

    /* With spans, or NULL. They are the same if the baseline is the winner. */
    const gt_result *baseline_timeline;
    const gt_result *winner_timeline;
    gt_advice advice;
} gt_evidence;

const char *gt_ceiling_name(gt_ceiling ceiling);

#endif
