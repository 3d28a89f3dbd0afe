/* CUDA C++ to device code, through NVRTC. It needs no driver. */
#ifndef GT_ENGINES_CUDA_COMPILE_H
#define GT_ENGINES_CUDA_COMPILE_H

#include "engines/cuda/code.h"

enum {
    GT_CUDA_MAX_FILE_BYTES = 256 << 20
};

typedef struct gt_cuda_target {
    int architecture; /* 90 for sm_90 */
    int driver_major; /* of the CUDA version that the driver runs */
} gt_cuda_target;

/* Compiles `paths` as one. Each of the build's names that is a kernel there has an entry under just
 * that spelling, with the types that the compiler resolved. */
bool gt_cuda_compile(gt_arena *arena, const gt_build *build, const char *const *paths, size_t count,
                     gt_cuda_target target, gt_cuda_code *code, gt_error *error);

#endif
