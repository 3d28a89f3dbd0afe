/* Times the finalists and the baseline again, in turns so that drift hits all alike, and picks the
 * winner from those fresh windows alone. */
#include <math.h>

#include "base/clock.h"
#include "tune/tuner.h"

enum {
    LEAST_ROUNDS = 3,
    USUAL_ROUNDS = 5,
    MOST_ROUNDS = 12,
    MOST_COMMAND_ROUNDS = 5
};

static const int64_t usual_window_ns = 50 * GT_MS;
static const int64_t usual_length_ns = 1500 * GT_MS;
/* A longer run meets rarer delays, so a time needs this share of its limit to spare. */
static const double latency_headroom = 0.15;
static const double precise_enough = 0.015;

typedef struct entrant {
    gt_pooled *pooled;
    bool contends; /* the baseline may be here only to be compared with */
    bool resting;  /* it is out of the running, and is timed no more */
} entrant;

typedef struct contest {
    gt_tuner *tuner;
    entrant entrants[GT_MOST_FINALISTS + 1];
    size_t count;
    const gt_pooled *baseline; /* NULL if it doesn't work */
    int64_t window_ns;
} contest;

/* How a setting stands to the limits, best first. */
typedef enum standing {
    SURELY_WITHIN,
    WITHIN,
    BEYOND,
    OUT
} standing;

static const gt_metrics *metrics_of(const gt_pooled *pooled)
{
    return &pooled->measured.result.metrics;
}

static standing standing_of(const contest *final, const entrant *entry)
{
    const gt_goal *goal = final->tuner->goal;
    if (!entry->contends || !gt_pooled_is_ok(entry->pooled))
        return OUT;
    if (gt_goal_broken_limit(goal, metrics_of(entry->pooled)) != NULL)
        return BEYOND;
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        const gt_samples samples = gt_pooled_samples(entry->pooled, limit->name);
        const double least = limit->unit == GT_UNIT_TIME ? latency_headroom * limit->value : 0;
        const double margin = fmax(gt_samples_margin(&samples), least);
        const double value = gt_metrics_get(metrics_of(entry->pooled), limit->name);
        if (gt_goal_miss(goal, limit, value + (gt_goal_is_floor(goal, limit) ? -margin : margin)) >
            1)
            return WITHIN;
    }
    return SURELY_WITHIN;
}

static double gain_over(const contest *final, const entrant *a, const entrant *b)
{
    return gt_goal_gain(final->tuner->goal, metrics_of(a->pooled), metrics_of(b->pooled));
}

static const entrant *leader(const contest *final)
{
    const gt_goal *goal = final->tuner->goal;
    const entrant *best = NULL;
    standing best_standing = OUT;
    for (const entrant *entry = final->entrants; entry < final->entrants + final->count; entry++) {
        const standing own = standing_of(final, entry);
        if (own == OUT || own > best_standing)
            continue;
        if (own < best_standing ||
            (own == BEYOND ? gt_goal_worst_miss(goal, metrics_of(entry->pooled)) <
                                 gt_goal_worst_miss(goal, metrics_of(best->pooled))
                           : gain_over(final, entry, best) > 1)) {
            best = entry;
            best_standing = own;
        }
    }
    return best;
}

static bool is_behind(const contest *final, const entrant *entry, const entrant *best)
{
    const double gain = gain_over(final, best, entry);
    return gain > GT_NEVER_A_TIE ||
           (gain > GT_ALWAYS_A_TIE && gt_samples_differ(&entry->pooled->measured.objective,
                                                        &best->pooled->measured.objective));
}

/* The setting in the profile, then the one that the user runs today; then less memory, less latency
 * and less CPU. */
static bool wins_tie(const contest *final, const gt_pooled *a, const gt_pooled *b)
{
    const gt_tuner *tuner = final->tuner;
    const gt_setting *incumbents[] = {
        tuner->options->stored, tuner->sweep->baseline_assumed ? NULL : &tuner->sweep->baseline};
    for (size_t i = 0; i < GT_COUNT(incumbents); i++) {
        if (incumbents[i] != NULL && gt_setting_equal(&b->measured.setting, incumbents[i]))
            return false;
        if (incumbents[i] != NULL && gt_setting_equal(&a->measured.setting, incumbents[i]))
            return true;
    }
    const double ratios[] = {
        gt_result_memory_bytes(&a->measured.result) / gt_result_memory_bytes(&b->measured.result),
        gt_metrics_get(metrics_of(a), GT_LATENCY_P50) /
            gt_metrics_get(metrics_of(b), GT_LATENCY_P50),
        gt_metrics_get(metrics_of(a), GT_HOST_CORES) / gt_metrics_get(metrics_of(b), GT_HOST_CORES),
    };
    for (size_t i = 0; i < GT_COUNT(ratios); i++) {
        if (fabs(log(ratios[i])) > 0.05)
            return ratios[i] < 1;
    }
    return false;
}

static const entrant *choose_winner(const contest *final)
{
    const entrant *best = leader(final);
    const entrant *winner = best;
    if (best == NULL || standing_of(final, best) == BEYOND)
        return best;
    for (const entrant *entry = final->entrants; entry < final->entrants + final->count; entry++) {
        if (!entry->resting && standing_of(final, entry) == standing_of(final, best) &&
            !is_behind(final, entry, best) && wins_tie(final, entry->pooled, winner->pooled))
            winner = entry;
    }
    return winner;
}

