/* Guesses at how a kernel uses its threads and parameters, from the look of its body. */
#ifndef GT_WORKLOAD_DRAFT_USAGE_H
#define GT_WORKLOAD_DRAFT_USAGE_H

#include "workload/draft/signature.h"

typedef struct gt_usage {
    const gt_signature *kernel;
    uint32_t dimensions;
    const char *indexes[3]; /* for each dimension, the variables set from a thread's position */
    bool elementwise;       /* a thread touches its own element alone, and ignores which it is */
    bool one_group[3];      /* the kernel asks only for its place within the group */
    bool uses_groups;
    bool uses_images;
} gt_usage;

gt_usage gt_usage_of(gt_arena *arena, const gt_signature *kernel);

/* "input", "output" or "inout". */
const char *gt_usage_role(const gt_usage *usage, const gt_formal *buffer);

#endif
