/* First drafts of workload files. Nothing is compiled or run, and each guess is marked. */
#ifndef GT_WORKLOAD_DRAFT_DRAFT_H
#define GT_WORKLOAD_DRAFT_DRAFT_H

#include "base/arena.h"

/* For the kernels of a .cl or .cu file, or only for `kernel` if that isn't NULL. `folder` is where
 * the workload will lie. */
const char *gt_draft_kernels(gt_arena *arena, const char *path, const char *kernel,
                             const char *folder, gt_error *error);

const char *gt_draft_command(gt_arena *arena, const char *const *words, size_t count,
                             const char *folder, gt_error *error);

#endif
