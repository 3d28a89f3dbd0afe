/* The device's own times for a few requests in steady state, gathered by each host thread. */
#ifndef GT_ENGINES_PIPELINE_TIMELINE_H
#define GT_ENGINES_PIPELINE_TIMELINE_H

#include "engines/pipeline/resources.h"

typedef struct gt_timeline {
    gt_span *spans;
    size_t count;
    size_t capacity;
    uint32_t requests;
    uint32_t most_requests;
    gt_interval *times;
} gt_timeline;

void gt_timeline_init(gt_timeline *timeline, const gt_plan *plan);

/* After each wait where commands are timed. Keeps the request if it is wanted and there is room. */
bool gt_timeline_take(gt_timeline *timeline, gt_slot *slot, bool wanted, gt_error *error);

/* Appends one thread's spans to the result's; and then puts them all in order, from time 0. */
void gt_timeline_collect(const gt_timeline *timeline, gt_arena *arena, gt_result *result);
void gt_timeline_finish(gt_result *result);

#endif
