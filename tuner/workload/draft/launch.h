/* The sizes of a kernel's launch and of its buffers, worked out from its subscripts. */
#ifndef GT_WORKLOAD_DRAFT_LAUNCH_H
#define GT_WORKLOAD_DRAFT_LAUNCH_H

#include "workload/draft/sizes.h"
#include "workload/draft/usage.h"

typedef struct gt_draft_launch {
    gt_usage usage;
    gt_polynomial global[3]; /* each is one product of sizes */
    size_t local[3];
    gt_reach *reaches; /* for each parameter */
    bool *unfollowed;  /* likewise: some of its subscripts are data, or too hard */
} gt_draft_launch;

gt_draft_launch gt_draft_launch_of(gt_sizes *sizes, const gt_signature *kernel);

gt_polynomial gt_draft_threads(const gt_draft_launch *launch);

/* The size that a parameter or field stands for, or 0 if it can't be one. */
int gt_formal_size(gt_sizes *sizes, const gt_formal *formal);

#endif
