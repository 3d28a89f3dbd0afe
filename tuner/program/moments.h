/* Keeps the calls of the timeline's excerpts, and puts the device's commands on the host's clock.
 */
#ifndef GT_PROGRAM_MOMENTS_H
#define GT_PROGRAM_MOMENTS_H

#include "program/seen_call.h"

typedef struct gt_moment_log gt_moment_log;

gt_moment_log *gt_moment_log_new(gt_arena *arena);

/* For every call, and for a GT_NOTE_COMMAND. `function` must last. */
void gt_moment_log_add_call(gt_moment_log *moments, const gt_seen_call *call, const char *function);
void gt_moment_log_add_command(gt_moment_log *moments, const gt_record *note);

/* Fills in the facts' moments and their sample, given the loop. */
void gt_moment_log_finish(gt_moment_log *moments, gt_arena *arena, int64_t start_ns,
                          int64_t loop_end_ns, gt_facts *facts);

#endif
