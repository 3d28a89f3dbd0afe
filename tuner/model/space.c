#include "model/space.h"

#include <stdlib.h>
#include <string.h>

bool gt_space_allows(const gt_space *space, const gt_point *point)
{
    return space->allowed == NULL || space->allowed(space->context, point);
}

double gt_space_size(const gt_space *space)
{
    double size = 1;
    for (size_t i = 0; i < space->axis_count; i++)
        size *= (double)space->axes[i].values.count;
    return size;
}

size_t gt_space_axis(const gt_space *space, const char *name)
{
    size_t index = 0;
    while (index < space->axis_count && strcmp(space->axes[index].name, name) != 0)
        index++;
    return index;
}

gt_setting gt_space_setting(const gt_space *space, const gt_point *point)
{
    gt_setting setting = {.count = space->axis_count};
    for (size_t i = 0; i < space->axis_count; i++) {
        const gt_axis *axis = &space->axes[i];
        setting.choices[i] = (gt_choice){axis->name, axis->values.items[point->at[i]]};
    }
    return setting;
}

bool gt_space_locate(const gt_space *space, const gt_setting *setting, gt_point *point)
{
    *point = (gt_point){0};
    for (size_t i = 0; i < space->axis_count; i++) {
        const gt_axis *axis = &space->axes[i];
        const gt_value *value = gt_setting_get(setting, axis->name);
        const size_t index = value != NULL ? gt_values_find(&axis->values, *value) : SIZE_MAX;
        if (index >= axis->values.count)
            return false;
        point->at[i] = (uint16_t)index;
    }
    return true;
}

bool gt_space_next(const gt_space *space, gt_point *point)
{
    for (size_t i = space->axis_count; i-- > 0;) {
        if (++point->at[i] < space->axes[i].values.count)
            return true;
        point->at[i] = 0;
    }
    return false;
}

bool gt_point_equal(const gt_point *a, const gt_point *b)
{
    return memcmp(a->at, b->at, sizeof a->at) == 0;
}

const gt_axis *gt_axis_find(const gt_axis *axes, size_t count, const char *name)
{
    while (count-- > 0) {
        if (strcmp(axes[count].name, name) == 0)
            return &axes[count];
    }
    return NULL;
}

static int compare_numbers(const void *a, const void *b)
{
    const double left = gt_value_number(*(const gt_value *)a);
    const double right = gt_value_number(*(const gt_value *)b);
    return (left > right) - (left < right);
}

void gt_axis_sort(gt_axis *axis)
{
    for (size_t i = 0; i < axis->values.count; i++) {
        if (axis->values.items[i].kind == GT_VALUE_STRING)
            return;
    }
    if (axis->values.count > 1)
        qsort(axis->values.items, axis->values.count, sizeof(gt_value), compare_numbers);
}
