/* Climbs the marginal likelihood times log-normal priors, in the logarithms of the weights and the
 * noise. Steps follow only the gradient's signs (Rprop), so no line search is needed. */
#include <string.h>

#include "search/gp_math.h"

enum {
    FIT_STEPS = 12
};

#define WEIGHT_SPREAD 1.5F /* the priors' standard deviations */
#define NOISE_SPREAD 2.0F
#define LEAST_NOISE 3e-4F /* keeps the factor sound in single precision */
#define LEAST_WEIGHT 1e-5F

typedef struct climber {
    float step;
    float slope; /* at the step before */
} climber;

static float climb(climber *state, float value, float slope, float usual, float spread)
{
    slope -= logf(value / usual) / (spread * spread);
    const float agreement = slope * state->slope;
    if (state->step == 0)
        state->step = 0.3F;
    else
        state->step = agreement > 0 ? fminf(state->step * 1.3F, 1) : state->step / 2;
    state->slope = slope;
    return value * expf(copysignf(state->step, slope));
}

/* Row i of the scratch becomes column i of the factor's inverse, from entry i on. */
static void invert_factor(gt_gp *gp)
{
    for (size_t i = 0; i < gp->count; i++) {
        float *column = gp->scratch[i];
        memset(column, 0, gp->count * sizeof *column);
        column[i] = 1;
        gt_gp_forward(gp, column, i, i, gp->count);
    }
}

/* Twice the log likelihood's slope in covariance (i, j), for j <= i. */
static float covariance_slope(const gt_gp *gp, size_t i, size_t j)
{
    const float inverse = gt_dot(gp->scratch[i] + i, gp->scratch[j] + i, gp->count - i);
    return gp->influence[i] * gp->influence[j] / gp->variance - inverse;
}

/* Adds the slope in each weight to `slopes`, and returns the slope in the noise. */
static float find_slopes(gt_gp *gp, gt_lanes *slopes)
{
    float noise_slope = 0;
    invert_factor(gp);
    for (size_t i = 0; i < gp->count; i++) {
        noise_slope += covariance_slope(gp, i, i) / 2;
        for (size_t j = 0; j < i; j++) {
            const float *a = gp->inputs[i];
            const float *b = gp->inputs[j];
            const float kernel_slope = -1.5F * expf(-gt_gp_distance(gp, a, b));
            const float scale = kernel_slope * covariance_slope(gp, i, j);
            for (size_t at = 0; at < gp->features.width; at += GT_LANES)
                slopes[at / GT_LANES] += scale * gt_gaps(a + at, b + at);
        }
    }
    return noise_slope;
}

void gt_gp_fit(gt_gp *gp)
{
    climber weights[GT_MAX_FEATURES] = {0};
    climber noise = {0};
    gt_gp_solve(gp);
    for (int step = 0; step < FIT_STEPS; step++) {
        gt_lanes slopes[GT_MAX_FEATURES / GT_LANES] = {0};
        const float noise_slope = gp->noise * find_slopes(gp, slopes);
        gp->noise = climb(&noise, gp->noise, noise_slope, GT_USUAL_NOISE, NOISE_SPREAD);
        gp->noise = fmaxf(gp->noise, LEAST_NOISE);
        for (size_t i = 0; i < gp->features.count; i++) {
            const float slope = gp->weights[i] * slopes[i / GT_LANES][i % GT_LANES];
            const float weight = climb(&weights[i], gp->weights[i], slope,
                                       gp->features.items[i].usual_weight, WEIGHT_SPREAD);
            gp->weights[i] = fmaxf(weight, LEAST_WEIGHT);
        }
        gp->factored = 0;
        gt_gp_solve(gp);
    }
}
