#include "advisors/settings.h"

#include <math.h>

#include "advisors/words.h"
#include "decide/constants.h"
#include "model/space.h"

const gt_measured *gt_working_baseline(const gt_advisor *advisor)
{
    const gt_measured *baseline = &advisor->evidence->verdict.baseline;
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
        const gt_change *lead = gt_ask_glance(advisor, &one, &other, 1);
        if (lead == NULL)
            return (gt_flip){.pending = true};
        if (isnan(lead->gain.ratio))
            break;
        *(lead->gain.order == GT_ORDER_BETTER ? &flipped : &held) = middle;
    }
    if (flipped == count)
        return (gt_flip){.measured = count > 1 && held + 1 == count};
    return (gt_flip){.measured = true,
                     .below = rungs[end > start ? held : flipped],
                     .above = rungs[end > start ? flipped : held]};
}

bool gt_baseline_stands(const gt_evidence *evidence)
{
    return evidence->verdict.gain.order != GT_ORDER_BETTER;
}

static const gt_metric *newly_broken_limit(const gt_advisor *advisor, const gt_change *change)
{
    const gt_goal *goal = &advisor->evidence->goal;
    const gt_metrics *after = &change->to.result.metrics;
    return gt_goal_worst_miss(goal, after) > gt_goal_worst_miss(goal, &change->from.result.metrics)
               ? gt_goal_broken_limit(goal, after)
               : NULL;
}

bool gt_change_pays(const gt_advisor *advisor, const gt_change *change)
{
    return gt_change_gains(change) && newly_broken_limit(advisor, change) == NULL;
}

/* Nothing is pressing about a setting that has won, or that nobody is known to run. */
gt_finding *gt_find_change(gt_advisor *advisor, const gt_change *change, const char *summary)
{
    gt_severity severity = gt_severity_of_gain(change->gain.ratio);
    if (severity == GT_SEVERITY_HIGH &&
        (advisor->evidence->baseline_assumed || gt_baseline_stands(advisor->evidence)))
        severity = GT_SEVERITY_MEDIUM;
    gt_finding *finding = gt_find(advisor, severity, "%s", summary);
    gt_finding_prove(finding, change);
    return finding;
}

void gt_find_no_change(gt_advisor *advisor, const gt_change *change, const char *what)
{
    const gt_metric *limit = newly_broken_limit(advisor, change);
    if (isnan(change->gain.ratio))
        gt_find_unmeasured(advisor, "%s", change->not_tried);
    else if (limit != NULL)
        gt_find_fine(advisor, "%s would break the limit on %s.", what, limit->name);
    else if (change->gain.order == GT_ORDER_UNDECIDED &&
             change->gain.ratio * exp(change->gain.margin) >= GT_WORTH_ADVISING)
        gt_find_unmeasured(advisor, "The timings scatter too much to tell.");
    else
        gt_find_fine(advisor, "%s would be %s.", what, gt_say_change(advisor, change));
}

void gt_find_no_result(gt_advisor *advisor, const gt_result *result, const char *what)
{
    if (gt_status_is_failure(result->status))
        gt_find_unmeasured(advisor, "%s %s.", what, gt_status_phrase(result->status, false));
    else
        gt_find_unmeasured(advisor, GT_NO_TIME_LEFT);
}
