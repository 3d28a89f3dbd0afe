/* The value of a knob or of an expression. */
#ifndef GT_MODEL_VALUE_H
#define GT_MODEL_VALUE_H

#include <stdint.h>

#include "base/arena.h"

typedef enum gt_value_kind {
    GT_VALUE_INTEGER,
    GT_VALUE_REAL,
    GT_VALUE_STRING,
} gt_value_kind;

typedef struct gt_value {
    gt_value_kind kind;
    union {
        int64_t integer;
        double real;
        const char *string; /* borrowed */
    };
} gt_value;

typedef struct gt_values {
    gt_value *items;
    size_t count;
} gt_values;

static inline gt_value gt_integer(int64_t integer)
{
    return (gt_value){.kind = GT_VALUE_INTEGER, .integer = integer};
}

static inline gt_value gt_real(double real)
{
    return (gt_value){.kind = GT_VALUE_REAL, .real = real};
}

static inline gt_value gt_string(const char *string)
{
    return (gt_value){.kind = GT_VALUE_STRING, .string = string};
}

/* NaN for a string. */
double gt_value_number(gt_value value);

/* 2 equals 2.0, and no number equals a string. */
bool gt_value_equal(gt_value a, gt_value b);

/* A real gets the fewest digits that read back exactly, and always a point or an exponent. */
const char *gt_value_text(gt_arena *arena, gt_value value);

/* The index of `value`, or `values->count` if it isn't there. */
size_t gt_values_find(const gt_values *values, gt_value value);

/* Appends `value` unless it is there already. */
void gt_values_add(gt_arena *arena, gt_values *values, gt_value value);

#endif
