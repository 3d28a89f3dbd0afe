/* A run's progress on stderr: one line redrawn on a terminal, plain lines in a log. */
#ifndef GT_CLI_PROGRESS_H
#define GT_CLI_PROGRESS_H

#include "tune/tune.h"

typedef struct gt_meter {
    gt_arena *arena;
    const gt_goal *goal;
    bool terminal;
    bool line_open;
    gt_phase phase;
    int64_t shown_ns;
    gt_values causes; /* of the failures shown so far */
} gt_meter;

gt_meter gt_meter_begin(gt_arena *arena, const gt_workload *workload, int64_t budget_ns);

/* For gt_tune_options, with the meter as its context. */
void gt_meter_update(void *context, const gt_progress *progress);

void gt_meter_end(gt_meter *meter);

#endif
