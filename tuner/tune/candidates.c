/* The settings that have been tried, and their order of merit. */
#include <math.h>
#include <stdlib.h>

#include "decide/constants.h"
#include "decide/figures.h"
#include "tune/tuner.h"

/* Stands for a limit whose metric wasn't measured. */
static const double worst_miss = 1e6;
/* An axis with more values than this is only sampled around a setting. */
enum {
    MOST_NEIGHBOURS = 8
};

gt_candidate *gt_tuner_find(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_series *series = gt_store_find(&tuner->session->store, setting);
    for (size_t i = 0; series != NULL && i < tuner->candidate_count; i++) {
        if (tuner->candidates[i]->series == series)
            return tuner->candidates[i];
    }
    return NULL;
}

/* asinh is the logarithm for values of the anchor's size, but keeps its order through zero. */
static double log_loss_of(const gt_tuner *tuner, const gt_metrics *metrics)
{
    const double value = gt_metrics_get(metrics, tuner->goal->metric);
    if (isnan(value))
        return log(worst_miss);
    const double anchor = gt_metrics_get(tuner->anchor, tuner->goal->metric);
    const double scale = anchor != 0 ? 1e-6 * fabs(anchor) : 1e-6;
    const double rise = asinh(value / scale) - asinh(anchor / scale);
    return tuner->goal->maximize ? -rise : rise;
}

static int compare_merit(const void *left, const void *right)
{
    const gt_candidate *a = *(const gt_candidate *const *)left;
    const gt_candidate *b = *(const gt_candidate *const *)right;
    const double miss = fmax(a->log_miss, 0) - fmax(b->log_miss, 0);
    const double order = miss != 0 ? miss : a->log_loss - b->log_loss;
    return (order > 0) - (order < 0);
}

/* Single requests say less than a whole window, and one window less than a race's rounds. */
static void add_figures(gt_tuner *tuner, gt_candidate *candidate, const gt_trial *trial)
{
    const gt_metrics *metrics = &trial->result.metrics;
    if (tuner->anchor == NULL && gt_metrics_find(metrics, tuner->goal->metric) != NULL)
        tuner->anchor = metrics;
    const gt_measured raced = gt_series_figures(candidate->series, tuner->goal, 1);
    const bool pooled = raced.samples >= GT_CONFIRMING_ROUNDS;
    metrics = pooled ? &raced.result.metrics : metrics;
    gt_candidate now = *candidate;
    const gt_candidate *const pair[] = {&now, candidate};
    now.trial = trial;
    now.log_loss = log_loss_of(tuner, metrics);
    now.log_miss =
        log(fmin(fmax(gt_goal_worst_miss(tuner->goal, metrics), 1 / worst_miss), worst_miss));
    if (pooled || candidate->trial == NULL ||
        (trial->result.rough != candidate->trial->result.rough
             ? !trial->result.rough
             : compare_merit(&pair[0], &pair[1]) < 0))
        *candidate = now;
}

gt_candidate *gt_tuner_note(gt_tuner *tuner, const gt_trial *trial)
{
    const gt_setting *setting = &trial->request.setting;
    gt_candidate *candidate = gt_tuner_find(tuner, setting);
    if (candidate == NULL) {
        candidate = GT_NEW(tuner->arena, gt_candidate, 1);
        candidate->series = gt_store_find(&tuner->session->store, setting);
        candidate->device = gt_session_device(tuner->session, setting);
        candidate->in_space = gt_space_locate(&tuner->sweep->space, setting, &candidate->point);
        *GT_PUSH(tuner->arena, tuner->candidates, tuner->candidate_count) = candidate;
    }
    if (trial->result.status == GT_STATUS_OK)
        add_figures(tuner, candidate, trial);
    return candidate;
}

double gt_candidate_loss(const gt_candidate *candidate)
{
    if (!gt_candidate_is_ok(candidate))
        return NAN;
    const double penalty = candidate->log_miss > 0 ? 0.2 + 2 * candidate->log_miss : 0;
    return exp(candidate->log_loss + penalty);
}

