/* What each swept knob does: the winner is raced against itself with that knob changed. */
#include <math.h>
#include <string.h>

#include "advisors/explain.h"
#include "decide/constants.h"
#include "decide/figures.h"
#include "tune/tuner.h"

/* A value that reaches this share of the winner shows that the gains have levelled off. */
static const double level = 0.9;

/* Another device is shown at its own best, or else at its first failure: the winner's setting may
 * suit it badly, and take it long. */
static gt_series *stand_in(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    const gt_candidate *best = gt_tuner_best(tuner, device);
    if (device == NULL || (gt_candidate_loss(best) < 2 * gt_candidate_loss(tuner->leader) &&
                           gt_tuner_affords(tuner, setting)))
        return NULL;
    for (size_t i = 0; best == NULL && i < tuner->candidate_count; i++) {
        if (tuner->candidates[i]->device == device)
            best = tuner->candidates[i];
    }
    return best != NULL ? best->series : NULL;
}

/* NULL if the sweep has no such setting. */
static gt_series *variant(gt_tuner *tuner, gt_series *winner, const char *knob, gt_value value)
{
    if (gt_value_equal(value, *gt_setting_get(winner->setting, knob)))
        return winner;
    gt_setting setting;
    const bool possible = gt_tuner_vary(tuner, winner->setting, knob, value, &setting);
    gt_series *other = strcmp(knob, "device") == 0 ? stand_in(tuner, &setting) : NULL;
    if (other != NULL)
        return other;
    /* transfer_out at the mode of transfer is `same` again */
    return possible && gt_value_equal(*gt_setting_get(&setting, knob), value)
               ? gt_session_series(tuner->session, &setting)
               : NULL;
}

/* The winner's variants on an axis: the baseline's value first, and then outward from its own. */
static gt_series **variants_of(gt_tuner *tuner, gt_series *winner, const gt_axis *axis,
                               size_t *count)
{
    const gt_values values = gt_tuner_neighbours(tuner, axis, winner->setting);
    const size_t own = gt_values_find(&values, *gt_setting_get(winner->setting, axis->name));
    const size_t today =
        gt_values_find(&values, *gt_setting_get(tuner->baseline->setting, axis->name));
    gt_series **found = NULL;
    *count = 0;
    for (size_t turn = 1; turn < 2 * values.count; turn++) {
        const size_t at = turn == 1 ? today : turn % 2 == 0 ? own + turn / 2 : own - turn / 2;
        gt_series *other = at < values.count && (at != today || turn == 1)
                               ? variant(tuner, winner, axis->name, values.items[at])
                               : NULL;
        if (other != NULL && other != winner && gt_tuner_affords(tuner, other->setting))
            *GT_PUSH(tuner->arena, found, *count) = other;
    }
    return found;
}

/* The winner against the first `most` variants on each of those axes, which take turns, the
 * workload's own first. Only rounds after it was chosen count: its earlier ones were lucky. */
static gt_race race_of_variants(gt_tuner *tuner, gt_run_step step, gt_series *winner,
                                const gt_axis *axes, size_t axis_count, size_t most)
{
    gt_race race = gt_tuner_race(tuner, step, winner);
    race.terms.from_round = tuner->knobs_from;
    gt_series **variants[GT_MAX_KNOBS];
    size_t counts[GT_MAX_KNOBS];
    size_t longest = 0;
    for (size_t a = 0; a < axis_count; a++) {
        variants[a] = variants_of(tuner, winner, &axes[a], &counts[a]);
        longest = counts[a] > longest ? counts[a] : longest;
    }
    for (size_t turn = 0; turn < longest && turn < most; turn++) {
        for (size_t a = axis_count; a-- > 0;) {
            if (turn < counts[a])
                gt_tuner_enter(tuner, &race, variants[a][turn]);
        }
    }
    return race;
}

/* Each of the races that are left gets as much of the spare time. */
static bool run_share(gt_race *race, size_t races_left, gt_error *error)
{
    race->aim_ns = gt_clock_ns() + (race->aim_ns - gt_clock_ns()) / (int64_t)races_left;
    return race->count < 2 || gt_race_run(race, error);
}

static bool may_replace(const gt_tuner *tuner, const gt_race *race, const gt_series *other)
{
    const gt_candidate *candidate = gt_tuner_find(tuner, other->setting);
    return gt_tuner_is_eligible(tuner, candidate) &&
           (!candidate->judged || other == tuner->baseline) &&
           gt_race_keeps_limits(race, other, race->entrants[0]);
}

