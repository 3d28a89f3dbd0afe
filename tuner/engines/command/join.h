/* The figures of a command's copies as those of one trial. */
#ifndef GT_ENGINES_COMMAND_JOIN_H
#define GT_ENGINES_COMMAND_JOIN_H

#include "model/goal.h"

typedef struct gt_copy_figures {
    gt_metrics metrics;
    double items;       /* NaN if the workload doesn't say */
    int64_t printed_ns; /* from its start to its last output, which is where its work ended */
} gt_copy_figures;

/* `timed_outside` is whether throughput is the items over that time. */
gt_metrics gt_join_figures(const gt_goal *goal, const gt_copy_figures *copies, size_t count,
                           bool timed_outside);

#endif
