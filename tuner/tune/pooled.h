/* Several windows of one setting, pooled into one set of figures. */
#ifndef GT_TUNE_POOLED_H
#define GT_TUNE_POOLED_H

#include "trials/session.h"

typedef struct gt_pooled {
    gt_measured measured; /* it takes the first failure, and keeps it */
    gt_histogram latencies;
    gt_samples samples[GT_MAX_METRICS];       /* as measured.result.metrics */
    double throughputs[GT_MOST_USUAL_VALUES]; /* of the first windows */
    double objectives[GT_MOST_USUAL_VALUES];
    int64_t cost_ns; /* of the last window */
    double latest;   /* its figure for the goal's metric, or NaN */
} gt_pooled;

gt_pooled *gt_pooled_new(gt_arena *arena, const gt_setting *setting);

/* Measures one more window. One that the budget cuts off changes nothing but a status that has no
 * figures yet. */
bool gt_pooled_measure(gt_pooled *pooled, gt_session *session, gt_phase phase, int64_t window_ns,
                       gt_error *error);

/* Adds a window that worked. */
void gt_pooled_add(gt_pooled *pooled, const gt_goal *goal, const gt_result *window);

/* Counts the requests of `other` towards the latencies alone. */
void gt_pooled_add_latencies(gt_pooled *pooled, const gt_pooled *other);

/* One sample a window; none if the metric is absent. */
gt_samples gt_pooled_samples(const gt_pooled *pooled, const char *metric);

static inline bool gt_pooled_is_ok(const gt_pooled *pooled)
{
    return pooled->measured.result.status == GT_STATUS_OK;
}

#endif
