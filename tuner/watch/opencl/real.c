#include "watch/opencl/real.h"

static const gt_symbol symbols[] = {
#define STATUS(name, ...) {#name, #name},
#define CREATE(type, name, ...) {#name, #name},
#define POINTER STATUS
#define VOID STATUS
#include "watch/opencl/calls.def"
};

_Static_assert((int)GT_CL_FUNCTION_COUNT <= GT_FIRST_CUDA_ENTRY, "the segment needs more entries");

static _Atomic(void *) real[GT_CL_FUNCTION_COUNT];

gt_library gt_opencl_library = {"clEnqueueMarkerWithWaitList", symbols, real, GT_CL_FUNCTION_COUNT,
                                .first_entry = GT_FIRST_OPENCL_ENTRY};
