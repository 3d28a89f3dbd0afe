/* One running copy of a command, with what it has printed. */
#ifndef GT_ENGINES_COMMAND_COPY_H
#define GT_ENGINES_COMMAND_COPY_H

#include "base/child.h"
#include "engines/command/launch.h"
#include "engines/command/output.h"
#include "model/trial.h"

enum {
    GT_COPY_OUTPUTS = 2,
    GT_MOST_PRINTED_BYTES = 32 << 20, /* by all copies of a trial */
};

typedef struct gt_copy {
    const gt_workload *workload;
    const gt_launch *launch;
    const char *mark; /* the sweeper's */
    gt_child child;
    /* Both streams share the first, which keeps their order, unless JSON is read from stdout. */
    gt_output outputs[GT_COPY_OUTPUTS];
    size_t output_count;
    int64_t began_ns;
    int64_t printed_ns; /* when it last did */
    int64_t ended_ns;
} gt_copy;

/* `copy` has its workload, launch and mark, and is else zeroed. Release it even if this fails. */
bool gt_copy_start(gt_copy *copy, gt_arena *arena, const gt_host *host, const gt_request *request,
                   gt_error *error);
void gt_copy_release(gt_copy *copy);

/* What to do about a program that couldn't be run. */
const char *gt_copy_remedy(gt_arena *arena, const gt_copy *copy);

/* Takes in what is new, without waiting, and adds to `printed_bytes`. False if that is too much, or
 * if it has ended badly. */
bool gt_copy_tend(gt_copy *copy, gt_arena *arena, size_t *printed_bytes, gt_error *error);

/* Once it has been asked to end: whether it, or anything that shares its output, has yet to. */
bool gt_copy_is_ending(gt_copy *copy);

/* How long it is given for that. */
int64_t gt_copy_grace_ns(void);

/* Gives a failed result the end of its output, and the line that tells the cause. */
void gt_copy_describe(gt_arena *arena, const gt_copy *copy, gt_result *result);

#endif
