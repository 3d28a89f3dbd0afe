#include "report/html/plot.h"

#include <math.h>
#include <stdlib.h>

typedef struct range {
    double low;
    double high;
    gt_unit unit;
} range;

static void widen(range *all, const gt_metrics *metrics, const char *name)
{
    const gt_metric *metric = gt_metrics_find(metrics, name);
    if (metric != NULL)
        *all = (range){fmin(all->low, metric->value), fmax(all->high, metric->value), metric->unit};
}

static gt_scale scale_of(const gt_plot *plot, const char *metric)
{
    const gt_evidence *run = plot->run;
    if (metric == NULL)
        return (gt_scale){.whole = true, .low = -0.5, .high = (double)run->trials.count - 0.5};
    range all = {INFINITY, -INFINITY, GT_UNIT_NONE};
    widen(&all, &run->goal.limits, metric);
    widen(&all, &run->verdict.winner.result.metrics, metric);
    widen(&all, &run->verdict.baseline.result.metrics, metric);
    for (size_t i = 0; i < plot->count; i++)
        widen(&all, &plot->dots[i].trial->result.metrics, metric);
    return gt_scale_around(all.low, all.high, all.unit);
}

void gt_plot_fit_scales(gt_plot *plot)
{
    if (plot->count == 0)
        return;
    plot->x = scale_of(plot, plot->x_metric);
    plot->y = scale_of(plot, plot->y_metric);
}

gt_plot gt_plot_make(gt_arena *arena, const gt_evidence *run, const char *x_metric,
                     const char *y_metric)
{
    gt_plot plot = {run, x_metric, y_metric, .dots = GT_NEW(arena, gt_dot, run->trials.count + 1)};
    for (size_t i = 0; i < run->trials.count; i++) {
        const gt_trial *trial = run->trials.items[i];
        const gt_metrics *metrics = &trial->result.metrics;
        const gt_dot dot = {x_metric != NULL ? gt_metrics_get(metrics, x_metric) : (double)i,
                            gt_metrics_get(metrics, y_metric), i, trial,
                            gt_goal_broken_limit(&run->goal, metrics) != NULL};
        if (trial->request.kind == GT_TRIAL_THROUGHPUT && trial->result.status == GT_STATUS_OK &&
            !isnan(dot.x) && !isnan(dot.y))
            plot.dots[plot.count++] = dot;
    }
    gt_plot_fit_scales(&plot);
    return plot;
}

/* -1 where more is better, so that a product with it is a cost. */
static double cost_sign(const gt_goal *goal, const char *metric)
{
    return metric != NULL && gt_goal_prefers_more(goal, metric) ? -1 : 1;
}

static int compare_costs(const void *left, const void *right, void *context)
{
    const gt_dot *a = left;
    const gt_dot *b = right;
    const double *signs = context;
    const double excess = a->x != b->x ? signs[0] * (a->x - b->x) : signs[1] * (a->y - b->y);
    return (excess > 0) - (excess < 0);
}

gt_plot gt_plot_front(gt_arena *arena, const gt_plot *plot)
{
    double signs[] = {cost_sign(&plot->run->goal, plot->x_metric),
                      cost_sign(&plot->run->goal, plot->y_metric)};
    gt_plot front = *plot;
    front.dots = GT_NEW(arena, gt_dot, plot->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < plot->count; i++) {
        if (plot->x_metric != NULL || !plot->dots[i].breaks_limit)
            front.dots[count++] = plot->dots[i];
    }
    qsort_r(front.dots, count, sizeof(gt_dot), compare_costs, signs);
    front.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || signs[1] * front.dots[i].y < signs[1] * front.dots[front.count - 1].y)
            front.dots[front.count++] = front.dots[i];
    }
    return front;
}
