#include "search/features.h"

#include <math.h>

_Static_assert(GT_MAX_FEATURES % GT_LANES == 0, "the widest row must be whole lanes");

static float identity(const gt_values *values, size_t index)
{
    (void)values;
    return (float)index;
}

/* From 0 to 1: half by index and half by ratio, since 1 is further from 2 than 31 is from 32. */
static float position(const gt_values *values, size_t index)
{
    const double by_index = (double)index / (double)(values->count - 1);
    const double first = gt_value_number(values->items[0]);
    const double last = gt_value_number(values->items[values->count - 1]);
    const double unit = first > 0 ? first : gt_value_number(values->items[1]) - first;
    const double by_ratio = log1p((gt_value_number(values->items[index]) - first) / unit) /
                            log1p((last - first) / unit);
    return (float)(isfinite(by_ratio) ? (by_index + by_ratio) / 2 : by_index);
}

/* Hardware favours these sizes, so they resemble each other more than their neighbours. */
static float is_power_of_two(const gt_values *values, size_t index)
{
    int exponent = 0;
    return frexp(gt_value_number(values->items[index]), &exponent) == 0.5 ? 1 : 0;
}

typedef struct feature_kind {
    float (*of)(const gt_values *values, size_t index);
    bool needs_order;
    float weight_ordered; /* on an axis of three or more numbers */
    float weight_unordered;
} feature_kind;

static const feature_kind kinds[] = {
    {identity, false, 0.008F, 0.05F},
    {position, true, 0.25F, 0},
    {is_power_of_two, true, 0.025F, 0},
};

_Static_assert(GT_COUNT(kinds) * GT_MAX_KNOBS <= GT_MAX_FEATURES, "every kind must fit");

static bool is_ordered(const gt_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        if (values->items[i].kind == GT_VALUE_STRING)
            return false;
    }
    return values->count > 2;
}

static void add_axis(gt_features *features, gt_arena *arena, const gt_values *values, size_t axis)
{
    const bool ordered = is_ordered(values);
    for (const feature_kind *kind = kinds; kind < kinds + GT_COUNT(kinds); kind++) {
        if (kind->needs_order && !ordered)
            continue;
        float *of_value = GT_NEW(arena, float, values->count);
        bool varies = false;
        for (size_t i = 0; i < values->count; i++) {
            of_value[i] = kind->of(values, i);
            varies = varies || of_value[i] != of_value[0];
        }
        if (varies)
            features->items[features->count++] = (gt_feature){
                axis, of_value, ordered ? kind->weight_ordered : kind->weight_unordered};
    }
}

void gt_features_init(gt_features *features, gt_arena *arena, const gt_space *space)
{
    features->count = 0;
    for (size_t axis = 0; axis < space->axis_count; axis++)
        add_axis(features, arena, &space->axes[axis].values, axis);
    features->width = (features->count + GT_LANES - 1) / GT_LANES * GT_LANES;
}

void gt_features_of(const gt_features *features, const gt_point *point, float *values)
{
    for (size_t i = 0; i < features->width; i++) {
        const gt_feature *feature = &features->items[i];
        values[i] = i < features->count ? feature->of_value[point->at[feature->axis]] : 0;
    }
}
