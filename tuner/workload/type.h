/* OpenCL's scalar and vector types, which CUDA workloads use too. */
#ifndef GT_WORKLOAD_TYPE_H
#define GT_WORKLOAD_TYPE_H

#include "model/value.h"

typedef enum gt_scalar {
    GT_CHAR,
    GT_UCHAR,
    GT_SHORT,
    GT_USHORT,
    GT_INT,
    GT_UINT,
    GT_LONG,
    GT_ULONG,
    GT_HALF,
    GT_FLOAT,
    GT_DOUBLE,
    GT_SCALAR_COUNT,
} gt_scalar;

typedef struct gt_type {
    gt_scalar scalar;
    uint8_t lanes; /* 1, 2, 3, 4, 8 or 16 */
} gt_type;

/* "float", "uint2". False for any other name. */
bool gt_type_parse(const char *name, gt_type *type);
const char *gt_type_name(gt_arena *arena, gt_type type);

size_t gt_scalar_bytes(gt_scalar scalar);
bool gt_scalar_is_real(gt_scalar scalar);

/* The relative error that passes for rounding; 0 for integers. */
double gt_scalar_default_rtol(gt_scalar scalar);

/* NaN equals NaN whatever led to it, so an output with more than this share says little. */
#define GT_MOST_NOT_FINITE (1.0 / 3)

/* The lanes that it takes in memory: three take four in OpenCL, and three in CUDA. */
uint8_t gt_type_stored_lanes(gt_type type, bool cuda);

/* The places need no alignment. Storing fails on a string, on a fraction for an integer type and
 * on a value out of range. */
double gt_scalar_load(gt_scalar scalar, const void *from);
bool gt_scalar_store(gt_scalar scalar, gt_value value, void *to, gt_error *error);

#endif
