#include "watch/opencl/calls.h"

#include "watch/gates.h"
#include "watch/intercept.h"
#include "watch/opencl/describe.h"
#include "watch/opencl/driver.h"
#include "watch/opencl/host_memory.h"
#include "watch/opencl/profiling.h"
#include "watch/ring.h"

/* Loaders pass any handle on to the driver that made it, so the first one serves for all. Only the
 * list of platforms is each one's own. */
static void *real_function(gt_cl_function function, const void *caller)
{
    void *adopted = gt_library_function(&gt_opencl_library, function, caller);
    void *callers = function == GT_CL_clGetPlatformIDs
                        ? gt_symbol_for(gt_opencl_library.symbols[function].symbol, caller)
                        : NULL;
    return callers != NULL ? callers : adopted;
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define UNWRAP(...) __VA_ARGS__
#define BEGIN(name, kind_name, ...)                                                                \
    __typeof__(name) *real = (__typeof__(name) *)real_function(GT_CL_##name, GT_CALLER);           \
    gt_api_call call = {.driver = &gt_opencl_driver,                                               \
                        .function = GT_CL_##name,                                                  \
                        .kind = GT_CALL_##kind_name,                                               \
                        .status = CL_INVALID_OPERATION,                                            \
                        __VA_ARGS__};                                                              \
    if (real != NULL)

#define STATUS(name, kind, parameters, arguments, ...)                                             \
    GT_EXPORT cl_int name parameters                                                               \
    {                                                                                              \
        BEGIN(name, kind, __VA_ARGS__)                                                             \
        GT_INTERCEPT(call, call.status = real arguments);                                          \
        return call.status;                                                                        \
    }
#define CREATE(type, name, kind, parameters, arguments, ...)                                       \
    GT_EXPORT type name(UNWRAP parameters, cl_int *status)                                         \
    {                                                                                              \
        type made = NULL;                                                                          \
        BEGIN(name, kind, .made = &made, __VA_ARGS__)                                              \
        GT_INTERCEPT(call, made = real(UNWRAP arguments, &call.status));                           \
        if (status != NULL)                                                                        \
            *status = call.status;                                                                 \
        return made;                                                                               \
    }
#define POINTER(name, failure, kind, parameters, arguments, ...)                                   \
    GT_EXPORT void *name parameters                                                                \
    {                                                                                              \
        void *made = NULL;                                                                         \
        BEGIN(name, kind, .made = &made, __VA_ARGS__)                                              \
        GT_INTERCEPT(call, call.status = (made = real arguments) != NULL ? CL_SUCCESS : failure);  \
        return made;                                                                               \
    }
#define VOID(name, kind, parameters, arguments, ...)                                               \
    GT_EXPORT void name parameters                                                                 \
    {                                                                                              \
        BEGIN(name, kind, __VA_ARGS__)                                                             \
        GT_INTERCEPT(call, call.status = (real arguments, CL_SUCCESS));                            \
    }
#include "watch/opencl/calls.def"
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */

static void *const watched[] = {
#define STATUS(name, ...) (void *)(name),
#define CREATE(type, name, ...) (void *)(name),
#define POINTER STATUS
#define VOID STATUS
#include "watch/opencl/calls.def"
};

static bool is_loader(const void *address)
{
    const char *path = gt_object_path(address);
    return path != NULL && strstr(path, "libOpenCL") != NULL;
}

/* A further loader starts its drivers in these, which must therefore be its own. */
static bool starts_a_loader(size_t function)
{
    return function == GT_CL_clGetPlatformIDs || function == GT_CL_clGetExtensionFunctionAddress;
}

void *gt_opencl_substitute(const char *symbol, void *real)
{
    size_t function = 0;
    while (function < GT_CL_FUNCTION_COUNT &&
           strcmp(gt_opencl_library.symbols[function].symbol, symbol) != 0)
        function++;
    if (function == GT_CL_FUNCTION_COUNT)
        return real;
    /* This is the first that a loader asks of a driver, and this loader's calls didn't pass here.
     */
    if (function == GT_CL_clGetExtensionFunctionAddress && !is_loader(real)) {
        if (gt_opencl_library.base == NULL)
            gt_ring_put_note(
                (gt_record){.kind = GT_NOTE_HIDDEN, .detail = GT_HIDDEN_BY_STATIC_LOADER},
                "the OpenCL loader");
        return real;
    }
    const bool is_watched =
        gt_library_adopt(&gt_opencl_library, real) ||
        (is_loader(real) && is_loader(gt_opencl_library.base) && !starts_a_loader(function) &&
         gt_opencl_library.real[function] != NULL);
    return is_watched ? watched[function] : real;
}
