#include "model/goal.h"

#include <assert.h>
#include <math.h>
#include <string.h>

const gt_metrics gt_builtin_metrics = {
    .count = 6,
    .items = {{.name = GT_THROUGHPUT, .unit = GT_UNIT_NONE},
              {.name = GT_LATENCY_P50, .unit = GT_UNIT_TIME},
              {.name = GT_LATENCY_P99, .unit = GT_UNIT_TIME},
              {.name = GT_HOST_CORES, .unit = GT_UNIT_NONE},
              {.name = GT_DEVICE_MEMORY, .unit = GT_UNIT_BYTES},
              {.name = GT_ENERGY_PER_ITEM, .unit = GT_UNIT_NONE}},
};

const gt_metric *gt_metrics_find(const gt_metrics *metrics, const char *name)
{
    for (size_t i = 0; i < metrics->count; i++) {
        if (strcmp(metrics->items[i].name, name) == 0)
            return &metrics->items[i];
    }
    return NULL;
}

double gt_metrics_get(const gt_metrics *metrics, const char *name)
{
    const gt_metric *metric = gt_metrics_find(metrics, name);
    return metric != NULL ? metric->value : NAN;
}

void gt_metrics_put(gt_metrics *metrics, const char *name, gt_unit unit, double value)
{
    if (!isfinite(value))
        return;
    const gt_metric *old = gt_metrics_find(metrics, name);
    const size_t index = old != NULL ? (size_t)(old - metrics->items) : metrics->count++;
    assert(index < GT_MAX_METRICS);
    metrics->items[index] = (gt_metric){name, unit, .value = value};
}

bool gt_goal_is_floor(const gt_goal *goal, const gt_metric *limit)
{
    if (limit->bound != GT_BOUND_USUAL)
        return limit->bound == GT_BOUND_LEAST;
    return strcmp(limit->name, GT_THROUGHPUT) == 0 ||
           (goal->maximize && strcmp(limit->name, goal->metric) == 0);
}

bool gt_goal_prefers_more(const gt_goal *goal, const char *name)
{
    return gt_goal_is_floor(goal, &(gt_metric){.name = name}) ||
           (strcmp(name, GT_CAPACITY) == 0 && strcmp(name, goal->metric) != 0);
}

static double limit_value(const gt_goal *goal, const char *name, bool floor)
{
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        if (strcmp(limit->name, name) == 0 && gt_goal_is_floor(goal, limit) == floor)
            return limit->value;
    }
    return NAN;
}

double gt_goal_least(const gt_goal *goal, const char *name)
{
    return limit_value(goal, name, true);
}

double gt_goal_most(const gt_goal *goal, const char *name)
{
    return limit_value(goal, name, false);
}

double gt_goal_latency_limit_ns(const gt_goal *goal)
{
    return fmin(gt_goal_most(goal, GT_LATENCY_P50), gt_goal_most(goal, GT_LATENCY_P99));
}

/* A ratio that stays above 1 exactly when a > b, for metrics that may be zero or negative. */
static double excess(double a, double b)
{
    if (a > 0 && b > 0)
        return a / b;
    return a == b ? 1 : exp2((a - b) / fmax(fabs(a), fabs(b)));
}

double gt_goal_miss(const gt_goal *goal, const gt_metric *limit, double value)
{
    if (isnan(value))
        return INFINITY;
    return gt_goal_is_floor(goal, limit) ? excess(limit->value, value)
                                         : excess(value, limit->value);
}

const gt_metric *gt_goal_nearest_limit(const gt_goal *goal, const char *name, double value)
{
    const gt_metric *nearest = NULL;
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        if (strcmp(limit->name, name) == 0 &&
            (nearest == NULL ||
             gt_goal_miss(goal, limit, value) > gt_goal_miss(goal, nearest, value)))
            nearest = limit;
    }
    return nearest;
}

double gt_goal_worst_miss(const gt_goal *goal, const gt_metrics *metrics)
{
    double worst = 0;
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        worst = fmax(worst, gt_goal_miss(goal, limit, gt_metrics_get(metrics, limit->name)));
    }
    return worst;
}

const gt_metric *gt_goal_broken_limit(const gt_goal *goal, const gt_metrics *metrics)
{
    const gt_metric *broken = NULL;
    double worst = 1;
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        const double miss = gt_goal_miss(goal, limit, gt_metrics_get(metrics, limit->name));
        if (miss > worst) {
            worst = miss;
            broken = limit;
        }
    }
    return broken;
}

double gt_goal_gain(const gt_goal *goal, const gt_metrics *metrics, const gt_metrics *other)
{
    const double ours = gt_metrics_get(metrics, goal->metric);
    const double theirs = gt_metrics_get(other, goal->metric);
    return goal->maximize ? excess(ours, theirs) : excess(theirs, ours);
}
