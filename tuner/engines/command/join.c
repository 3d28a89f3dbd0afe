#include "engines/command/join.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

/* Processes that start together and do the same still end this far apart on a busy machine. */
static const double scheduling_ns = 100 * GT_MS;

typedef struct span {
    double start_ns;
    double end_ns;
    double rate;
} span;

static int compare_starts(const void *left, const void *right)
{
    const span *a = left;
    const span *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* All their work over the time in which any worked, as a share of the sum of their rates. Copies
 * that overlapped may have started up to `late_ns` apart by chance, but no more is forgiven than
 * they did overlap, so taking turns gains nothing. */
static double share_of_sum(span *spans, size_t count, double late_ns)
{
    double work = 0;
    double lengths_ns = 0;
    double rates = 0;
    double busy_ns = 0;
    double reached_ns = 0;
    qsort(spans, count, sizeof *spans, compare_starts);
    for (const span *one = spans; one < spans + count; one++) {
        work += one->rate * (one->end_ns - one->start_ns);
        rates += one->rate;
        lengths_ns += one->end_ns - one->start_ns;
        busy_ns += fmax(one->end_ns - fmax(one->start_ns, reached_ns), 0);
        reached_ns = fmax(reached_ns, one->end_ns);
    }
    busy_ns -= fmin(late_ns, (lengths_ns - busy_ns) / (double)count);
    return work > 0 && work < busy_ns * rates ? work / busy_ns / rates : 1;
}

static double rate_of(const gt_copy_figures *copy)
{
    const double rate = gt_metrics_get(&copy->metrics, GT_THROUGHPUT);
    return isnan(rate) ? 1 : rate / GT_SECOND;
}

/* Each copy worked for `length_ns`, or else until it had done `items` or its own. */
static double share_if(const gt_copy_figures *copies, size_t count, double length_ns, double items,
                       double late_ns)
{
    gt_arena arena = {0};
    span *spans = GT_NEW(&arena, span, count);
    for (size_t i = 0; i < count; i++) {
        const double end_ns = (double)copies[i].printed_ns;
        const double rate = rate_of(&copies[i]);
        const double own_ns = (isnan(items) ? copies[i].items : items) / rate;
        spans[i] = (span){fmax(end_ns - (isnan(length_ns) ? own_ns : length_ns), 0), end_ns, rate};
    }
    const double share = share_of_sum(spans, count, late_ns);
    gt_arena_release(&arena);
    return share;
}

/* A copy's rate is of a time that ends at its last output. Its items give that time's length.
 * Without them, or with more than it had time for, it is at most what the first copy to end leaves
 * possible, whether each copy works for the same time or on the same amount. */
static double overlap_share(const gt_copy_figures *copies, size_t count, bool timed_outside)
{
    double first_ns = INFINITY;
    double last_ns = 0;
    double least_items = INFINITY;
    bool lengths_known = gt_metrics_find(&copies->metrics, GT_THROUGHPUT) != NULL;
    for (const gt_copy_figures *copy = copies; copy < copies + count; copy++) {
        first_ns = fmin(first_ns, (double)copy->printed_ns);
        last_ns = fmax(last_ns, (double)copy->printed_ns);
        const double most_items = rate_of(copy) * (double)copy->printed_ns;
        least_items = fmin(least_items, most_items);
        lengths_known = lengths_known && copy->items <= most_items;
    }
    if (count > 1 && (timed_outside || lengths_known))
        return share_if(copies, count, NAN, NAN, timed_outside ? 0 : scheduling_ns);
    if (last_ns - first_ns < scheduling_ns)
        return 1;
    return fmax(share_if(copies, count, first_ns, NAN, 0),
                share_if(copies, count, NAN, least_items, 0));
}

static bool is_rate(const gt_goal *goal, const gt_metric *metric)
{
    return strcmp(metric->name, GT_THROUGHPUT) == 0 ||
           (goal->maximize && strcmp(metric->name, goal->metric) == 0);
}

/* The highest, unless a limit makes the lowest the worst. */
static double worst_of(const gt_goal *goal, const char *name, double lowest, double highest)
{
    const double least = gt_goal_least(goal, name);
    return lowest < least || (!isnan(least) && isnan(gt_goal_most(goal, name))) ? lowest : highest;
}

/* Rates and what is used up add over copies. */
gt_metrics gt_join_figures(const gt_goal *goal, const gt_copy_figures *copies, size_t count,
                           bool timed_outside)
{
    const double share = overlap_share(copies, count, timed_outside);
    gt_metrics joined = copies->metrics;
    for (gt_metric *metric = joined.items; metric < joined.items + joined.count; metric++) {
        double sum = 0;
        double lowest = metric->value;
        double highest = metric->value;
        for (size_t i = 0; i < count; i++) {
            const double value = gt_metrics_get(&copies[i].metrics, metric->name);
            sum += value;
            lowest = fmin(lowest, value);
            highest = fmax(highest, value);
        }
        if (is_rate(goal, metric))
            metric->value = sum * share;
        else if (metric->unit == GT_UNIT_BYTES || strcmp(metric->name, GT_HOST_CORES) == 0)
            metric->value = sum;
        else
            metric->value = worst_of(goal, metric->name, lowest, highest);
    }
    return joined;
}
