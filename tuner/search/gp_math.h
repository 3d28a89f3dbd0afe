/* The inner loops that predicting and fitting share. */
#ifndef GT_SEARCH_GP_MATH_H
#define GT_SEARCH_GP_MATH_H

#include <math.h>
#include <string.h>

#include "search/gp.h"

#define GT_USUAL_NOISE 0.003F

/* Vector types, since compilers may not reorder sums of floats by themselves. */
typedef float gt_lanes __attribute__((vector_size(GT_LANES * sizeof(float))));
typedef int32_t gt_lane_bits __attribute__((vector_size(sizeof(gt_lanes))));

static inline gt_lanes gt_lanes_at(const float *values)
{
    gt_lanes lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

static inline float gt_lanes_sum(gt_lanes lanes)
{
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

static inline float gt_dot(const float *a, const float *b, size_t count)
{
    gt_lanes even = {0};
    gt_lanes odd = {0};
    size_t at = 0;
    for (; at + GT_LANES + GT_LANES <= count; at += GT_LANES + GT_LANES) {
        even += gt_lanes_at(a + at) * gt_lanes_at(b + at);
        odd += gt_lanes_at(a + at + GT_LANES) * gt_lanes_at(b + at + GT_LANES);
    }
    float sum = gt_lanes_sum(even + odd);
    for (; at < count; at++)
        sum += a[at] * b[at];
    return sum;
}

/* Squared differences, capped at 1 so that whole-numbered features tell only if they differ. */
static inline gt_lanes gt_gaps(const float *a, const float *b)
{
    const gt_lanes cap = {1, 1, 1, 1};
    const gt_lanes difference = gt_lanes_at(a) - gt_lanes_at(b);
    const gt_lanes square = difference * difference;
    const gt_lane_bits under = square < cap;
    return (gt_lanes)(((gt_lane_bits)square & under) | ((gt_lane_bits)cap & ~under));
}

/* The kernel is (1 + distance) / e^distance. */
static inline float gt_gp_distance(const gt_gp *gp, const float *a, const float *b)
{
    gt_lanes sum = {0};
    for (size_t at = 0; at < gp->features.width; at += GT_LANES)
        sum += gt_lanes_at(gp->weights + at) * gt_gaps(a + at, b + at);
    return sqrtf(3 * gt_lanes_sum(sum));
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
