/* The driver's own functions. */
#ifndef GT_WATCH_CUDA_REAL_H
#define GT_WATCH_CUDA_REAL_H

#include "watch/cuda/types.h"
#include "watch/symbols.h"

typedef enum gt_cu_row {
#define USED(symbol, parameters) GT_CU_##symbol,
#define CALL(name, suffix, ...) GT_CU_##name##suffix,
#define STREAMED(name, suffix, since, per_thread, ...)                                             \
    GT_CU_##name##suffix, GT_CU_##name##suffix##per_thread,
#include "watch/cuda/calls.def"
    GT_CU_ROW_COUNT,
} gt_cu_row;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define USED(symbol, parameters) typedef CUresult gt_cu_type_##symbol parameters;
#define CALL(name, suffix, since, kind, parameters, ...) USED(name##suffix, parameters)
#define STREAMED(name, suffix, since, per_thread, kind, parameters, ...)                           \
    USED(name##suffix, parameters)
#include "watch/cuda/calls.def"
/* NOLINTEND(bugprone-macro-parentheses) */

extern gt_library gt_cuda_library;

/* One that the driver lacks gives an error. */
void *gt_cu_function_or_error(gt_cu_row row, const void *caller);

/* Where a stream is to be a default one, name it: these are the twins of the legacy stream. */
#define GT_CU(symbol) ((gt_cu_type_##symbol *)gt_cu_function_or_error(GT_CU_##symbol, NULL))

#endif
