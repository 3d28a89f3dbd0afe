/* Follows programs and kernels: what is built twice, and what is never launched. */
#ifndef GT_PROGRAM_BUILDS_H
#define GT_PROGRAM_BUILDS_H

#include "program/seen_call.h"

typedef struct gt_builds {
    gt_table handles;    /* of programs and kernels */
    gt_table identities; /* what was built, whatever its handle */
    gt_table launched;
    double fastest_launch_ns;
} gt_builds;

gt_builds gt_builds_make(gt_arena *arena);

/* For a GT_NOTE_KERNEL. */
void gt_builds_name_kernel(gt_builds *builds, const gt_record *note, const char *name);

/* For every call. Fills in a launch's kernel. */
void gt_builds_follow(gt_builds *builds, gt_accounts *accounts, gt_seen_call *call);

#endif
