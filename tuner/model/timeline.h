/* What the spans of a timeline trial add up to. */
#ifndef GT_MODEL_TIMELINE_H
#define GT_MODEL_TIMELINE_H

#include "model/trial.h"

/* Shares are of the time from `start_ns` to `end_ns`. That leaves out the timeline's edges, where
 * other requests were in flight but not recorded, unless it has too few requests to spare any. */
typedef struct gt_activity {
    int64_t start_ns;
    int64_t end_ns;
    double requests;             /* that ended in that time */
    double busy[GT_STAGE_COUNT]; /* with at least one command of that stage */
    double copying;              /* with an upload or a download */
    double overlap;              /* with commands of two stages or more at once */
    double idle;                 /* with none */
} gt_activity;

/* False if `timeline` is NULL, failed, or covers no time. */
bool gt_activity_of(const gt_result *timeline, gt_activity *activity);

/* The time that one request keeps a stage busy. */
double gt_activity_stage_ns(const gt_activity *activity, gt_stage stage);

#endif
