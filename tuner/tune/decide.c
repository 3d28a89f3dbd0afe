/* From the search's nominees to the verdict. Whoever wins the earlier races is only a challenger:
 * they chose it, so their figures flatter it. It must beat the baseline in fresh rounds, with a new
 * process for each sample, and those rounds alone give the figures that are reported. While some
 * other setting then looks better than the winner, that gets the same turn. */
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

/* The search may take half of what the setup leaves, and the steps before the headline some more.
 * Where not even the setup ended, it is a guess. */
static int64_t budget_needed_ns(const gt_tuner *tuner, const gt_series *series, size_t rounds)
{
    const size_t for_limits = gt_test_limits(series, tuner->goal).samples_needed;
    const double budget_ns =
        (double)(tuner->budget_ns < GT_FOREVER ? tuner->budget_ns
                                               : gt_clock_ns() - tuner->session->start_ns);
    const double rest_ns = 4 * (double)gt_tuner_headline_ns(
                                   tuner, series, 1 + (rounds > for_limits ? rounds : for_limits));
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
    verdict.goal_met = is_eligible(tuner, winner) &&
                       gt_goal_broken_limit(tuner->goal, &verdict.winner.result.metrics) == NULL &&
                       gt_test_limits(winner, tuner->goal).miss <= 1;
    verdict.confirmed = verdict.winner.samples >= GT_CONFIRMING_ROUNDS &&
                        (!verdict.goal_met || verdict.winner.open_limit == NULL);
    if (!verdict.confirmed && winner->failure == NULL)
        verdict.budget_needed_ns = budget_needed_ns(tuner, winner, GT_CONFIRMING_ROUNDS);
    if (!verdict.goal_met &&
        gt_goal_broken_limit(tuner->goal, &verdict.winner.result.metrics) == NULL)
        verdict.winner = figures_of(tuner, winner, 1); /* which show the miss */
    return verdict;
}

gt_verdict gt_tuner_best_so_far(gt_tuner *tuner)
{
    const gt_terms terms = {tuner->goal, .from_round = tuner->session->store.rounds + 1};
    const gt_candidate *best = gt_tuner_best(tuner, NULL);
    return verdict_for(tuner, best != NULL ? best->series : tuner->baseline, &terms);
}

static void leave_open(gt_tuner *tuner, gt_verdict *verdict, const gt_series *lead,
                       gt_comparison gain)
{
    verdict->confirmed = false;
    verdict->contender = *lead->setting;
    verdict->contender_ratio = gain.ratio;
    verdict->budget_needed_ns = budget_needed_ns(tuner, lead, gt_rounds_needed(gain));
}

/* A baseline that meets the goal stays unless it is beaten. */
static bool hold_headline(gt_tuner *tuner, gt_series *challenger, gt_verdict *verdict,
                          gt_error *error)
{
    gt_reads_check reads;
    if (!gt_tuner_check_reads(tuner, challenger, &reads, error))
        return false;
    if (reads.failed)
        return hold_headline(tuner, tuner->baseline, verdict, error);
    gt_race race = gt_tuner_race(tuner, GT_RUN_HEADLINE, challenger);
    race.terms.from_round = race.store->rounds + 1;
    race.least_samples = challenger != tuner->baseline ? GT_LEAST_SAMPLES : 0;
    race.precise = true;
    if (tuner->baseline->failure == NULL)
        gt_tuner_enter(tuner, &race, tuner->baseline);
    if (!gt_race_run(&race, error))
        return false;
    const gt_verdict own = verdict_for(tuner, challenger, &race.terms);
    const gt_verdict kept = verdict_for(tuner, tuner->baseline, &race.terms);
    gt_tuner_find(tuner, challenger->setting)->broken =
        gt_goal_broken_limit(tuner->goal, &own.winner.result.metrics);
    const bool better = own.goal_met && own.gain.order == GT_ORDER_BETTER;
    const bool wins = (better && own.confirmed) || (!kept.goal_met && challenger->failure == NULL);
    *verdict = wins ? own : kept;
    gt_tuner_vouch(tuner, reads, &verdict->winner);
    gt_tuner_vouch(tuner, reads, &verdict->baseline);
    if (!wins && (better || (own.goal_met && gt_is_open_lead(own.gain))))
        leave_open(tuner, verdict, challenger, own.gain);
    if (race.store->rounds + 1 - race.terms.from_round >= GT_MOST_INSISTED_ROUNDS)
        verdict->budget_needed_ns = 0; /* time was not what it lacked */
    return true;
}