/* `kept` is the share of the winner's figure that knobs put back have left so far: small losses add
 * up. The profile's setting has earned its place, so doubt doesn't change it. */
static bool gains_nothing(const gt_tuner *tuner, const gt_race *race, const gt_series *put_back,
                          double *kept)
{
    const gt_series *winner = race->entrants[0];
    const gt_comparison gain = gt_compare(put_back, winner, &race->terms);
    const gt_setting *stored = tuner->options->stored;
    if (gain.order == GT_ORDER_WORSE || !(*kept * gain.ratio * GT_WORTH_PURSUING > 1) ||
        (gain.order == GT_ORDER_UNDECIDED && stored != NULL &&
         gt_setting_equal(winner->setting, stored)))
        return false;
    *kept = fmin(*kept * gain.ratio, 1);
    return true;
}

/* NULL if the knob has the baseline's value, or the sweep has no simpler setting with it. */
static gt_series *with_put_back(gt_tuner *tuner, gt_series *winner, const gt_axis *axis)
{
    const gt_value today = *gt_setting_get(tuner->baseline->setting, axis->name);
    gt_series *other = gt_values_find(&axis->values, today) < axis->values.count
                           ? variant(tuner, winner, axis->name, today)
                           : NULL;
    return other != NULL && gt_tuner_affords(tuner, other->setting) &&
                   gt_tuner_changes_in(tuner, other) < gt_tuner_changes_in(tuner, winner)
               ? other
               : NULL;
}

/* One round of all shows the knobs that plainly gain. The others follow one at a time, from the
 * last axis to the first, since later knobs depend on earlier ones. */
bool gt_tuner_put_back(gt_tuner *tuner, gt_series **winner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    const gt_series *others[GT_MAX_KNOBS];
    gt_race all = race_of_variants(tuner, GT_RUN_PUT_BACK, *winner, NULL, 0, 0);
    for (size_t a = space->axis_count; a-- > 0;) {
        gt_series *other = with_put_back(tuner, *winner, &space->axes[a]);
        others[a] = other;
        gt_tuner_enter(tuner, &all, other != NULL ? other : *winner);
    }
    all.aim_ns = 0;
    if (all.count > 1 && !gt_race_run(&all, error))
        return false;
    size_t left = all.count;
    double kept = 1;
    for (size_t a = space->axis_count; a-- > 0;) {
        gt_series *other = with_put_back(tuner, *winner, &space->axes[a]);
        if (other == NULL ||
            (others[a] != NULL &&
             gt_compare(others[a], all.entrants[0], &all.terms).order == GT_ORDER_WORSE &&
             gt_clock_ns() > gt_tuner_aim_ns(tuner, GT_RUN_PUT_BACK)))
            continue;
        gt_race race = race_of_variants(tuner, GT_RUN_PUT_BACK, *winner, NULL, 0, 0);
        gt_tuner_enter(tuner, &race, other);
        if (!run_share(&race, left > 1 ? --left : 1, error))
            return false;
        if (may_replace(tuner, &race, other) && gains_nothing(tuner, &race, other, &kept))
            *winner = other;
    }
    return true;
}

/* One round gives each knob a figure. A second gives one to every value, and may take the time that
 * the headline can spare. */
static bool survey(gt_tuner *tuner, gt_run_step step, gt_series *winner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    for (size_t pass = 0; pass < 2; pass++) {
        gt_race race = race_of_variants(tuner, step, winner, space->axes, space->axis_count,
                                        pass == 0 ? 1 : SIZE_MAX);
        const size_t rounds = step < GT_RUN_HEADLINE ? GT_CONFIRMING_ROUNDS + 1 : 0;
        if (pass > 0)
            race.deadline_ns =
                gt_min_ns(race.deadline_ns, gt_tuner_aim_ns(tuner, GT_RUN_HEADLINE) -
                                                gt_tuner_headline_ns(tuner, winner, rounds));
        race.aim_ns = 0;
        if (race.count > 1 && !gt_race_run(&race, error))
            return false;
    }
    return true;
}

