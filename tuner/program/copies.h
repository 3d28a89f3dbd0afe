/* Accounts for uploads and downloads. */
#ifndef GT_PROGRAM_COPIES_H
#define GT_PROGRAM_COPIES_H

#include "program/seen_call.h"

/* What a copy is, for the time that a later wait may add to it. */
typedef struct gt_copy {
    gt_origin origin;
    uint32_t flags;
    bool uploads;
    bool repeats; /* as far as is known yet */
    bool returns;
} gt_copy;

gt_copy gt_copies_follow(gt_accounts *accounts, const gt_seen_call *call);

void gt_copies_add_time(gt_accounts *accounts, const gt_copy *copy, double ns);

#endif
