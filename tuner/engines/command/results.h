/* A command's `outputs`: collects them from a run, and holds them against the baseline's, which
 * are kept in the run's folder. */
#ifndef GT_ENGINES_COMMAND_RESULTS_H
#define GT_ENGINES_COMMAND_RESULTS_H

#include <time.h>

#include "engines/command/copies.h"

/* One output of one copy. */
typedef struct gt_collected {
    const gt_command_output *output;
    size_t copy;
    size_t number;    /* among the command's outputs */
    const char *path; /* NULL for a pattern's matches */
    bool dated_back;
    struct timespec modified; /* before that */
    gt_bytes content;
} gt_collected;

/* Start with the arena and the folder. */
typedef struct gt_results {
    gt_arena *arena;
    const char *folder;
    gt_collected *items; /* by copy, then by output */
    size_t count;
    size_t outputs; /* of each copy */
} gt_results;

/* Before the run, so that a file which it doesn't write can be told from one that it does. */
void gt_results_await(gt_results *results, const gt_workload *workload, const gt_launch *launches,
                      size_t count);
/* After it. GT_ERROR_WRONG if one is missing. */
bool gt_results_collect(gt_results *results, gt_copies *copies, gt_error *error);
/* Leaves a file that wasn't written as it was found. */
void gt_results_release(gt_results *results);

typedef enum gt_kept {
    GT_KEPT_NOTHING,
    GT_KEPT_FAILURE,  /* the baseline gave no outputs */
    GT_KEPT_STAND_IN, /* so another setting's are kept */
    GT_KEPT_BASELINE,
} gt_kept;

gt_kept gt_results_kept(gt_arena *arena, const char *folder);
/* Keeps the first copy's. For GT_KEPT_FAILURE there needn't be any. */
bool gt_results_keep(const gt_results *results, gt_kept kind, gt_error *error);

/* Against what is kept. If they pass but that proves nothing, `doubt` says why. */
bool gt_results_check(const gt_results *results, const char **doubt, gt_error *error);

/* For outputs that failed: a number which is the same for all others that are like them. */
uint64_t gt_results_name_wrong(const gt_results *results);

#endif
