#include "advisors/settings.h"

#include <math.h>

#include "advisors/words.h"
#include "model/space.h"

/* Windows that spread more could hide a gain worth having. */
static const double wide_spread = 0.1;
/* A baseline that has stood a whole search is not given up for less. */
static const double least_gain_over_winner = 1.1;

const gt_measured *gt_working_baseline(const gt_advisor *advisor)
{
    const gt_measured *baseline = &advisor->evidence->baseline;
    return baseline->result.status == GT_STATUS_OK ? baseline : NULL;
}

gt_setting gt_with_count(const gt_setting *setting, gt_knob_id knob, int64_t count)
{
    gt_setting changed = *setting;
    if (gt_setting_count(setting, knob) != count)
        gt_setting_put(&changed, gt_knobs[knob].name, gt_integer(count));
    return changed;
}

gt_setting gt_with_word(const gt_setting *setting, gt_knob_id knob, const char *word)
{
    gt_setting changed = *setting;
    gt_setting_put(&changed, gt_knobs[knob].name, gt_string(word));
    return changed;
}

gt_setting gt_with_transfers(const gt_setting *setting, gt_transfer in, gt_transfer out)
{
    if (in == gt_setting_transfer(setting) && out == gt_setting_transfer_out(setting))
        return *setting;
    const gt_setting changed = gt_with_word(setting, GT_KNOB_TRANSFER, gt_transfer_name(in));
    return gt_with_word(&changed, GT_KNOB_TRANSFER_OUT,
                        in == out ? gt_knobs[GT_KNOB_TRANSFER_OUT].words[0]
                                  : gt_transfer_name(out));
}

bool gt_moves_by(const gt_measured *measured, gt_transfer mode)
{
    const gt_traffic *traffic = &measured->result.traffic;
    return (traffic->upload_bytes > 0 && gt_setting_transfer(&measured->setting) == mode) ||
           (traffic->download_bytes > 0 && gt_setting_transfer_out(&measured->setting) == mode);
}

gt_setting gt_with_pinned_for(const gt_setting *setting, gt_transfer mode)
{
    const gt_transfer in = gt_setting_transfer(setting);
    const gt_transfer out = gt_setting_transfer_out(setting);
    return gt_with_transfers(setting, in == mode ? GT_TRANSFER_PINNED : in,
                             out == mode ? GT_TRANSFER_PINNED : out);
}

gt_values gt_known_batches(const gt_advisor *advisor)
{
    const gt_trials *log = &advisor->evidence->trials;
    gt_axis batches = {0};
    for (size_t i = 0; i < log->count; i++) {
        const gt_trial *trial = log->items[i];
        const gt_value *batch = gt_setting_get(&trial->request.setting, "batch");
        if (trial->result.status == GT_STATUS_OK && batch != NULL &&
            batch->kind == GT_VALUE_INTEGER)
            gt_values_add(advisor->arena, &batches.values, *batch);
    }
    gt_axis_sort(&batches);
    return batches.values;
}

const gt_result *gt_ask_glance(gt_advisor *advisor, const gt_setting *setting, double worth)
{
    const gt_trials *log = &advisor->evidence->trials;
    const bool command = advisor->evidence->engine == GT_ENGINE_COMMAND;
    for (size_t i = log->count; i-- > 0;) {
        const gt_trial *trial = log->items[i];
        if (gt_trial_is_window_of(trial, setting) &&
            (gt_status_is_failure(trial->result.status) ||
             (command && trial->result.status == GT_STATUS_OK)))
            return &trial->result;
    }
    const gt_trial *trial = gt_ask_trial(advisor, gt_setting_text(advisor->arena, setting),
                                         &(gt_request){.setting = *setting}, worth);
    return trial != NULL ? &trial->result : NULL;
}

double gt_lead(const gt_advisor *advisor, const gt_result *result, const gt_result *other)
{
    if (result->status != GT_STATUS_OK || other->status != GT_STATUS_OK ||
        result->rough != other->rough)
        return NAN;
    return gt_goal_gain(&advisor->evidence->goal, &result->metrics, &other->metrics);
}

/* The batches from `start` to `end`, in that order, rising or falling. */
static int64_t *ladder(const gt_advisor *advisor, int64_t start, int64_t end, size_t *count)
{
    const gt_values known = gt_known_batches(advisor);
    int64_t *rungs = GT_NEW(advisor->arena, int64_t, known.count + 1);
    rungs[0] = start;
    *count = 1;
    for (size_t i = 0; i < known.count; i++) {
        const int64_t batch = known.items[end > start ? i : known.count - 1 - i].integer;
        if (end > start ? batch > start && batch <= end : batch < start && batch >= end)
            rungs[(*count)++] = batch;
    }
    return rungs;
}

