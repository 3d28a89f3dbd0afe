/* One job on several threads at once. */
#ifndef GT_ENGINES_PIPELINE_THREADS_H
#define GT_ENGINES_PIPELINE_THREADS_H

#include "base/arena.h"
#include "base/error.h"

typedef bool gt_thread_job(void *context, size_t member, gt_error *error);

/* The caller is member 0. Either all members start, together, or none does. The error is that of
 * the first member that failed. */
bool gt_threads_run(gt_arena *arena, size_t count, gt_thread_job *job, void *context,
                    gt_error *error);

#endif
