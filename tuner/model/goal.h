/* What is measured, and what the user wants of it. */
#ifndef GT_MODEL_GOAL_H
#define GT_MODEL_GOAL_H

#include "base/units.h"

/* The metrics of a pipeline. A command may report these and any others. */
#define GT_THROUGHPUT "throughput"
#define GT_LATENCY_P50 "latency_p50"
#define GT_LATENCY_P99 "latency_p99"
#define GT_HOST_CORES "host_cores"
#define GT_DEVICE_MEMORY "device_memory"
#define GT_ENERGY_PER_ITEM "energy_per_item" /* in joules */
/* Under a load: the items a second with every request full, and the 99th percentile of how late a
 * thread that polls sees an arrival. No goal can name these. */
#define GT_CAPACITY "capacity"
#define GT_ARRIVAL_LAG "arrival_lag"

/* The built-in ones and a command's own together. */
enum {
    GT_MAX_METRICS = 25
};

typedef enum gt_bound {
    GT_BOUND_USUAL, /* see gt_goal_is_floor */
    GT_BOUND_LEAST,
    GT_BOUND_MOST,
} gt_bound;

typedef struct gt_metric {
    const char *name;
    gt_unit unit;
    double value;
    gt_bound bound; /* of a limit */
} gt_metric;

/* Start with {0}. A metric that wasn't measured is absent, never zero. */
typedef struct gt_metrics {
    size_t count;
    gt_metric items[GT_MAX_METRICS];
} gt_metrics;

/* Their names and units, in the order that profiles list them. */
extern const gt_metrics gt_builtin_metrics;

const gt_metric *gt_metrics_find(const gt_metrics *metrics, const char *name);

/* NaN if it is absent. */
double gt_metrics_get(const gt_metrics *metrics, const char *name);

/* Replaces or appends; a value that isn't finite is left out. */
void gt_metrics_put(gt_metrics *metrics, const char *name, gt_unit unit, double value);

typedef struct gt_goal {
    const char *metric;
    gt_unit unit;
    bool maximize;
    gt_metrics limits; /* a metric that has a least and a greatest value is there twice */
} gt_goal;

/* Unless a limit says otherwise, throughput and the maximized metric must reach theirs, and others
 * must stay under theirs. */
bool gt_goal_is_floor(const gt_goal *goal, const gt_metric *limit);

/* For pictures: the same, and capacity too unless it is the goal's. */
bool gt_goal_prefers_more(const gt_goal *goal, const char *name);

/* What the limits allow of a metric; NaN if they don't say. */
double gt_goal_least(const gt_goal *goal, const char *name);
double gt_goal_most(const gt_goal *goal, const char *name);

/* The lowest limit on a latency; NaN if there is none. */
double gt_goal_latency_limit_ns(const gt_goal *goal);

/* The factor by which `value` misses the limit: 1 or less meets it, and NaN misses infinitely. */
double gt_goal_miss(const gt_goal *goal, const gt_metric *limit, double value);

/* Of the limits on that metric, the one that `value` is nearest to missing or misses most; or NULL.
 */
const gt_metric *gt_goal_nearest_limit(const gt_goal *goal, const char *name, double value);

/* The largest such factor; 0 without limits. */
double gt_goal_worst_miss(const gt_goal *goal, const gt_metrics *metrics);

/* The limit that is missed by most, or NULL if all are met. */
const gt_metric *gt_goal_broken_limit(const gt_goal *goal, const gt_metrics *metrics);

/* How many times better `metrics` is than `other` on the goal's metric; NaN if either lacks it. */
double gt_goal_gain(const gt_goal *goal, const gt_metrics *metrics, const gt_metrics *other);

#endif
