/* One of the workload's own parameters gains. */
#include "advisors/settings.h"
#include "advisors/words.h"
#include "base/text.h"
#include "decide/constants.h"

/* The winner against itself with the parameter put back. NULL if the sweep lacks that value. */
static const gt_variation *put_back(const gt_verdict *verdict, const char *name)
{
    const gt_value today = *gt_setting_get(&verdict->baseline.setting, name);
    for (size_t i = 0; i < verdict->effect_count; i++) {
        const gt_effect *effect = &verdict->effects[i];
        for (size_t k = 0; gt_text_equal(effect->knob, name) && k < effect->count; k++) {
            if (gt_value_equal(effect->variations[k].value, today))
                return &effect->variations[k];
        }
    }
    return NULL;
}

/* Where it gains only beside the winner's other changes, the gain is stated there. */
static void credit(gt_advisor *advisor, const gt_choice *choice)
{
    const gt_verdict *verdict = &advisor->evidence->verdict;
    const gt_variation *back = put_back(verdict, choice->name);
    const double gain = back != NULL ? 1 / back->gain.ratio : verdict->gain.ratio;
    if (gain < GT_WORTH_ADVISING)
        return;
    gt_setting alone = verdict->baseline.setting;
    const gt_value today = *gt_setting_get(&alone, choice->name);
    gt_setting_put(&alone, choice->name, choice->value);
    const gt_change *change = gt_ask_change(advisor, &verdict->baseline.setting, &alone, gain);
    if (change == NULL)
        return;
    gt_change beside = {
        .from = {verdict->winner.setting}, .to = verdict->winner, .gain.ratio = gain};
    if (!gt_change_pays(advisor, change)) {
        if (back == NULL || back->gain.order != GT_ORDER_WORSE)
            return;
        beside.from.result.metrics = back->metrics;
        gt_setting_put(&beside.from.setting, choice->name, today);
        gt_setting_put_all(&beside.from.setting, &back->also);
        change = &beside;
    }
    const char *value = gt_value_text(advisor->arena, choice->value);
    gt_finding *finding = gt_find_change(
        advisor, change,
        gt_arena_format(advisor->arena, "The parameter %s has a better value.", choice->name));
    finding->evidence = gt_arena_format(
        advisor->arena, "With %s=%s the %s gives %s, and with %s=%s, %s.", choice->name,
        gt_value_text(advisor->arena, today), change == &beside ? "winner" : "baseline",
        gt_say_figure(advisor, &change->from.result), choice->name, value,
        gt_say_figure(advisor, &change->to.result));
    finding->action = gt_arena_format(advisor->arena, "Set %s to %s.", choice->name, value);
}

void gt_rule_parameter(gt_advisor *advisor)
{
    const gt_verdict *verdict = &advisor->evidence->verdict;
    const gt_setting changes =
        gt_setting_changes(&verdict->winner.setting, &verdict->baseline.setting);
    const gt_values *fixes = &advisor->evidence->fixes;
    const gt_setting parameters = gt_setting_parameters(&changes);
    for (size_t i = 0; gt_working_baseline(advisor) != NULL && i < parameters.count; i++) {
        if (gt_values_find(fixes, gt_string(parameters.choices[i].name)) == fixes->count)
            credit(advisor, &parameters.choices[i]);
    }
}
