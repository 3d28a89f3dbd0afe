/* The ways in which two points can differ, as numbers that a model can weigh. */
#ifndef GT_SEARCH_FEATURES_H
#define GT_SEARCH_FEATURES_H

#include "model/space.h"

enum {
    /* Loops over floats take this many at a time, which compilers turn into vector code. */
    GT_LANES = 8,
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

/* Capped at 1, so that a feature with whole-numbered values tells only whether they differ. */
static inline float gt_feature_gap(float a, float b)
{
    const float square = (a - b) * (a - b);
    return square < 1 ? square : 1;
}

#endif
