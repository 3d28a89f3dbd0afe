#include "model/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double gt_value_number(gt_value value)
{
    if (value.kind == GT_VALUE_STRING)
        return NAN;
    return value.kind == GT_VALUE_REAL ? value.real : (double)value.integer;
}

bool gt_value_equal(gt_value a, gt_value b)
{
    if (a.kind == GT_VALUE_STRING && b.kind == GT_VALUE_STRING)
        return strcmp(a.string, b.string) == 0;
    if (a.kind == GT_VALUE_INTEGER && b.kind == GT_VALUE_INTEGER)
        return a.integer == b.integer;
    return gt_value_number(a) == gt_value_number(b);
}

static const char *real_text(gt_arena *arena, double real)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    return gt_arena_format(arena, "%s%s", text, strpbrk(text, ".en") == NULL ? ".0" : "");
}

const char *gt_value_text(gt_arena *arena, gt_value value)
{
    if (value.kind == GT_VALUE_STRING)
        return value.string;
    if (value.kind == GT_VALUE_REAL)
        return real_text(arena, value.real);
    return gt_arena_format(arena, "%" PRId64, value.integer);
}

size_t gt_values_find(const gt_values *values, gt_value value)
{
    size_t index = 0;
    while (index < values->count && !gt_value_equal(values->items[index], value))
        index++;
    return index;
}

void gt_values_add(gt_arena *arena, gt_values *values, gt_value value)
{
    if (gt_values_find(values, value) == values->count)
        *GT_PUSH(arena, values->items, values->count) = value;
}
