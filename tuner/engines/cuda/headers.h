/* NVRTC comes without C's standard headers, which ordinary .cu files include. */
#ifndef GT_ENGINES_CUDA_HEADERS_H
#define GT_ENGINES_CUDA_HEADERS_H

#include "base/arena.h"

/* As nvrtcCreateProgram takes them. */
typedef struct gt_cuda_headers {
    const char **names;
    const char **texts;
    int count;
} gt_cuda_headers;

gt_cuda_headers gt_cuda_standard_headers(gt_arena *arena);

#endif
