#include "watch/cuda/real.h"

static const gt_symbol symbols[] = {
#define USED(symbol, parameters) {#symbol, #symbol},
#define CALL(name, suffix, ...) {#name #suffix, #name},
#define STREAMED(name, suffix, since, per_thread, ...)                                             \
    {#name #suffix, #name}, {#name #suffix #per_thread, #name},
#include "watch/cuda/calls.def"
};

_Static_assert(GT_FIRST_CUDA_ENTRY + GT_CU_ROW_COUNT <= GT_FIRST_NVRTC_ENTRY,
               "the segment needs more entries");

static _Atomic(void *) real[GT_CU_ROW_COUNT];

gt_library gt_cuda_library = {"cuInit", symbols, real, GT_CU_ROW_COUNT,
                              .first_entry = GT_FIRST_CUDA_ENTRY};

/* The caller clears its arguments away, so this can be called as any of them. */
static CUresult refuse(void)
{
    return GT_CU_ERROR_NOT_INITIALIZED;
}

void *gt_cu_function_or_error(gt_cu_row row, const void *caller)
{
    void *function = gt_cuda_library.is_filled && caller == NULL
                         ? real[row]
                         : gt_library_function(&gt_cuda_library, row, caller);
    return function != NULL ? function : (void *)refuse;
}
