#include "decide/samples.h"

#include <math.h>

gt_series *gt_store_find(const gt_store *store, const gt_setting *setting)
{
    const uint64_t hash = gt_setting_hash(setting);
    for (size_t i = 0; i < store->count; i++) {
        if (store->series[i]->hash == hash && gt_setting_equal(store->series[i]->setting, setting))
            return store->series[i];
    }
    return NULL;
}

gt_series *gt_store_series(gt_store *store, const gt_setting *setting)
{
    gt_series *series = gt_store_find(store, setting);
    if (series == NULL) {
        series = *GT_PUSH(store->arena, store->series, store->count) =
            GT_NEW(store->arena, gt_series, 1);
        *series = (gt_series){
            .setting = setting, .hash = gt_setting_hash(setting), .index = store->count - 1};
    }
    return series;
}

bool gt_sample_counts(const gt_sample *sample, uint32_t from_round)
{
    return sample->round >= from_round && !sample->warm_up && !isnan(sample->figure);
}

/* Any other failure would only come again, or take too long to wait for twice. */
static bool may_be_chance(gt_status status)
{
    return status == GT_STATUS_CRASHED || status == GT_STATUS_FAILED ||
           status == GT_STATUS_OVERLOADED;
}

static void note_step(gt_store *store, const gt_series *series, const gt_sample *sample)
{
    size_t last = series->count;
    while (last > 0 && !gt_sample_counts(&series->samples[last - 1], 1))
        last--;
    if (last == 0 || !gt_sample_counts(sample, 1))
        return;
    const double step = fabs(log(sample->figure / series->samples[last - 1].figure));
    if (isfinite(step))
        *GT_PUSH(store->arena, store->steps, store->step_count) = step;
}

void gt_store_add(gt_store *store, gt_series *series, gt_sample sample,
                  const gt_histogram *latencies)
{
    const gt_status status = sample.trial->result.status;
    for (size_t i = 0; latencies != NULL && latencies->total > 0 && i < GT_HISTOGRAM_BUCKETS; i++) {
        if (latencies->counts[i] > 0)
            *GT_PUSH(store->arena, sample.latencies, sample.latency_count) =
                (gt_tally){gt_histogram_bucket_ns(i), latencies->counts[i]};
    }
    sample.figure = status == GT_STATUS_OK && !sample.trial->result.rough
                        ? gt_metrics_get(&sample.trial->result.metrics, store->goal->metric)
                        : NAN;
    note_step(store, series, &sample);
    *GT_PUSH(store->arena, series->samples, series->count) = sample;
    series->warm = series->warm || status == GT_STATUS_OK;
    series->successes += status == GT_STATUS_OK;
    series->failures += gt_status_is_failure(status);
    if (gt_status_is_failure(status) && series->failure == NULL &&
        (series->failures > 1 + (series->in_use ? series->successes : 0) || !may_be_chance(status)))
        series->failure = sample.trial;
}

gt_samples gt_series_since(gt_arena *arena, const gt_series *series, uint32_t from_round)
{
    gt_samples found = {GT_NEW(arena, const gt_sample *, series->count), 0};
    for (size_t i = 0; i < series->count; i++) {
        if (gt_sample_counts(&series->samples[i], from_round))
            found.items[found.count++] = &series->samples[i];
    }
    return found;
}

bool gt_series_wants_repeat(const gt_series *series)
{
    if (series->count == 0 || series->failure != NULL)
        return false;
    const gt_sample *last = &series->samples[series->count - 1];
    return last->warm_up || may_be_chance(last->trial->result.status);
}
