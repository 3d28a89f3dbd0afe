/* What a finding about a watched program costs it. */
#ifndef GT_MODEL_COST_H
#define GT_MODEL_COST_H

#include "model/facts.h"
#include "model/finding.h"

typedef struct gt_cost {
    const char *id;        /* the finding's */
    double share;          /* of the loop's time, or else of the run's */
    bool of_run;           /* although there is a loop */
    double predicted_gain; /* NaN if none can be */
    gt_place place;
    const char *fix;    /* the knob that mends it from outside, or NULL */
    gt_figure fix_gain; /* that was measured with that knob alone */
} gt_cost;

#endif
