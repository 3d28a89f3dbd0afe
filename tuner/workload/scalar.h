/* Scalars in memory, and values as numbers. Private to this folder. */
#ifndef GT_WORKLOAD_SCALAR_H
#define GT_WORKLOAD_SCALAR_H

#include <math.h>
#include <string.h>

#include "workload/spelling.h"
#include "workload/type.h"

typedef struct gt_scalar_info {
    const char *name;
    char letter; /* NumPy's: 'i', 'u' or 'f' */
    uint8_t bytes;
    double least; /* that a value can give it */
    double most;
} gt_scalar_info;

extern const gt_scalar_info gt_scalars[GT_SCALAR_COUNT];

/* NumPy's name for it: "float32". */
const char *gt_scalar_sized_name(gt_arena *arena, gt_scalar scalar);

/* The nearest half, for a number within its range. */
uint16_t gt_half_bits(double real);

static inline void gt_put_integer(size_t bytes, uint64_t integer, void *to)
{
    if (bytes == 1)
        memcpy(to, &(uint8_t){(uint8_t)integer}, 1);
    else if (bytes == 2)
        memcpy(to, &(uint16_t){(uint16_t)integer}, 2);
    else if (bytes == 4)
        memcpy(to, &(uint32_t){(uint32_t)integer}, 4);
    else
        memcpy(to, &integer, 8);
}

static inline void gt_put_real(gt_scalar scalar, double real, void *to)
{
    if (scalar == GT_FLOAT)
        memcpy(to, &(float){(float)real}, sizeof(float));
    else if (scalar == GT_HALF)
        gt_put_integer(2, gt_half_bits(real), to);
    else
        memcpy(to, &real, sizeof real);
}

/* A parameter's `true`, `false` and 0x0f may be kept as words, and count as numbers in arithmetic.
 */
static inline bool gt_value_as_number(gt_value *value)
{
    return value->kind != GT_VALUE_STRING || gt_spelt_number(value->string, value);
}

/* Turns a value into the integer that it equals, if there is one. */
static inline bool gt_value_as_whole(gt_value *value)
{
    if (!gt_value_as_number(value))
        return false;
    if (value->kind == GT_VALUE_INTEGER)
        return true;
    if (value->real != floor(value->real) || value->real < -0x1p63 || value->real >= 0x1p63)
        return false;
    *value = gt_integer((int64_t)value->real);
    return true;
}

#endif
