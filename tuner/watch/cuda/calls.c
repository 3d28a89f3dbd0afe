#include "watch/cuda/calls.h"

#include "watch/cuda/describe.h"
#include "watch/cuda/driver.h"
#include "watch/gates.h"
#include "watch/intercept.h"

/* A capture that has gone wrong is over all the same. */
static int status_of(const gt_api_call *call, CUresult status)
{
    if (call->kind == GT_CALL_GATE_OPEN &&
        (status == GT_CU_ERROR_CAPTURE_INVALIDATED || status == GT_CU_ERROR_CAPTURE_UNJOINED))
        gt_gates_after(&(gt_api_call){call->driver, .kind = GT_CALL_GATE_OPEN});
    return (int)status;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WATCHED(symbol, type, stream, kind_name, parameters, arguments, ...)                       \
    GT_EXPORT gt_cu_type_##type symbol;                                                            \
    CUresult symbol parameters                                                                     \
    {                                                                                              \
        __attribute__((unused)) CUstream implied = gt_cu_pointer(stream);                          \
        gt_cu_type_##type *real =                                                                  \
            (gt_cu_type_##type *)gt_cu_function_or_error(GT_CU_##symbol, GT_CALLER);               \
        gt_api_call call = {.driver = &gt_cuda_driver,                                             \
                            .function = GT_CU_##symbol,                                            \
                            .kind = GT_CALL_##kind_name,                                           \
                            __VA_ARGS__};                                                          \
        GT_INTERCEPT(call, call.status = status_of(&call, real arguments));                        \
        return (CUresult)call.status;                                                              \
    }
#define USED(symbol, parameters)
#define CALL(name, suffix, since, ...)                                                             \
    WATCHED(name##suffix, name##suffix, GT_CU_LEGACY_STREAM, __VA_ARGS__)
#define STREAMED(name, suffix, since, per_thread, ...)                                             \
    CALL(name, suffix, since, __VA_ARGS__)                                                         \
    WATCHED(name##suffix##per_thread, name##suffix, GT_CU_THREAD_STREAM, __VA_ARGS__)
#include "watch/cuda/calls.def"

const gt_cu_watched gt_cu_watched_rows[GT_CU_ROW_COUNT] = {
#define USED(symbol, parameters) {0},
#define CALL(name, suffix, since, ...) {(void *)name##suffix, since, false, false},
#define STREAMED(name, suffix, since, per_thread, ...)                                             \
    {(void *)name##suffix, since, true, false},                                                    \
        {(void *)name##suffix##per_thread, since, true, true},
#include "watch/cuda/calls.def"
};
/* NOLINTEND(bugprone-macro-parentheses) */
