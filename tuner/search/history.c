#include "search/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A full model starts again from these, which leaves room to grow cheaply. */
    KEPT_BEST = GT_GP_POINTS / 4,
    KEPT = GT_GP_POINTS * 3 / 4,
};

#define REFIT_GROWTH 1.15
#define SLOW_HALF_STRETCH 1.5
#define SPEED_WEIGHT 1.5

void gt_history_tell(gt_history *history, const gt_point *point, double loss)
{
    size_t count = history->told.count;
    const size_t number = gt_point_set_add(&history->told, point);
    if (number == count)
        (void)GT_PUSH(history->told.arena, history->losses, count);
    history->losses[number] = loss > 0 ? loss : INFINITY;
}

static int compare_losses(const void *a, const void *b, void *context)
{
    const double *losses = context;
    const size_t left = *(const size_t *)a;
    const size_t right = *(const size_t *)b;
    if (losses[left] != losses[right])
        return losses[left] < losses[right] ? -1 : 1;
    return (left > right) - (left < right);
}

static void model_point(gt_history *history, size_t number)
{
    history->modelled[history->gp.count] = number;
    gt_gp_add(&history->gp, &history->told.points[number]);
}

/* The best points, and others at even steps down the ranking. */
static void model_subset(gt_history *history)
{
    gt_arena scratch = {0};
    const size_t count = history->told.count;
    size_t *ranking = GT_NEW(&scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        ranking[i] = i;
    qsort_r(ranking, count, sizeof *ranking, compare_losses, history->losses);
    gt_gp_clear(&history->gp);
    for (size_t i = 0; i < KEPT_BEST; i++)
        model_point(history, ranking[i]);
    for (size_t i = 1; i <= KEPT - KEPT_BEST; i++)
        model_point(history, ranking[KEPT_BEST - 1 + i * (count - KEPT_BEST) / (KEPT - KEPT_BEST)]);
    gt_arena_release(&scratch);
}

/* The standard normal's quantile, by Tukey's lambda approximation. */
static double normal_score(double share)
{
    return 4.91 * (pow(share, 0.14) - pow(1 - share, 0.14));
}

/* Ranks tame losses that span orders of magnitude, and give failures a place. The speed, as a share
 * of the best, brings back what ranks lose: whether a lead is large or a matter of noise. */
static void set_targets(gt_history *history)
{
    const double best = history->losses[history->ranking[0]];
    const size_t count = history->gp.count;
    for (size_t i = 0; i < count; i++) {
        const double loss = history->losses[history->modelled[i]];
        double rank = 0;
        for (size_t j = 0; j < count; j++) {
            const double other = history->losses[history->modelled[j]];
            rank += other < loss ? 1 : other == loss ? 0.5 : 0;
        }
        const double score = normal_score(rank / (double)count);
        const double speed = isinf(loss) ? 0 : best / loss;
        history->gp.targets[i] =
            (float)(score * (score > 0 ? SLOW_HALF_STRETCH : 1) - SPEED_WEIGHT * speed);
    }
}

void gt_history_model(gt_history *history)
{
    gt_gp *gp = &history->gp;
    const size_t count = history->told.count;
    if (gp->count + count - history->considered > GT_GP_POINTS) {
        model_subset(history);
        history->considered = count;
    }
    while (history->considered < count)
        model_point(history, history->considered++);
    memcpy(history->ranking, history->modelled, sizeof history->ranking);
    qsort_r(history->ranking, gp->count, sizeof(size_t), compare_losses, history->losses);
    set_targets(history);
    if ((double)count >= REFIT_GROWTH * (double)history->fitted) {
        history->fitted = count;
        gt_gp_fit(gp);
    } else {
        gt_gp_solve(gp);
    }
}