/* Rests those that have lost, and returns whether the others' figures are precise enough. */
static bool review(contest *final)
{
    const entrant *best = leader(final);
    bool precise = true;
    for (entrant *entry = final->entrants; entry < final->entrants + final->count; entry++) {
        const gt_samples *objective = &entry->pooled->measured.objective;
        const bool lost = best == NULL || standing_of(final, entry) == OUT ||
                          (standing_of(final, best) == SURELY_WITHIN &&
                           is_behind(final, entry, best) && gain_over(final, best, entry) > 1.05);
        entry->resting = lost && entry->pooled != final->baseline;
        precise = precise &&
                  (lost || gt_samples_margin(objective) <= precise_enough * fabs(objective->mean));
    }
    return precise;
}

static int64_t round_cost_ns(const contest *final)
{
    int64_t cost_ns = 0;
    for (const entrant *entry = final->entrants; entry < final->entrants + final->count; entry++)
        cost_ns += entry->resting ? 0 : entry->pooled->cost_ns;
    return cost_ns;
}

static bool run_rounds(contest *final, double share, gt_error *error)
{
    gt_tuner *tuner = final->tuner;
    const bool first = !tuner->evidence->confirmed;
    const size_t usual = tuner->command || !first ? LEAST_ROUNDS : USUAL_ROUNDS;
    const size_t most = tuner->command ? MOST_COMMAND_ROUNDS : MOST_ROUNDS;
    const int64_t refine_until_ns =
        gt_tuner_refine_until(tuner, usual_length_ns / (first ? 1 : 2), share);
    for (size_t round = 1; round <= most; round++) {
        for (size_t i = 0; i < final->count; i++) {
            const entrant *entry = &final->entrants[round % 2 == 1 ? i : final->count - 1 - i];
            if (!entry->resting && !gt_status_is_failure(entry->pooled->measured.result.status) &&
                !gt_pooled_measure(entry->pooled, tuner->session, GT_PHASE_CONFIRM,
                                   final->window_ns, error))
                return false;
        }
        const bool precise = round >= LEAST_ROUNDS && review(final);
        if ((round >= usual && (precise || gt_clock_ns() > refine_until_ns)) ||
            (round >= LEAST_ROUNDS && gt_tuner_left_ns(tuner, share) < round_cost_ns(final)))
            break;
    }
    return true;
}

/* A pipeline's window costs three or four latencies, or else itself and the setting up. */
static int64_t expected_cost_ns(const contest *final, const gt_setting *setting)
{
    const gt_trial *trial = gt_tuner_find(final->tuner, setting)->trial;
    if (final->tuner->command)
        return trial->cost_ns;
    const int64_t latency_ns = (int64_t)gt_metrics_get(&trial->result.metrics, GT_LATENCY_P50);
    const int64_t setup_ns = gt_min_ns(trial->cost_ns, 20 * GT_MS);
    return setup_ns + 3 * latency_ns + gt_max_ns(latency_ns, final->window_ns * 5 / 4);
}

static const gt_pooled *enter(contest *final, const gt_setting *setting, bool contends)
{
    gt_candidate *candidate = gt_tuner_find(final->tuner, setting);
    if (candidate->final == NULL)
        candidate->final = gt_pooled_new(final->tuner->arena, setting);
    gt_pooled *pooled = candidate->final;
    pooled->cost_ns = expected_cost_ns(final, setting);
    final->entrants[final->count++] = (entrant){pooled, contends, false};
    return pooled;
}

/* Enters as many finalists as there is time for; false if not even the first fits. */
static bool draw_up(contest *final, const gt_finalists *finalists, double share)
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

static void declare(const contest *final)
{
    const gt_tuner *tuner = final->tuner;
    gt_evidence *evidence = tuner->evidence;
    const entrant *winner = choose_winner(final);
    if (winner == NULL)
        return;
    const gt_measured *measured = &winner->pooled->measured;
    const gt_measured *baseline = final->baseline != NULL ? &final->baseline->measured : NULL;
    evidence->winner = *measured;
    if (baseline != NULL && baseline->result.status != GT_STATUS_NOT_MEASURED)
        evidence->baseline = *baseline;
    evidence->goal_met = standing_of(final, winner) != BEYOND;
    evidence->confirmed = measured->objective.count >= LEAST_ROUNDS;
    evidence->stored_setting_kept = tuner->options->stored != NULL &&
                                    gt_setting_equal(&measured->setting, tuner->options->stored);
    /* One window differs from the mean of several by less than this 19 times in 20. */
    evidence->noise = fmax(GT_ALWAYS_A_TIE - 1, 2.2 * gt_samples_spread(&measured->objective));
}

bool gt_tuner_hold_final(gt_tuner *tuner, const gt_finalists *finalists, double share,
                         gt_error *error)
{
    contest final = {.tuner = tuner, .window_ns = gt_tuner_window_ns(tuner, usual_window_ns)};
    const bool fits = draw_up(&final, finalists, share);
    tuner->evidence->budget_needed_ns = gt_max_ns(2 * gt_min_ns(tuner->budget_ns, GT_FOREVER / 2),
                                                  5 * (LEAST_ROUNDS * round_cost_ns(&final)));
    if (!fits)
        return true;
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    if (!run_rounds(&final, share, error))
        return false;
    declare(&final);
    return true;
}
