/* Joins what two sides have changed in one profile. Private to this folder. */
#ifndef GT_PROFILE_THREE_WAY_H
#define GT_PROFILE_THREE_WAY_H

#include "profile/selection.h"

/* `base` is {0} if both sides added the file. Where they conflict, `first` wins. */
typedef struct gt_sides {
    const gt_layout *base;
    const gt_layout *first;
    const gt_layout *second;
} gt_sides;

/* These add each conflict to `conflicts` as merge.h has it, unless that is NULL. */
void gt_three_way_select(const gt_sides *sides, gt_selection *selection, json_t *conflicts);

/* The side whose text outside the entries is to be kept. */
const gt_layout *gt_three_way_frame(const gt_sides *sides, json_t *conflicts);

/* Both texts in one, with git's markers round the lines in which they differ. */
gt_bytes gt_three_way_mark(gt_arena *arena, gt_bytes ours, gt_bytes theirs);

#endif
