#include "search/gp.h"

#include <string.h>

#include "search/gp_math.h"

void gt_gp_init(gt_gp *gp, gt_arena *arena, const gt_space *space)
{
    gt_features_init(&gp->features, arena, space);
    for (size_t i = 0; i < gp->features.count; i++)
        gp->weights[i] = gp->features.items[i].usual_weight;
    gp->noise = GT_USUAL_NOISE;
    gp->boldness = 1;
}

void gt_gp_clear(gt_gp *gp)
{
    gp->count = 0;
    gp->factored = 0;
}

void gt_gp_add(gt_gp *gp, const gt_point *point)
{
    gt_features_of(&gp->features, point, gp->inputs[gp->count++]);
}

/* Extends factor^-1 (the covariances of `input` with the points) from `from` entries to `to`. */
static void project(const gt_gp *gp, const float *input, float *solved, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        const float distance = gt_gp_distance(gp, input, gp->inputs[i]);
        solved[i] = (1 + distance) * expf(-distance);
    }
    gt_gp_forward(gp, solved, 0, from, to);
}

static void extend_factor(gt_gp *gp)
{
    if (gp->factored == 0)
        gp->epoch++;
    for (; gp->factored < gp->count; gp->factored++) {
        const size_t i = gp->factored;
        float *row = gp->factor[i];
        project(gp, gp->inputs[i], row, 0, i);
        row[i] = sqrtf(fmaxf(1 - gt_dot(row, row, i), 0) + gp->noise);
    }
}

/* The level is estimated by generalized least squares. A plain mean would be drawn to wherever the
 * trials cluster, which is the good region, and would make all unknown ground look good. */
static void whiten(gt_gp *gp)
{
    const size_t count = gp->count;
    float ones[GT_GP_POINTS];
    for (size_t i = 0; i < count; i++) {
        ones[i] = 1;
        gp->whitened[i] = gp->targets[i];
    }
    gt_gp_forward(gp, ones, 0, 0, count);
    gt_gp_forward(gp, gp->whitened, 0, 0, count);
    gp->level = gt_dot(ones, gp->whitened, count) / gt_dot(ones, ones, count);
    for (size_t i = 0; i < count; i++)
        gp->whitened[i] -= gp->level * ones[i];
    gp->variance = fmaxf(gt_dot(gp->whitened, gp->whitened, count) / (float)count, 1e-6F);
}

void gt_gp_solve(gt_gp *gp)
{
    extend_factor(gp);
    whiten(gp);
    memcpy(gp->influence, gp->whitened, sizeof gp->influence);
    gp->best = INFINITY;
    for (size_t i = gp->count; i-- > 0;) {
        const float influence = gp->influence[i] / gp->factor[i][i];
        gp->influence[i] = influence;
        for (size_t j = 0; j < i; j++)
            gp->influence[j] -= gp->factor[i][j] * influence;
        gp->best = fminf(gp->best, gp->targets[i] - gp->noise * influence);
    }
}

static void update_probe(const gt_gp *gp, gt_probe *probe)
{
    if (probe->epoch != gp->epoch) {
        probe->epoch = gp->epoch;
        probe->count = 0;
        probe->explained = 0;
    }
    float input[GT_MAX_FEATURES];
    gt_features_of(&gp->features, &probe->point, input);
    project(gp, input, probe->solved, probe->count, gp->count);
    const float *added = probe->solved + probe->count;
    probe->explained += gt_dot(added, added, gp->count - probe->count);
    probe->count = gp->count;
}

double gt_gp_expected_gain(const gt_gp *gp, gt_probe *probe)
{
    update_probe(gp, probe);
    const double mean = gp->level + gt_dot(probe->solved, gp->whitened, gp->count);
    const double deviation =
        gp->boldness * sqrtf(gp->variance * fmaxf(1 - probe->explained, 1e-6F));
    const double lead = (gp->best - mean) / deviation;
    const double density = exp(-lead * lead / 2) / sqrt(2 * M_PI);
    return deviation * (lead * erfc(-lead * M_SQRT1_2) / 2 + density);
}
