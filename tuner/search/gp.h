/* A Gaussian process over points, with a Matern 3/2 kernel on weighted features.
 *
 * The covariance's Cholesky factor depends on the points and weights but not on the targets, so a
 * new point adds one row to it and one number to each probe. */
#ifndef GT_SEARCH_GP_H
#define GT_SEARCH_GP_H

#include "search/features.h"

enum {
    GT_GP_POINTS = 256 /* the most that it holds */
};

typedef struct gt_gp {
    gt_features features;
    float weights[GT_MAX_FEATURES];
    float noise;    /* its variance, as a share of the signal's */
    float boldness; /* multiplies the uncertainty in an expected gain */
    uint32_t epoch; /* changes when rows of the factor do */
    size_t count;
    size_t factored;
    float inputs[GT_GP_POINTS][GT_MAX_FEATURES];
    float targets[GT_GP_POINTS]; /* the caller's to set; lower is better */
    float factor[GT_GP_POINTS][GT_GP_POINTS];
    float scratch[GT_GP_POINTS][GT_GP_POINTS];
    /* What gt_gp_solve finds: */
    float level;                   /* the mean, far from every point */
    float variance;                /* the signal's */
    float best;                    /* the least target, with its noise taken off */
    float whitened[GT_GP_POINTS];  /* factor^-1 (targets - level) */
    float influence[GT_GP_POINTS]; /* covariance^-1 (targets - level) */
} gt_gp;

/* A point to predict, and the work already done for it. Start with `{.point = point}`. */
typedef struct gt_probe {
    gt_point point;
    uint32_t epoch;
    size_t count;
    float explained; /* the share of its variance that the points account for */
    float solved[GT_GP_POINTS];
} gt_probe;

/* `gp` must be zeroed. */
void gt_gp_init(gt_gp *gp, gt_arena *arena, const gt_space *space);

/* Drops the points and keeps the weights. */
void gt_gp_clear(gt_gp *gp);
void gt_gp_add(gt_gp *gp, const gt_point *point);

/* One of these must follow any change to points or targets. Fitting also moves the weights and the
 * noise to where they explain the targets best, which costs far more. */
void gt_gp_solve(gt_gp *gp);
void gt_gp_fit(gt_gp *gp);

/* By how much the probe's target is expected to undercut the best. */
double gt_gp_expected_gain(const gt_gp *gp, gt_probe *probe);

#endif