/* Bisects, so the far end, where trials may be dear, is only tried if the order holds till then. */
gt_flip gt_ask_flip(gt_advisor *advisor, const gt_setting *ahead, const gt_setting *behind,
                    int64_t start, int64_t end)
{
    size_t count;
    const int64_t *rungs = ladder(advisor, start, end, &count);
    size_t held = 0;
    size_t flipped = count;
    while (flipped - held > 1) {
        const size_t middle = (held + flipped) / 2;
        const gt_setting one = gt_with_count(ahead, GT_KNOB_BATCH, rungs[middle]);
        const gt_setting other = gt_with_count(behind, GT_KNOB_BATCH, rungs[middle]);
        const gt_result *of_one = gt_ask_glance(advisor, &one, 1);
        const gt_result *of_other = gt_ask_glance(advisor, &other, 1);
        if (of_one == NULL || of_other == NULL)
            return (gt_flip){.pending = true};
        const double lead = gt_lead(advisor, of_other, of_one);
        if (isnan(lead))
            break;
        *(lead > GT_CLEAR_LEAD ? &flipped : &held) = middle;
    }
    if (flipped == count)
        return (gt_flip){.measured = count > 1 && held + 1 == count};
    return (gt_flip){.measured = true,
                     .below = rungs[end > start ? held : flipped],
                     .above = rungs[end > start ? flipped : held]};
}

/* As the report has it: a gain of 2% or less, or one whose 95% interval includes none. */
bool gt_baseline_stands(const gt_evidence *evidence)
{
    const gt_measured *winner = &evidence->winner;
    const gt_measured *baseline = &evidence->baseline;
    const double gain =
        gt_goal_gain(&evidence->goal, &winner->result.metrics, &baseline->result.metrics);
    const double doubt = hypot(gt_samples_margin(&winner->objective) / winner->objective.mean,
                               gt_samples_margin(&baseline->objective) / baseline->objective.mean);
    return gt_setting_equal(&winner->setting, &baseline->setting) || gain <= GT_ALWAYS_A_TIE ||
           (gain <= GT_NEVER_A_TIE && log(gain) <= doubt);
}

static const gt_metric *newly_broken_limit(const gt_advisor *advisor, const gt_comparison *change)
{
    const gt_goal *goal = &advisor->evidence->goal;
    const gt_metrics *after = &change->to.result.metrics;
    return gt_goal_worst_miss(goal, after) > gt_goal_worst_miss(goal, &change->from.result.metrics)
               ? gt_goal_broken_limit(goal, after)
               : NULL;
}

static double spread_of(const gt_comparison *change)
{
    return fmax(gt_samples_spread(&change->from.objective),
                gt_samples_spread(&change->to.objective));
}

/* A run makes many comparisons, and one in twenty would pass a test at 95% by luck alone. */
static bool is_clear(const gt_advisor *advisor, const gt_comparison *change)
{
    return change->differ &&
           fabs(log(change->gain)) > log1p(fmax(advisor->evidence->noise, 2 * spread_of(change)));
}

bool gt_change_pays(const gt_advisor *advisor, const gt_comparison *change)
{
    return gt_comparison_gains(change) && is_clear(advisor, change) &&
           newly_broken_limit(advisor, change) == NULL &&
           (change->gain >= least_gain_over_winner || !gt_baseline_stands(advisor->evidence));
}

/* Nothing is pressing about a setting that has won, or that nobody is known to run. */
gt_finding *gt_find_change(gt_advisor *advisor, const gt_comparison *change, const char *summary)
{
    gt_severity severity = gt_severity_of_gain(change->gain);
    if (severity == GT_SEVERITY_HIGH &&
        (advisor->evidence->baseline_assumed || gt_baseline_stands(advisor->evidence)))
        severity = GT_SEVERITY_MEDIUM;
    gt_finding *finding = gt_find(advisor, severity, "%s", summary);
    gt_finding_prove(finding, change);
    return finding;
}

void gt_find_no_change(gt_advisor *advisor, const gt_comparison *change, const char *what)
{
    const gt_metric *limit = newly_broken_limit(advisor, change);
    if (isnan(change->gain))
        gt_find_unmeasured(advisor, "%s", change->not_tried);
    else if (limit != NULL)
        gt_find_fine(advisor, "%s would break the limit on %s.", what, limit->name);
    else if (!is_clear(advisor, change) &&
             (change->gain > least_gain_over_winner || spread_of(change) > wide_spread))
        gt_find_unmeasured(advisor, "The timings scatter too much to tell.");
    else
        gt_find_fine(advisor, "%s would be %s.", what,
                     gt_say_versus(advisor, is_clear(advisor, change) ? change->gain : 1));
}

void gt_find_no_result(gt_advisor *advisor, const gt_result *result, const char *what)
{
    if (gt_status_is_failure(result->status))
        gt_find_unmeasured(advisor, "%s %s.", what, gt_status_phrase(result->status, false));
    else
        gt_find_unmeasured(advisor, GT_NO_TIME_LEFT);
}
