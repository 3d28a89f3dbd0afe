/* One running copy of a command, with what it has printed. */
#ifndef GT_ENGINES_COMMAND_COPY_H
#define GT_ENGINES_COMMAND_COPY_H

#include "base/child.h"
#include "engines/command/launch.h"
#include "engines/command/output.h"
#include "engines/command/reading.h"
#include "model/trial.h"

enum {
    GT_COPY_OUTPUTS = 2
};

typedef struct gt_copy {
    const gt_workload *workload;
    const gt_launch *launch;
    gt_child child;
    /* Both streams share the first, which keeps their order, unless JSON is read from stdout. */
    gt_output outputs[GT_COPY_OUTPUTS];
    size_t output_count;
    gt_reading *readings; /* one for each of the command's metrics */
    int64_t began_ns;
    int64_t ended_ns;
} gt_copy;

/* `copy` has its workload and launch, and is else zeroed. Stop it even if this fails. */
bool gt_copy_start(gt_copy *copy, gt_arena *arena, const gt_host *host, const gt_request *request,
                   gt_error *error);
void gt_copy_stop(gt_copy *copy);

/* Takes in what is new, without waiting. False if it has printed too much or ended badly. */
bool gt_copy_tend(gt_copy *copy, gt_arena *arena, gt_error *error);

/* Of a copy that has ended well. */
bool gt_copy_metrics(gt_copy *copy, gt_metrics *metrics, gt_error *error);

/* The end of its output, or NULL if there was none. */
const char *gt_copy_log(gt_arena *arena, const gt_copy *copy);

#endif