/* A baseline that the user runs today may be kept though the sweep leaves it out. */
bool gt_tuner_is_eligible(const gt_tuner *tuner, const gt_candidate *candidate)
{
    if (!gt_candidate_is_ok(candidate))
        return false;
    return candidate->in_space ||
           (!tuner->sweep->baseline_assumed && !tuner->options->sweep_overridden &&
            candidate->series == tuner->baseline);
}

gt_candidate **gt_tuner_ranking(const gt_tuner *tuner, size_t *count)
{
    gt_candidate **ranking = GT_NEW(tuner->arena, gt_candidate *, tuner->candidate_count);
    *count = 0;
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        if (gt_tuner_is_eligible(tuner, tuner->candidates[i]) && !tuner->candidates[i]->judged)
            ranking[(*count)++] = tuner->candidates[i];
    }
    qsort(ranking, *count, sizeof(gt_candidate *), compare_merit);
    return ranking;
}

const gt_candidate *gt_tuner_best(const gt_tuner *tuner, const gt_device_record *device)
{
    const gt_candidate *best = NULL;
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        const gt_candidate *candidate = tuner->candidates[i];
        if (gt_tuner_is_eligible(tuner, candidate) &&
            (best == NULL || compare_merit(&candidate, &best) < 0) &&
            (device == NULL || candidate->device == device))
            best = candidate;
    }
    return best;
}

const gt_candidate *gt_tuner_least_overloaded(const gt_tuner *tuner, const gt_device_record *device)
{
    const gt_candidate *best = NULL;
    double capacity = 0;
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        const gt_candidate *candidate = tuner->candidates[i];
        const gt_series *series = candidate->series;
        const gt_trial *last =
            series->failure ? series->failure : series->samples[series->count - 1].trial;
        if (last->result.status == GT_STATUS_OVERLOADED &&
            gt_result_full_rate(&last->result) > capacity &&
            (device == NULL || candidate->device == device)) {
            best = candidate;
            capacity = gt_result_full_rate(&last->result);
        }
    }
    return best;
}

gt_values gt_tuner_neighbours(const gt_tuner *tuner, const gt_axis *axis, const gt_setting *setting)
{
    const gt_values *all = &axis->values;
    const gt_value own = *gt_setting_get(setting, axis->name);
    const gt_value today = *gt_setting_get(&tuner->sweep->baseline, axis->name);
    const size_t place = gt_values_find(all, own);
    const bool sampled = all->count > MOST_NEIGHBOURS && own.kind != GT_VALUE_STRING;
    gt_axis chosen = {0};
    for (size_t i = 0; i < all->count; i++) {
        const size_t distance = i > place ? i - place : place - i;
        if (!sampled || distance <= 2 || distance == 4 || i == 0 || i + 1 == all->count ||
            gt_value_equal(all->items[i], today))
            gt_values_add(tuner->arena, &chosen.values, all->items[i]);
    }
    gt_values_add(tuner->arena, &chosen.values, own);
    gt_axis_sort(&chosen);
    return chosen.values;
}

bool gt_tuner_vary(gt_tuner *tuner, const gt_setting *setting, const char *knob, gt_value value,
                   gt_setting *varied)
{
    gt_setting held = {0};
    gt_setting_put(&held, knob, value);
    *varied = *setting;
    gt_setting_put(varied, knob, value);
    /* Naming one mode twice is `same`; it is no reason to change a mode. */
    const bool twice = !tuner->command && gt_value_equal(*gt_setting_get(varied, "transfer"),
                                                         *gt_setting_get(varied, "transfer_out"));
    if (twice && gt_sweep_admits(tuner->sweep, varied, NULL)) {
        const gt_values *outs = &tuner->sweep->space.axes[GT_KNOB_TRANSFER_OUT].values;
        if (gt_values_find(outs, gt_string("same")) < outs->count)
            gt_setting_put(varied, "transfer_out", gt_string("same"));
    }
    return gt_sweep_repair(tuner->sweep, varied, &held, gt_sweep_includes);
}
