/* What the explanation's figures say of the winner's standing. */
#include <math.h>

#include "tune/tuner.h"

/* A value that reaches this share of the winner shows that the gains have levelled off. */
static const double level = 0.9;
/* What is left of one window's noise when three are held against the winner's six or so. */
static const double of_three = 0.7;

static const gt_candidate *candidate_of(const gt_tuner *tuner, const gt_effect *effect,
                                        const gt_variation *variation)
{
    gt_setting setting = tuner->evidence->winner.setting;
    gt_setting_put(&setting, effect->knob, variation->value);
    gt_setting_put_all(&setting, &variation->also);
    return gt_tuner_find(tuner, &setting);
}

/* A value that has been in a final has better figures from there than its few short windows. */
static void take_finals_into_effects(const gt_tuner *tuner)
{
    const gt_evidence *evidence = tuner->evidence;
    for (const gt_effect *effect = evidence->effects;
         effect < evidence->effects + evidence->effect_count; effect++) {
        for (gt_variation *other = effect->variations; other < effect->variations + effect->count;
             other++) {
            const gt_candidate *candidate = candidate_of(tuner, effect, other);
            if (!gt_candidate_is_ok(candidate) || candidate->final == NULL ||
                !gt_pooled_is_ok(candidate->final) || !(other->relative > 1) ||
                gt_tuner_failed_audition(tuner, candidate))
                continue;
            other->metrics = candidate->final->measured.result.metrics;
            other->relative =
                gt_goal_gain(tuner->goal, &other->metrics, &evidence->winner.result.metrics);
            const gt_metric *broken = gt_goal_broken_limit(tuner->goal, &other->metrics);
            other->broken_limit = broken != NULL ? broken->name : NULL;
        }
    }
}

bool gt_tuner_is_challenge(const gt_tuner *tuner, double relative)
{
    const gt_evidence *evidence = tuner->evidence;
    const double by_luck = fmax(fmin(evidence->noise, 0.08), of_three * evidence->effect_noise);
    return relative > fmin(1 + by_luck, GT_NEVER_A_TIE);
}

gt_finalists gt_tuner_challengers(const gt_tuner *tuner)
{
    const gt_evidence *evidence = tuner->evidence;
    gt_finalists finalists = {0};
    gt_finalists_add(&finalists, &evidence->winner.setting);
    for (const gt_effect *effect = evidence->effects;
         effect < evidence->effects + evidence->effect_count; effect++) {
        const gt_variation *best = NULL;
        for (const gt_variation *other = effect->variations;
             other < effect->variations + effect->count; other++) {
            if (other->broken_limit == NULL &&
                (tuner->command || gt_tuner_has_headroom(tuner, &other->metrics)) &&
                gt_tuner_is_challenge(tuner, other->relative) &&
                (best == NULL || other->relative > best->relative))
                best = other;
        }
        const gt_candidate *candidate = best != NULL ? candidate_of(tuner, effect, best) : NULL;
        if (candidate != NULL && gt_tuner_is_eligible(tuner, candidate))
            gt_finalists_add(&finalists, gt_candidate_setting(candidate));
    }
    return finalists;
}

/* Whether the count's next value is not measured, though it was still gaining at the winner. With
 * no lower value to tell, a rate may gain, but a time hardly will. */
static bool ends_on_a_slope(const gt_evidence *evidence, const gt_effect *effect)
{
    const gt_value own = *gt_setting_get(&evidence->winner.setting, effect->knob);
    double best_below = NAN;
    for (size_t i = 0; own.kind != GT_VALUE_STRING && i + 1 < effect->count; i++) {
        if (gt_value_equal(effect->variations[i].value, own))
            return effect->variations[i + 1].status == GT_STATUS_NOT_MEASURED &&
                   (isnan(best_below) ? evidence->goal.maximize : best_below < level);
        best_below = fmax(best_below, effect->variations[i].relative);
    }
    return false;
}

void gt_tuner_settle_effects(gt_tuner *tuner)
{
    gt_evidence *evidence = tuner->evidence;
    take_finals_into_effects(tuner);
    for (size_t i = 0; i < evidence->effect_count; i++)
        evidence->cut_short =
            evidence->cut_short || ends_on_a_slope(evidence, &evidence->effects[i]);
}
