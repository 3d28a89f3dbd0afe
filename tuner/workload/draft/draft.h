/* The first draft of a command's workload. Nothing is run, and each guess is marked. */
#ifndef GT_WORKLOAD_DRAFT_DRAFT_H
#define GT_WORKLOAD_DRAFT_DRAFT_H

#include "base/arena.h"

const char *gt_draft_command(gt_arena *arena, const char *const *words, size_t count,
                             const char *folder, gt_error *error);

#endif
