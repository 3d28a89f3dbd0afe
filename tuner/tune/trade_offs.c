/* The few settings that show what another goal or limit would get. They decide nothing. */
#include <math.h>

#include "base/text.h"
#include "decide/figures.h"
#include "tune/tuner.h"

/* A setting is shown only for a gain that a single timing is likely to have right. */
static const double notable = 1.25;

typedef struct seen {
    const gt_tuner *tuner;
    gt_measured *items;
    size_t count;
} seen;

/* NaN where it has none. */
static double cost_of(const seen *all, const gt_measured *measured, const char *metric)
{
    const double value = gt_metrics_get(&measured->result.metrics, metric);
    if (!(value > 0))
        return NAN;
    return gt_goal_prefers_more(all->tuner->goal, metric) ? 1 / value : value;
}

/* Adds the best on the goal's metric of those that cost no more than that. */
static void add_best_within(const seen *all, const char *metric, double most)
{
    const gt_goal *goal = all->tuner->goal;
    gt_trade_offs *shown = &all->tuner->evidence->trade_offs;
    const gt_measured *best = NULL;
    for (const gt_measured *next = all->items; next < all->items + all->count; next++) {
        if (cost_of(all, next, metric) <= most &&
            (best == NULL || gt_goal_gain(goal, &next->result.metrics, &best->result.metrics) > 1))
            best = next;
    }
    for (size_t i = 0; best != NULL && i < shown->count; i++) {
        if (gt_setting_equal(&shown->settings[i].setting, &best->setting))
            return;
    }
    if (best != NULL)
        *GT_PUSH(all->tuner->arena, shown->settings, shown->count) = *best;
}

/* The first step away from the winner, and the far end. */
static void add_for(const seen *all, const gt_measured *winner, const char *metric)
{
    const double most = cost_of(all, winner, metric) / notable;
    double least = INFINITY;
    for (size_t i = 0; i < all->count; i++)
        least = fmin(least, cost_of(all, &all->items[i], metric));
    if (!(least <= most))
        return;
    add_best_within(all, metric, most);
    add_best_within(all, metric, fmin(notable * least, most));
}

/* The one that the goal names, or else the median, which short timings give best. */
static const char *latency_of(const gt_goal *goal)
{
    const bool tail = gt_text_equal(goal->metric, GT_LATENCY_P99) ||
                      gt_metrics_find(&goal->limits, GT_LATENCY_P99) != NULL;
    return tail ? GT_LATENCY_P99 : GT_LATENCY_P50;
}

static void name_metrics(const gt_tuner *tuner, gt_trade_offs *shown)
{
    const gt_load *load = &tuner->evidence->load;
    const char *const names[] = {tuner->goal->metric, load->rate > 0 ? GT_CAPACITY : GT_THROUGHPUT,
                                 latency_of(tuner->goal), GT_DEVICE_MEMORY, GT_ENERGY_PER_ITEM};
    for (size_t i = 0; i < GT_COUNT(names); i++) {
        if (gt_metrics_find(&tuner->evidence->verdict.winner.result.metrics, names[i]) != NULL)
            gt_values_add(tuner->arena, &shown->metrics, gt_string(names[i]));
    }
}

/* Where the winner is the best on the goal's metric, one that seems better was only lucky. */
static bool is_worth_showing(const gt_tuner *tuner, const gt_measured *winner,
                             const gt_measured *other)
{
    return other->result.status == GT_STATUS_OK && !other->result.rough &&
           !gt_setting_equal(&other->setting, &winner->setting) &&
           gt_metrics_find(&other->result.metrics, tuner->goal->metric) != NULL &&
           (gt_goal_broken_limit(tuner->goal, &other->result.metrics) != NULL ||
            gt_goal_gain(tuner->goal, &other->result.metrics, &winner->result.metrics) < notable);
}

/* A rate that is shown to keep the limits is lower than those that trials find for themselves. */
static gt_measured winner_as_the_others(const gt_tuner *tuner)
{
    const gt_measured *winner = &tuner->evidence->verdict.winner;
    const gt_series *series = gt_store_find(&tuner->session->store, &winner->setting);
    return gt_load_seeks_rate(&tuner->evidence->load) && series != NULL
               ? gt_series_figures(series, tuner->goal, 1)
               : *winner;
}

void gt_tuner_find_trade_offs(const gt_tuner *tuner)
{
    gt_trade_offs *shown = &tuner->evidence->trade_offs;
    const gt_measured winner = winner_as_the_others(tuner);
    gt_arena scratch = {0};
    seen all = {tuner, GT_NEW(&scratch, gt_measured, tuner->candidate_count), 0};
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        all.items[all.count] = gt_series_figures(tuner->candidates[i]->series, tuner->goal, 1);
        all.count += is_worth_showing(tuner, &winner, &all.items[all.count]);
    }
    name_metrics(tuner, shown);
    *GT_PUSH(tuner->arena, shown->settings, shown->count) = winner;
    for (size_t i = 0; i < shown->metrics.count; i++)
        add_for(&all, &winner, shown->metrics.items[i].string);
    shown->count = shown->count > 1 ? shown->count : 0;
    gt_arena_release(&scratch);
}
