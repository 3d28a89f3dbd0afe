/* The first draft of a workload that launches each kernel once. Each guess in it is marked. */
#ifndef GT_WORKLOAD_DRAFT_KERNELS_H
#define GT_WORKLOAD_DRAFT_KERNELS_H

#include "workload/draft/sources.h"

typedef struct gt_draft_wish {
    gt_tokens kernels; /* in the order of their steps; none for all */
    bool single_item;  /* nothing is to depend on `batch` */
} gt_draft_wish;

typedef struct gt_draft {
    const char *text;
    gt_tokens kernels;    /* that it launches */
    gt_tokens obstacles;  /* a sentence on each kernel that a workload can't launch */
    gt_tokens unfollowed; /* the buffers whose sizes the kernels' subscripts don't tell */
} gt_draft;

/* The sources have been preprocessed. `folder` is where the workload will lie. */
bool gt_draft_kernels(gt_draft *draft, gt_arena *arena, const gt_sources *sources,
                      gt_draft_wish wish, const char *folder, gt_error *error);

#endif
