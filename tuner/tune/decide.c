/* From the search's nominees to the verdict. Whoever wins the earlier races is only a challenger:
 * they chose it, so their figures flatter it. It must beat the baseline in fresh rounds, with a new
 * process for each sample, and those rounds alone give the figures that are reported. */
#include <math.h>

#include "decide/constants.h"
#include "decide/figures.h"
#include "tune/tuner.h"

static bool is_eligible(const gt_tuner *tuner, const gt_series *series)
{
    return gt_tuner_is_eligible(tuner, gt_tuner_find(tuner, series->setting));
}

static gt_measured figures_of(const gt_tuner *tuner, const gt_series *series, uint32_t from_round)
{
    gt_measured measured = gt_series_figures(series, tuner->goal, from_round);
    const gt_metric *open = gt_test_limits(series, tuner->goal).limit;
    measured.open_limit = open != NULL ? open->name : NULL;
    return measured;
}

static bool meets_goal(const gt_tuner *tuner, const gt_measured *measured)
{
    return measured->result.status == GT_STATUS_OK &&
           gt_goal_broken_limit(tuner->goal, &measured->result.metrics) == NULL;
}

/* A baseline that the sweep leaves out, or that does worse by the limits, needn't be beaten. */
static bool must_beat_baseline(const gt_tuner *tuner, const gt_race *race, const gt_series *other)
{
    const gt_measured baseline = figures_of(tuner, tuner->baseline, race->terms.from_round);
    return other != tuner->baseline && is_eligible(tuner, tuner->baseline) &&
           meets_goal(tuner, &baseline) && gt_race_keeps_limits(race, tuner->baseline, other);
}

static bool is_open_lead(gt_comparison gain)
{
    return gain.order == GT_ORDER_UNDECIDED && gain.ratio >= GT_WORTH_PURSUING;
}

/* A lead that is still open at the aim gets the rounds that it needs. Their number is a rough
 * guess, so it is renewed as they double, and only a hopeless one ends them early. */
static bool race_baseline(gt_tuner *tuner, gt_series *challenger, gt_race *race, gt_error *error)
{
    *race = gt_tuner_race(tuner, GT_RUN_HEADLINE, challenger);
    race->terms.from_round = race->store->rounds + 1;
    race->least_requests = GT_LEAST_REQUESTS;
    race->precise = true;
    if (tuner->baseline->failure == NULL)
        gt_tuner_enter(tuner, race, tuner->baseline);
    for (uint32_t before = 0; before <= race->store->rounds;) {
        before = race->store->rounds + 1;
        if (!gt_race_run(race, error))
            return false;
        const gt_comparison gain = gt_compare(challenger, tuner->baseline, &race->terms);
        if (!is_open_lead(gain) || !must_beat_baseline(tuner, race, challenger))
            break;
        const size_t more = gt_rounds_needed(gain) - gain.rounds;
        const int64_t needed_ns = gt_tuner_headline_ns(tuner, challenger, more + 1);
        if (gain.rounds > GT_SHARPENING_ROUNDS && needed_ns / 4 > race->deadline_ns - gt_clock_ns())
            break;
        race->aim_ns = gt_clock_ns() + gt_min_ns(needed_ns, gt_tuner_headline_ns(tuner, challenger,
                                                                                 gain.rounds + 2));
    }
    return true;
}

/* The search may take half of what the setup leaves, and the steps before the headline some more.
 * Where not even the setup ended, it is a guess. */
static int64_t budget_needed_ns(const gt_tuner *tuner, const gt_series *series, size_t rounds)
{
    const double budget_ns = (double)tuner->budget_ns;
    const double rest_ns = 4 * (double)gt_tuner_headline_ns(tuner, series, rounds + 1);
    return (int64_t)fmin(
        fmax((tuner->leader != NULL ? 2 : 5) * budget_ns, (double)tuner->setup_ns + rest_ns),
        (double)GT_FOREVER);
}

static bool stored_is_sound(const gt_tuner *tuner)
{
    const gt_setting *setting = tuner->options->stored;
    const gt_series *stored = setting ? gt_store_find(&tuner->session->store, setting) : NULL;
    return setting != NULL && (stored == NULL || (stored->failure == NULL &&
                                                  gt_test_limits(stored, tuner->goal).miss <= 1));
}

static gt_verdict verdict_for(const gt_tuner *tuner, const gt_series *winner, const gt_terms *terms)
{
    gt_verdict verdict = {.winner = figures_of(tuner, winner, terms->from_round),
                          .baseline = figures_of(tuner, tuner->baseline, terms->from_round),
                          .gain = gt_compare(winner, tuner->baseline, terms),
                          .stored_is_sound = stored_is_sound(tuner)};
    verdict.goal_met = is_eligible(tuner, winner) && meets_goal(tuner, &verdict.winner);
    verdict.confirmed = verdict.winner.samples >= GT_CONFIRMING_ROUNDS &&
                        (!verdict.goal_met || verdict.winner.open_limit == NULL);
    if (!verdict.confirmed && winner->failure == NULL)
        verdict.budget_needed_ns = budget_needed_ns(tuner, winner, GT_CONFIRMING_ROUNDS);
    return verdict;
}

