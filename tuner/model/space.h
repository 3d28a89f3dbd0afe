/* What may be tried: named axes, and a test for their combinations. It is never listed. */
#ifndef GT_MODEL_SPACE_H
#define GT_MODEL_SPACE_H

#include "model/setting.h"

enum {
    GT_MAX_AXIS_VALUES = UINT16_MAX
};

/* Numbers are in rising order. Strings have no order. */
typedef struct gt_axis {
    const char *name;
    gt_values values; /* at least one */
} gt_axis;

/* One index an axis; those past the last axis are 0. */
typedef struct gt_point {
    uint16_t at[GT_MAX_KNOBS];
} gt_point;

typedef struct gt_space {
    gt_axis axes[GT_MAX_KNOBS];
    size_t axis_count;
    /* NULL allows everything. A point may stop being allowed as a run learns what can't win. */
    bool (*allowed)(void *context, const gt_point *point);
    void *context;
} gt_space;

bool gt_space_allows(const gt_space *space, const gt_point *point);

/* Combinations, allowed or not. */
double gt_space_size(const gt_space *space);

/* The axis's index, or `axis_count` if there is none of that name. */
size_t gt_space_axis(const gt_space *space, const char *name);

gt_setting gt_space_setting(const gt_space *space, const gt_point *point);

/* False if one of the setting's values is not on its axis. */
bool gt_space_locate(const gt_space *space, const gt_setting *setting, gt_point *point);

/* Steps through every combination, starting from {0}. False after the last. */
bool gt_space_next(const gt_space *space, gt_point *point);

bool gt_point_equal(const gt_point *a, const gt_point *b);

/* The last axis of that name, or NULL. */
const gt_axis *gt_axis_find(const gt_axis *axes, size_t count, const char *name);

/* Puts numbers in rising order, and leaves a list with any string as it is. */
void gt_axis_sort(gt_axis *axis);

#endif
