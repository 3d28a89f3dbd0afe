/* Processes that leave a command's group, as those under timeout, mpirun and torchrun do. During a
 * trial they pass to us when their parents end, so that they can be ended too. */
#ifndef GT_ENGINES_COMMAND_STRAYS_H
#define GT_ENGINES_COMMAND_STRAYS_H

#include <sys/types.h>

#include "base/arena.h"

typedef struct gt_strays {
    pid_t *elders; /* children that we had before the trial, and leave alone */
    size_t elder_count;
    pid_t *asked; /* to end */
    size_t asked_count;
} gt_strays;

/* Does nothing where the kernel doesn't list a process's children. */
gt_strays gt_strays_adopt(gt_arena *arena);

/* Reaps those that have ended, since a command may be waiting for them to be gone. */
void gt_strays_reap(const gt_strays *strays, const pid_t *copies, size_t copy_count);

/* Sends SIGTERM, once, to each that is outside the copies' groups. Returns whether any is left. */
bool gt_strays_ask_to_end(gt_strays *strays, gt_arena *arena, const pid_t *copies,
                          size_t copy_count);

/* Once the copies are stopped: kills the rest, and waits until they have let go of their devices.
 */
void gt_strays_end(const gt_strays *strays);

#endif
