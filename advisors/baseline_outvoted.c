/* Variants that were called wrong agree with each other, so the baseline may be the wrong one. */
#include "advisors/advisor.h"
#include "base/text.h"

/* A pipeline's built-in knobs don't change what its kernels compute. A command's may. */
static bool can_change_results(const gt_evidence *evidence, const char *name)
{
    const gt_knob *knob = gt_knob_find(name);
    return knob == NULL || (evidence->engine == GT_ENGINE_COMMAND && !knob->commands_only &&
                            knob != &gt_knobs[GT_KNOB_AFFINITY]);
}

/* Its value of the knob, if it is like the baseline in all else that counts; or NULL. */
static const gt_value *value_alone(const gt_evidence *evidence, const gt_trial *trial,
                                   const char *knob)
{
    const gt_setting changes =
        gt_setting_changes(&trial->request.setting, &evidence->verdict.baseline.setting);
    for (size_t i = 0; i < changes.count; i++) {
        const char *name = changes.choices[i].name;
        if (!gt_text_equal(name, knob) && can_change_results(evidence, name))
            return NULL;
    }
    return gt_setting_get(&trial->request.setting, knob);
}

/* The values with which the outputs were wrong in that way; for 0, right. */
static gt_values voters(const gt_advisor *advisor, const char *knob, uint64_t wrong_like)
{
    const gt_trials *trials = &advisor->evidence->trials;
    gt_values values = {0};
    for (size_t i = 0; i < trials->count; i++) {
        const gt_trial *trial = trials->items[i];
        const bool votes = wrong_like != 0
                               ? trial->result.wrong_like == wrong_like
                               : gt_trial_is_sample(trial) && trial->result.status == GT_STATUS_OK;
        const gt_value *value = votes ? value_alone(advisor->evidence, trial, knob) : NULL;
        if (value != NULL)
            gt_values_add(advisor->arena, &values, *value);
    }
    return values;
}

static const char *listed(gt_arena *arena, const char *knob, gt_values values)
{
    gt_text text = {.arena = arena};
    gt_text_format(&text, "%s=", knob);
    for (size_t i = 0; i < values.count; i++)
        gt_text_add_listed(&text, gt_value_text(arena, values.items[i]), i, values.count, "and");
    return gt_text_string(&text);
}

static bool find_majority(gt_advisor *advisor, const char *knob, uint64_t wrong_like)
{
    gt_arena *arena = advisor->arena;
    const gt_values against = voters(advisor, knob, wrong_like);
    const gt_values with = against.count > 1 ? voters(advisor, knob, 0) : against;
    if (against.count <= with.count || with.count == 0)
        return false;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_HIGH, "The baseline may be the wrong one.");
    finding->evidence = gt_arena_format(
        arena, "%s agree with each other, and differ from %s, which gave the reference.",
        listed(arena, knob, against), listed(arena, knob, with));
    finding->action = gt_arena_format(
        arena, "Find out which is right. If they are, give one of them as `baseline: {%s: %s}`.",
        knob, gt_value_text(arena, against.items[0]));
    return true;
}

void gt_rule_baseline_outvoted(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_setting *baseline = &evidence->verdict.baseline.setting;
    gt_values judged = {0};
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const uint64_t wrong_like = evidence->trials.items[i]->result.wrong_like;
        const gt_value name = gt_integer((int64_t)wrong_like);
        if (wrong_like == 0 || gt_values_find(&judged, name) < judged.count)
            continue;
        gt_values_add(advisor->arena, &judged, name);
        for (size_t k = 0; k < baseline->count; k++) {
            const char *knob = baseline->choices[k].name;
            if (can_change_results(evidence, knob) && find_majority(advisor, knob, wrong_like))
                return;
        }
    }
}
