#include "decide/figures.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "decide/constants.h"

double gt_metric_quantile(const char *name)
{
    const char *mark = strrchr(name, 'p');
    if (mark == NULL || (mark > name && isalpha((unsigned char)mark[-1])))
        return NAN;
    const size_t digits = strspn(mark + 1, "0123456789");
    const double fraction = strtod(mark + 1, NULL) / pow(10, (double)digits);
    return digits >= 2 && mark[1 + digits] == '\0' ? (fraction == 0.1 && digits > 2 ? 1 : fraction)
                                                   : NAN;
}

const gt_tally *gt_sample_tallies(const gt_sample *sample, const char *metric, gt_tally *own,
                                  size_t *count)
{
    *own = (gt_tally){gt_metrics_get(&sample->trial->result.metrics, metric), 1};
    const bool kept = sample->latency_count > 0 && !isnan(gt_metric_quantile(metric));
    const bool absent = isnan(own->value);
    *count = kept ? sample->latency_count : absent ? 0 : 1;
    return kept ? sample->latencies : own;
}

static int by_value(const void *left, const void *right)
{
    const double a = ((const gt_tally *)left)->value;
    const double b = ((const gt_tally *)right)->value;
    return (a > b) - (a < b);
}

static double quantile_of(gt_samples samples, const char *metric, double fraction)
{
    gt_arena arena = {0};
    struct {
        gt_tally *items;
        size_t count;
    } all = {0};
    double total = 0;
    for (size_t i = 0; i < samples.count; i++) {
        gt_tally own;
        size_t count = 0;
        const gt_tally *tallies = gt_sample_tallies(samples.items[i], metric, &own, &count);
        for (size_t k = 0; k < count; k++) {
            *GT_PUSH(&arena, all.items, all.count) = tallies[k];
            total += tallies[k].count;
        }
    }
    double value = NAN;
    if (all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, by_value);
    double seen = 0;
    for (size_t i = 0; i < all.count && (i == 0 || seen < fraction * total); i++) {
        seen += all.items[i].count;
        value = all.items[i].value;
    }
    gt_arena_release(&arena);
    return value;
}

gt_pooled gt_samples_pool(gt_samples samples, const gt_goal *goal, const char *metric)
{
    gt_moments values = {0};
    gt_moments costs = {0};
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < samples.count; i++) {
        const double value = gt_metrics_get(&samples.items[i]->trial->result.metrics, metric);
        if (isnan(value))
            continue;
        gt_moments_add(&values, value);
        gt_moments_add(&costs, 1 / value);
        least = fmin(least, value);
        most = fmax(most, value);
    }
    const bool rate = least > 0 && gt_goal_is_floor(goal, &(gt_metric){.name = metric});
    const gt_moments *used = rate ? &costs : &values;
    const double mean = fmin(fmax(rate ? 1 / costs.mean : values.mean, least), most);
    const double fraction = gt_metric_quantile(metric);
    return (gt_pooled){.value = values.count == 0 ? NAN
                                : isnan(fraction) ? mean
                                                  : quantile_of(samples, metric, fraction),
                       .error = gt_moments_error(used) / (least > 0 ? used->mean : 1),
                       .logarithmic = least > 0,
                       .count = values.count};
}

/* The last trial that worked, or else the last of all. */
static const gt_result *last_word(const gt_series *series)
{
    static const gt_result none = {.status = GT_STATUS_NOT_MEASURED};
    for (size_t i = series->count; i-- > 0;) {
        if (series->samples[i].trial->result.status == GT_STATUS_OK)
            return &series->samples[i].trial->result;
    }
    return series->count > 0 ? &series->samples[series->count - 1].trial->result : &none;
}

/* No race stops for where one setting's throughput lies, so its interval is Student's. */
static void pool_metrics(gt_measured *measured, gt_samples samples, const gt_goal *goal)
{
    gt_result *result = &measured->result;
    *result = samples.items[samples.count - 1]->trial->result;
    for (size_t i = 0; i + 1 < samples.count; i++)
        result->requests += samples.items[i]->trial->result.requests;
    for (size_t i = 0; i < result->metrics.count; i++)
        result->metrics.items[i].value =
            gt_samples_pool(samples, goal, result->metrics.items[i].name).value;
    const gt_pooled rate = gt_samples_pool(samples, goal, GT_THROUGHPUT);
    if (rate.count > 1 && rate.logarithmic)
        measured->throughput_margin = fmax(gt_student_t(rate.count - 1) * rate.error, log(GT_TIE));
}

gt_measured gt_series_figures(const gt_series *series, const gt_goal *goal, uint32_t from_round)
{
    gt_arena arena = {0};
    gt_samples samples = gt_series_since(&arena, series, from_round);
    gt_measured measured = {*series->setting, *last_word(series), samples.count, INFINITY, NULL};
    for (uint32_t earlier = 2; samples.count == 0 && earlier-- > 0;)
        samples = gt_series_since(&arena, series, earlier);
    if (series->failure != NULL)
        measured.result = series->failure->result;
    else if (samples.count > 0)
        pool_metrics(&measured, samples, goal);
    gt_arena_release(&arena);
    return measured;
}
