/* Everything that one run found out. Profiles, reports and advice are drawn from it. */
#ifndef GT_MODEL_EVIDENCE_H
#define GT_MODEL_EVIDENCE_H

#include "model/finding.h"
#include "model/machine.h"
#include "model/trial.h"

/* A setting with its figures, pooled over one or more windows. */
typedef struct gt_measured {
    gt_setting setting;
    gt_result result;
    gt_samples throughput; /* one sample a window */
    gt_samples objective;  /* of the goal's metric */
} gt_measured;

/* The winner with one knob at another value, or at its own. */
typedef struct gt_variation {
    gt_value value;
    gt_setting also; /* other knobs that had to change with it */
    gt_status status;
    double relative; /* on the goal's metric, to the winner: above 1 is better. NaN unless ok */
    gt_metrics metrics;
    const char *broken_limit; /* the metric's name, or NULL */
} gt_variation;

typedef struct gt_effect {
    const char *knob;
    gt_variation *variations; /* in the axis's order, with the winner's own value */
    size_t count;
    const char *why; /* the same in words; NULL until it is explained */
} gt_effect;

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

typedef struct gt_evidence {
    gt_engine engine;
    gt_goal goal;
    const gt_machine *machine;
    const char *workload_digest;
    gt_trials trials;

    bool goal_met; /* if not, `winner` is the nearest miss, or has the baseline's failure */
    gt_measured winner;
    const char *command; /* the winner's command line, ready to paste; NULL for a pipeline */
    gt_measured baseline;
    bool baseline_assumed;
    bool confirmed;
    int64_t budget_needed_ns; /* when unconfirmed: a budget that would do */
    bool cut_short; /* the budget kept the search from settings that were likely to be better */
    double noise;   /* a ratio that differs from 1 by less is not told apart from it */
    double effect_noise; /* the same by the effects' own, shorter windows; 0 if they can't tell */

    /* The setting in the profile, if it was measured again and tied with the best. */
    bool stored_setting_kept;

    gt_effect *effects; /* one for each swept knob */
    size_t effect_count;
    gt_fixed_knob *fixed;
    size_t fixed_count;
    gt_ceilings ceilings;

    /* With spans, or NULL. They are the same if the baseline is the winner. */
    const gt_result *baseline_timeline;
    const gt_result *winner_timeline;
    gt_advice advice;
} gt_evidence;

const char *gt_ceiling_name(gt_ceiling ceiling);

#endif