/* Each better value that turns up makes another setting to examine. */
static bool refine(gt_tuner *tuner, gt_series **challenger, gt_error *error)
{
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

static gt_series *winner_of(const gt_tuner *tuner, const gt_verdict *verdict)
{
    return gt_store_find(&tuner->session->store, &verdict->winner.setting);
}

/* Two turns' winners are compared by their gains over the baseline, or else by their figures. */
static bool supersedes(const gt_tuner *tuner, const gt_verdict *later, const gt_verdict *earlier)
{
    if (!earlier->goal_met || winner_of(tuner, earlier)->failure != NULL)
        return true;
    if (winner_of(tuner, earlier) == tuner->baseline)
        return later->goal_met &&
               (earlier->contender_ratio == 0 || winner_of(tuner, later) != tuner->baseline);
    const double ratio = later->gain.rounds > 0 && earlier->gain.rounds > 0
                             ? later->gain.ratio / earlier->gain.ratio
                             : gt_goal_gain(tuner->goal, &later->winner.result.metrics,
                                            &earlier->winner.result.metrics);
    return later->goal_met && later->confirmed && (ratio > GT_TIE || !earlier->confirmed);
}

static bool take_turn(gt_tuner *tuner, gt_verdict *verdict, gt_error *error)
{
    gt_series *nominee = NULL;
    if (!gt_tuner_select(tuner, &nominee, error))
        return false;
    gt_series *challenger = nominee != NULL ? nominee : tuner->baseline;
    tuner->knobs_from =
        tuner->knobs_from > 0 ? tuner->knobs_from : tuner->session->store.rounds + 1;
    gt_verdict found = gt_tuner_best_so_far(tuner);
    if (nominee != NULL) {
        if (!refine(tuner, &challenger, error) || !hold_headline(tuner, challenger, &found, error))
            return false;
        gt_tuner_find(tuner, nominee->setting)->judged = true;
        gt_tuner_find(tuner, challenger->setting)->judged = true;
    }
    if (supersedes(tuner, &found, verdict) && (nominee != NULL || !verdict->confirmed))
        *verdict = found;
    gt_series *winner = winner_of(tuner, verdict);
    return !verdict->goal_met || gt_tuner_vary_knobs(tuner, GT_RUN_EXPLAIN_REST, &winner, error);
}

/* The best setting that has had no turn, if it looks better than the winner. A lead that is too
 * small for single samples to show, and isn't decided either, counts only while time is spare. */
static const gt_series *next_in_line(const gt_tuner *tuner, const gt_verdict *verdict,
                                     int64_t aim_ns, gt_comparison *gain)
{
    const gt_series *winner = winner_of(tuner, verdict);
    size_t count = 0;
    gt_candidate *const *ranking = gt_tuner_ranking(tuner, &count);
    if (count == 0 || ranking[0]->log_miss > 0)
        return NULL;
    const gt_series *next = ranking[0]->series;
    const gt_terms terms = {tuner->goal, 1, tuner->candidate_count,
                            gt_store_noise(&tuner->session->store)};
    *gain = gt_compare(next, winner, &terms);
    if (!verdict->goal_met || winner->failure != NULL)
        return next;
    const double lead =
        gt_candidate_loss(gt_tuner_find(tuner, winner->setting)) / gt_candidate_loss(ranking[0]);
    const bool spare =
        gt_clock_ns() + gt_tuner_headline_ns(tuner, next, GT_CONFIRMING_ROUNDS + 1) < aim_ns;
    return gain->order == GT_ORDER_BETTER || lead > (spare ? GT_WORTH_PURSUING : GT_ONE_SAMPLE_OFF)
               ? next
               : NULL;
}

/* A nominee that fails in its rounds leaves the baseline without its own. */
static bool decide_on_screened(gt_tuner *tuner, gt_error *error)
{
    gt_verdict *verdict = &tuner->evidence->verdict;
    if ((tuner->nominee->failure == NULL &&
         !hold_headline(tuner, tuner->nominee, verdict, error)) ||
        (tuner->nominee->failure != NULL && !hold_headline(tuner, tuner->baseline, verdict, error)))
        return false;
    if (verdict->goal_met)
        gt_tuner_describe_screened_effects(tuner);
    return true;
}

bool gt_tuner_decide(gt_tuner *tuner, gt_error *error)
{
    if (tuner->screened_only)
        return decide_on_screened(tuner, error);
    gt_verdict *verdict = &tuner->evidence->verdict;
    const int64_t aim_ns = gt_tuner_aim_ns(tuner, GT_RUN_HEADLINE);
    const gt_series *next = NULL;
    gt_comparison gain = {0};
    *verdict = (gt_verdict){0};
    do {
        if (!take_turn(tuner, verdict, error))
            return false;
        next = next_in_line(tuner, verdict, aim_ns, &gain);
        if (next != NULL)
            tuner->search_end_ns = gt_clock_ns(); /* its turn has an aim of its own */
    } while (next != NULL && gt_clock_ns() < gt_tuner_deadline_ns(tuner, GT_RUN_EXPLAIN, next));
    if (!verdict->goal_met)
        return true;
    gt_series *winner = winner_of(tuner, verdict);
    const bool complete = gt_tuner_describe_effects(tuner, winner);
    if (winner != tuner->baseline || !verdict->confirmed)
        return true;
    if (next != NULL && gain.ratio > 1) {
        leave_open(tuner, verdict, next, gain);
    } else if (!complete) { /* it met too few rivals */
        verdict->confirmed = false;
        verdict->budget_needed_ns = budget_needed_ns(tuner, winner, GT_CONFIRMING_ROUNDS);
    }
    return true;
}
