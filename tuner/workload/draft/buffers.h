/* A draft's buffers, which kernels share by name. */
#ifndef GT_WORKLOAD_DRAFT_BUFFERS_H
#define GT_WORKLOAD_DRAFT_BUFFERS_H

#include "workload/draft/launch.h"

typedef struct gt_draft_buffer {
    const char *name;
    const char *role;
    const gt_formal *formal;       /* of the first kernel that takes it */
    const gt_draft_launch *launch; /* of that kernel */
    gt_reach reach;
    bool unfollowed;
    bool own_elements; /* each thread of each kernel keeps to its own */
} gt_draft_buffer;

typedef struct gt_draft_buffers {
    gt_draft_buffer *items;
    size_t count;
} gt_draft_buffers;

/* The name of the buffer for that parameter. The launch must outlive the buffers. */
const char *gt_draft_buffers_take(gt_draft_buffers *buffers, gt_sizes *sizes,
                                  const gt_draft_launch *launch, size_t parameter);

void gt_draft_buffer_write(const gt_draft_buffer *buffer, gt_sizes *sizes, gt_text *text);

#endif