gt_verdict gt_tuner_best_so_far(gt_tuner *tuner)
{
    const gt_terms terms = {tuner->goal, .from_round = tuner->session->store.rounds + 1};
    const gt_candidate *best = gt_tuner_best(tuner, NULL);
    return verdict_for(tuner, best != NULL ? best->series : tuner->baseline, &terms);
}

/* Whether its fresh rounds rule it out, so that another nominee might do better. */
static bool is_refuted(const gt_tuner *tuner, const gt_race *race, const gt_series *challenger)
{
    const gt_measured fresh = figures_of(tuner, challenger, race->terms.from_round);
    return !meets_goal(tuner, &fresh) ||
           (must_beat_baseline(tuner, race, challenger) &&
            gt_compare(challenger, tuner->baseline, &race->terms).ratio * GT_WORTH_PURSUING < 1);
}

/* Returns the winner. */
static gt_series *judge(gt_tuner *tuner, const gt_race *race, gt_series *challenger,
                        gt_verdict *verdict)
{
    const gt_comparison gain = gt_compare(challenger, tuner->baseline, &race->terms);
    const gt_verdict kept = verdict_for(tuner, tuner->baseline, &race->terms);
    *verdict = verdict_for(tuner, challenger, &race->terms);
    const bool shown = gain.order == GT_ORDER_BETTER && verdict->confirmed;
    if (challenger->failure == NULL &&
        (verdict->goal_met ? shown || !must_beat_baseline(tuner, race, challenger)
                           : !kept.goal_met))
        return challenger;
    const bool open = verdict->goal_met && (is_open_lead(gain) || gain.order == GT_ORDER_BETTER);
    *verdict = kept;
    if (open) {
        verdict->confirmed = false;
        verdict->contender = *challenger->setting;
        verdict->contender_ratio = gain.ratio;
        verdict->budget_needed_ns = budget_needed_ns(tuner, challenger, gt_rounds_needed(gain));
    }
    return tuner->baseline;
}

/* Each better value that turns up makes another setting to examine. */
static bool refine(gt_tuner *tuner, gt_series **challenger, gt_error *error)
{
    tuner->knobs_from = tuner->session->store.rounds + 1;
    for (size_t turn = 0; turn < GT_MOST_FINALISTS; turn++) {
        if (!gt_tuner_put_back(tuner, challenger, error))
            return false;
        const gt_series *examined = *challenger;
        if (turn > 0 && gt_clock_ns() > gt_tuner_aim_ns(tuner, GT_RUN_HEADLINE))
            break;
        if (!gt_tuner_vary_knobs(tuner, GT_RUN_EXPLAIN, challenger, error))
            return false;
        if (*challenger == examined)
            break;
    }
    return true;
}

static bool has_time_for_another(const gt_tuner *tuner)
{
    const gt_candidate *next = gt_tuner_best(tuner, NULL);
    return next != NULL && next->log_miss <= 0 &&
           gt_clock_ns() < gt_tuner_deadline_ns(tuner, GT_RUN_EXPLAIN, next->series);
}

bool gt_tuner_decide(gt_tuner *tuner, gt_error *error)
{
    gt_verdict *verdict = &tuner->evidence->verdict;
    gt_series *winner = NULL;
    *verdict = gt_tuner_best_so_far(tuner);
    for (size_t turn = 0; turn < GT_MOST_FINALISTS; turn++) {
        gt_series *challenger = NULL;
        gt_race race;
        if (!gt_tuner_select(tuner, &challenger, error))
            return false;
        if (challenger == NULL)
            break;
        if ((turn == 0 && !refine(tuner, &challenger, error)) ||
            (turn > 0 && !gt_tuner_put_back(tuner, &challenger, error)) ||
            !race_baseline(tuner, challenger, &race, error))
            return false;
        winner = judge(tuner, &race, challenger, verdict);
        if (!is_refuted(tuner, &race, challenger))
            break;
        gt_tuner_find(tuner, challenger->setting)->refuted = true;
        if (!has_time_for_another(tuner))
            break;
    }
    if (winner == NULL)
        *verdict = gt_tuner_best_so_far(tuner);
    if (winner == NULL || !verdict->goal_met)
        return true;
    const bool ok = gt_tuner_vary_knobs(tuner, GT_RUN_EXPLAIN_REST, &winner, error);
    const bool complete = gt_tuner_describe_effects(tuner, winner);
    if (!complete && winner == tuner->baseline && verdict->confirmed) { /* it met too few rivals */
        verdict->confirmed = false;
        verdict->budget_needed_ns = budget_needed_ns(tuner, winner, GT_CONFIRMING_ROUNDS);
    }
    return ok;
}
