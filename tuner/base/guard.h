/* For code that runs inside someone else's program, where want of memory must not abort. */
#ifndef GT_BASE_GUARD_H
#define GT_BASE_GUARD_H

#include "base/arena.h"

/* Runs `work`, and returns false if memory ran out and cut it short. Meanwhile every block that
 * this thread takes from any arena belongs to `owner`, so that none is lost. Guards don't nest. */
bool gt_guard_run(gt_arena *owner, void (*work)(void *context), void *context);

/* The arena that a new block belongs to. */
gt_arena *gt_guard_owner(gt_arena *arena);

/* Ends the guarded work, or the process if there is none. */
_Noreturn void gt_out_of_memory(void);

/* For what is not in an arena: if the work is cut short between these, `release` is called. */
void gt_guard_hold(void *object, void (*release)(void *object));
void gt_guard_drop(const void *object);

#endif
