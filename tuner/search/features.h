/* The ways in which two points can differ, as numbers that a model can weigh. */
#ifndef GT_SEARCH_FEATURES_H
#define GT_SEARCH_FEATURES_H

#include "model/space.h"

enum {
    GT_LANES = 4, /* floats that the model works on at once */
    GT_MAX_FEATURES = 3 * GT_MAX_KNOBS,
};

typedef struct gt_feature {
    size_t axis;
    const float *of_value; /* by index on the axis */
    float usual_weight;    /* before any trial has shown better */
} gt_feature;

typedef struct gt_features {
    gt_feature items[GT_MAX_FEATURES];
    size_t count;
    size_t width; /* `count`, rounded up to whole lanes */
} gt_features;

void gt_features_init(gt_features *features, gt_arena *arena, const gt_space *space);

/* Fills `features->width` floats. */
void gt_features_of(const gt_features *features, const gt_point *point, float *values);

#endif