bool gt_tuner_vary_knobs(gt_tuner *tuner, gt_run_step step, gt_series **winner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    size_t left = 0;
    for (size_t a = 0; a < space->axis_count; a++)
        left += space->axes[a].values.count > 1;
    if (!survey(tuner, step, *winner, error))
        return false;
    if (*winner == tuner->explained)
        return true;
    for (const gt_axis *axis = space->axes + space->axis_count; axis-- > space->axes;) {
        gt_race race = race_of_variants(tuner, step, *winner, axis, 1, SIZE_MAX);
        race.least_rounds = 0;
        if (axis->values.count > 1 && !run_share(&race, left--, error))
            return false;
        gt_series *leader = gt_race_leader(&race);
        const gt_comparison gain =
            gt_compare(leader != NULL ? leader : *winner, *winner, &race.terms);
        if (step < GT_RUN_HEADLINE && gain.order == GT_ORDER_BETTER &&
            gain.rounds >= GT_CONFIRMING_ROUNDS && may_replace(tuner, &race, leader)) {
            *winner = leader;
            return true;
        }
    }
    tuner->explained = *winner;
    return true;
}

/* Single requests don't show what several in flight would give, so such a figure is no ground for
 * calling a value slower. It does show how far behind another device is. */
static gt_variation describe(const gt_tuner *tuner, const gt_race *race, const gt_series *series,
                             const char *knob, gt_value value)
{
    const gt_series *winner = race->entrants[0];
    const gt_measured measured = gt_series_figures(series, race->terms.goal, 1);
    const gt_candidate *candidate = gt_tuner_find(tuner, series->setting);
    const gt_metric *broken =
        candidate != NULL && candidate->broken != NULL
            ? candidate->broken
            : gt_goal_broken_limit(race->terms.goal, &measured.result.metrics);
    gt_setting alone = *winner->setting;
    gt_setting_put(&alone, knob, value);
    gt_variation variation = {value,
                              gt_setting_changes(series->setting, &alone),
                              measured.result.status,
                              gt_compare(series, winner, &race->terms),
                              measured.result.metrics,
                              NULL};
    if (measured.result.rough && series != winner && strcmp(knob, "device") != 0)
        variation.status = GT_STATUS_NOT_MEASURED;
    if (variation.status != GT_STATUS_OK)
        variation.gain.ratio = NAN;
    else if (broken != NULL)
        variation.broken_limit = broken->name;
    return variation;
}

/* Whether the count's next value is not measured, though it was still gaining at the winner. With
 * no lower value to tell, a rate may gain, but a time hardly will. */
static bool ends_on_a_slope(const gt_goal *goal, const gt_effect *effect, gt_value own)
{
    double best_below = NAN;
    for (size_t i = 0; own.kind != GT_VALUE_STRING && i + 1 < effect->count; i++) {
        if (gt_value_equal(effect->variations[i].value, own))
            return effect->variations[i + 1].status == GT_STATUS_NOT_MEASURED &&
                   (isnan(best_below) ? goal->maximize : best_below < level);
        best_below = fmax(best_below, effect->variations[i].gain.ratio);
    }
    return false;
}

bool gt_tuner_describe_effects(gt_tuner *tuner, gt_series *winner)
{
    bool complete = true;
    gt_verdict *verdict = &tuner->evidence->verdict;
    const gt_space *space = &tuner->sweep->space;
    for (size_t a = 0; a < space->axis_count; a++) {
        const gt_axis *axis = &space->axes[a];
        if (axis->values.count == 1)
            continue;
        const gt_race race = race_of_variants(tuner, GT_RUN_ADVISE, winner, axis, 1, SIZE_MAX);
        const gt_values values = gt_tuner_neighbours(tuner, axis, winner->setting);
        gt_effect *effect = GT_PUSH(tuner->arena, verdict->effects, verdict->effect_count);
        effect->knob = axis->name;
        for (size_t i = 0; i < values.count; i++) {
            const gt_series *other = variant(tuner, winner, axis->name, values.items[i]);
            if (other != NULL)
                *GT_PUSH(tuner->arena, effect->variations, effect->count) =
                    describe(tuner, &race, other, axis->name, values.items[i]);
        }
        size_t unmeasured = 0;
        for (size_t i = 0; i < effect->count; i++)
            unmeasured += effect->variations[i].status == GT_STATUS_NOT_MEASURED;
        complete = complete && (unmeasured == 0 || unmeasured + 1 < effect->count);
        effect->why = gt_explain_effect(tuner->arena, tuner->evidence, effect);
        tuner->evidence->cut_short |=
            ends_on_a_slope(tuner->goal, effect, *gt_setting_get(winner->setting, axis->name));
    }
    return complete;
}
