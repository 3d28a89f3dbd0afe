/* A temporary folder that a later process clears if its owner is killed. */
#ifndef GT_BASE_SCRATCH_H
#define GT_BASE_SCRATCH_H

#include "base/arena.h"

/* {0} is none. */
typedef struct gt_scratch {
    const char *path;
    int lock; /* held for as long as the folder is in use */
} gt_scratch;

bool gt_scratch_init(gt_scratch *scratch, gt_arena *arena, gt_error *error);
void gt_scratch_release(gt_scratch *scratch);

/* Removes this user's scratch folders under TMPDIR whose owners have died. */
void gt_scratch_clear_abandoned(void);

#endif
