/* The loader's own functions. */
#ifndef GT_WATCH_OPENCL_REAL_H
#define GT_WATCH_OPENCL_REAL_H

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

#include "watch/call.h"
#include "watch/symbols.h"

typedef enum gt_cl_function {
#define STATUS(name, ...) GT_CL_##name,
#define CREATE(type, name, ...) GT_CL_##name,
#define POINTER STATUS
#define VOID STATUS
#include "watch/opencl/calls.def"
    GT_CL_FUNCTION_COUNT,
} gt_cl_function;

extern gt_library gt_opencl_library;

/* For functions of OpenCL 1.2, which a loader must have to be adopted. */
#define GT_CL(name)                                                                                \
    ((__typeof__(name) *)gt_library_function(&gt_opencl_library, GT_CL_##name, NULL))

#endif
