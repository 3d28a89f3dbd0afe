/* Times the finalists and the baseline again, in turns so that drift hits all alike, and picks the
 * winner from those fresh windows alone. */
#include <math.h>

#include "base/clock.h"
#include "tune/contest.h"

enum {
    LEAST_ROUNDS = 3,
    USUAL_ROUNDS = 5,
    MOST_COMMAND_ROUNDS = 5
};

static const int64_t usual_window_ns = 50 * GT_MS;
static const int64_t usual_length_ns = 1500 * GT_MS;

static int64_t round_cost_ns(const gt_contest *final)
{
    int64_t cost_ns = 0;
    for (const gt_entrant *entry = final->entrants; entry < final->entrants + final->count; entry++)
        cost_ns += entry->resting ? 0 : entry->pooled->cost_ns;
    return cost_ns;
}

static bool take_turn(const gt_contest *final, gt_entrant *entry, size_t round, gt_error *error)
{
    gt_pooled *pooled = entry->pooled;
    if (entry->resting || gt_status_is_failure(pooled->measured.result.status))
        return true;
    if (!gt_pooled_measure(pooled, final->tuner->session, GT_PHASE_CONFIRM, final->window_ns,
                           error))
        return false;
    entry->figures[round - 1] = pooled->latest;
    return true;
}

static bool run_rounds(gt_contest *final, double share, gt_error *error)
{
    gt_tuner *tuner = final->tuner;
    const bool first = !tuner->evidence->confirmed;
    const size_t usual = tuner->command || !first ? LEAST_ROUNDS : USUAL_ROUNDS;
    const size_t most = tuner->command ? MOST_COMMAND_ROUNDS : GT_MOST_ROUNDS;
    const int64_t refine_until_ns =
        gt_tuner_refine_until(tuner, usual_length_ns / (first ? 1 : 2), share);
    for (size_t round = 1; round <= most; round++) {
        for (size_t i = 0; i < final->count; i++) {
            gt_entrant *entry = &final->entrants[round % 2 == 1 ? i : final->count - 1 - i];
            if (!take_turn(final, entry, round, error))
                return false;
        }
        const bool precise = round >= LEAST_ROUNDS && gt_contest_review(final);
        if ((round >= usual && (precise || gt_clock_ns() > refine_until_ns)) ||
            (round >= LEAST_ROUNDS && gt_tuner_left_ns(tuner, share) < round_cost_ns(final)))
            break;
    }
    return true;
}

/* A pipeline's window costs three or four latencies, or else itself and the setting up. */
static int64_t expected_cost_ns(const gt_contest *final, const gt_setting *setting)
{
    const gt_trial *trial = gt_tuner_find(final->tuner, setting)->trial;
    if (final->tuner->command)
        return trial->cost_ns;
    const int64_t latency_ns = (int64_t)gt_metrics_get(&trial->result.metrics, GT_LATENCY_P50);
    const int64_t setup_ns = gt_min_ns(trial->cost_ns, 20 * GT_MS);
    return setup_ns + 3 * latency_ns + gt_max_ns(latency_ns, final->window_ns * 5 / 4);
}

static const gt_entrant *enter(gt_contest *final, const gt_setting *setting, bool contends)
{
    gt_candidate *candidate = gt_tuner_find(final->tuner, setting);
    if (candidate->final == NULL)
        candidate->final = gt_pooled_new(final->tuner->arena, setting);
    gt_pooled *pooled = candidate->final;
    pooled->cost_ns = expected_cost_ns(final, setting);
    final->entrants[final->count] =
        (gt_entrant){.candidate = candidate, .pooled = pooled, .contends = contends};
    return &final->entrants[final->count++];
}

/* Enters as many finalists as there is time for; false if not even the first fits. */
static bool draw_up(gt_contest *final, const gt_finalists *finalists, double share)
{
    gt_tuner *tuner = final->tuner;
    const gt_setting *baseline = &tuner->sweep->baseline;
    const gt_candidate *today = gt_tuner_find(tuner, baseline);
    if (gt_candidate_is_ok(today))
        final->baseline = enter(final, baseline, gt_tuner_is_eligible(tuner, today));
    for (size_t i = 0; i < finalists->count; i++) {
        const gt_setting *setting = finalists->settings[i];
        const int64_t round_ns = round_cost_ns(final) + expected_cost_ns(final, setting);
        if (!gt_setting_equal(setting, baseline) &&
            (i == 0 || LEAST_ROUNDS * round_ns <= gt_tuner_left_ns(tuner, share)))
            enter(final, setting, true);
    }
    return LEAST_ROUNDS * round_cost_ns(final) <= gt_tuner_left_ns(tuner, GT_SHARE_ALL - 0.04);
}

static void declare(const gt_contest *final)
{
    const gt_tuner *tuner = final->tuner;
    gt_evidence *evidence = tuner->evidence;
    const gt_entrant *winner = gt_contest_winner(final);
    if (winner == NULL)
        return;
    const gt_measured *measured = gt_contest_figures(final, winner);
    const gt_measured *baseline =
        final->baseline != NULL ? gt_contest_figures(final, final->baseline) : NULL;
    evidence->winner = *measured;
    if (baseline != NULL && baseline->result.status != GT_STATUS_NOT_MEASURED)
        evidence->baseline = *baseline;
    evidence->goal_met = gt_contest_standing(final, winner) != GT_BEYOND;
    evidence->confirmed = winner->pooled->measured.objective.count >= LEAST_ROUNDS;
    evidence->stored_setting_kept = tuner->options->stored != NULL &&
                                    gt_setting_equal(&measured->setting, tuner->options->stored);
    evidence->noise = fmax(GT_ALWAYS_A_TIE - 1, gt_samples_noise(&measured->objective));
}

bool gt_tuner_hold_final(gt_tuner *tuner, const gt_finalists *finalists, double share,
                         gt_error *error)
{
    gt_contest final = {.tuner = tuner, .window_ns = gt_tuner_window_ns(tuner, usual_window_ns)};
    const bool fits = draw_up(&final, finalists, share);
    tuner->evidence->budget_needed_ns = gt_max_ns(2 * gt_min_ns(tuner->budget_ns, GT_FOREVER / 2),
                                                  5 * (LEAST_ROUNDS * round_cost_ns(&final)));
    if (!fits)
        return true;
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    if (!run_rounds(&final, share, error))
        return false;
    if (!gt_contest_hold_auditions(&final, share, error))
        return false;
    declare(&final);
    return true;
}
