/* Hooks for the rows of calls.def. */
#ifndef GT_WATCH_CUDA_DESCRIBE_H
#define GT_WATCH_CUDA_DESCRIBE_H

#include "watch/call.h"
#include "watch/cuda/types.h"

/* A copy's `more`: two addresses, or one of the descriptions. */
typedef struct gt_cu_ends {
    uint64_t to;
    uint64_t from;
    const CUDA_MEMCPY2D *plane;
    const CUDA_MEMCPY3D *box;
} gt_cu_ends;

void gt_cu_conclude_context(gt_api_call *call);
void gt_cu_describe_context_wait(gt_api_call *call);
void gt_cu_conclude_image(gt_api_call *call);
void gt_cu_conclude_file(gt_api_call *call);
void gt_cu_describe_pinning(gt_api_call *call);
void gt_cu_describe_sharing(gt_api_call *call);
void gt_cu_describe_command(gt_api_call *call);
void gt_cu_describe_copy(gt_api_call *call);
void gt_cu_conclude_poll(gt_api_call *call);

#endif
