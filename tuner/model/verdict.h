/* What a run decided. tune/ makes it once, and everything else only reads it. */
#ifndef GT_MODEL_VERDICT_H
#define GT_MODEL_VERDICT_H

#include "model/trial.h"

typedef enum gt_order {
    GT_ORDER_UNDECIDED,
    GT_ORDER_BETTER,
    GT_ORDER_WORSE,
    GT_ORDER_SAME,
} gt_order;

/* One setting against another, on the goal's metric. */
typedef struct gt_comparison {
    gt_order order;
    double ratio;  /* above 1 is better; NaN if one side has no figure */
    double margin; /* the interval reaches exp(margin) times each way; infinite if there is none */
    size_t rounds; /* that the two shared */
} gt_comparison;

/* How a setting stands to a limit, best first. */
typedef enum gt_standing {
    GT_STANDING_WITHIN,
    GT_STANDING_UNDECIDED,
    GT_STANDING_BEYOND,
} gt_standing;

/* A setting with the figures of its samples together. */
typedef struct gt_measured {
    gt_setting setting;
    gt_result result;
    size_t samples;
    double throughput_margin; /* as a comparison's */
    const char *open_limit;   /* a limit that it isn't shown to keep, or NULL */
} gt_measured;

/* The winner with one knob at another value, or at its own. */
typedef struct gt_variation {
    gt_value value;
    gt_setting also; /* other knobs that had to change with it */
    gt_status status;
    gt_comparison gain; /* over the winner */
    gt_metrics metrics;
    const char *broken_limit; /* the metric's name, or NULL */
} gt_variation;

typedef struct gt_effect {
    const char *knob;
    gt_variation *variations; /* in the axis's order, with the winner's own value */
    size_t count;
    const char *why; /* the same in words */
} gt_effect;

typedef struct gt_verdict {
    bool goal_met; /* if not, `winner` is the nearest miss, or has the baseline's failure */
    gt_measured winner;
    gt_measured baseline;
    gt_comparison gain; /* of the winner over the baseline, in fresh rounds */
    bool confirmed;
    int64_t budget_needed_ns; /* when unconfirmed: a budget that would do, or 0 */
    /* A setting that seemed so many times better than the winner, but couldn't be confirmed. */
    gt_setting contender;
    double contender_ratio; /* 0 if there is none */
    bool stored_is_sound;   /* the profile's setting still works, and keeps the limits */
    gt_effect *effects;     /* one for each swept knob */
    size_t effect_count;
} gt_verdict;

#endif
