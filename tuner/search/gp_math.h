/* The inner loops that predicting and fitting share. */
#ifndef GT_SEARCH_GP_MATH_H
#define GT_SEARCH_GP_MATH_H

#include <math.h>

#include "search/gp.h"

#define GT_USUAL_NOISE 0.01F

static inline float gt_lanes_sum(const float lanes[GT_LANES])
{
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

static inline float gt_dot(const float *a, const float *b, size_t count)
{
    float lanes[GT_LANES] = {0};
    size_t at = 0;
    for (; at + GT_LANES <= count; at += GT_LANES) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < GT_LANES; lane++)
            lanes[lane] += a[at + lane] * b[at + lane];
    }
    float sum = gt_lanes_sum(lanes);
    for (; at < count; at++)
        sum += a[at] * b[at];
    return sum;
}

/* The kernel is (1 + distance) / e^distance. */
static inline float gt_gp_distance(const gt_gp *gp, const float *a, const float *b)
{
    float lanes[GT_LANES] = {0};
    for (size_t at = 0; at < gp->features.width; at += GT_LANES) {
        for (size_t lane = 0; lane < GT_LANES; lane++)
            lanes[lane] += gp->weights[at + lane] * gt_feature_gap(a[at + lane], b[at + lane]);
    }
    return sqrtf(3 * gt_lanes_sum(lanes));
}

/* Turns vector[from..to) into that part of factor^-1 vector. Entries before `first` are taken as
 * zero, and those from `first` to `from` as solved already. */
static inline void gt_gp_forward(const gt_gp *gp, float *vector, size_t first, size_t from,
                                 size_t to)
{
    for (size_t i = from; i < to; i++) {
        const float *row = gp->factor[i];
        vector[i] = (vector[i] - gt_dot(row + first, vector + first, i - first)) / row[i];
    }
}

#endif
