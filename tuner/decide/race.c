#include "decide/race.h"

#include <math.h>
#include <string.h>

#include "base/pcg32.h"
#include "decide/constants.h"
#include "decide/figures.h"

/* How much an entrant wants the next round. */
typedef enum want {
    WANT_NONE,
    WANT_SPARE_TIME,
    WANT_ANY_TIME,
} want;

typedef struct entrant {
    gt_series *series;
    want wants;
    bool lost; /* its last trial gave no figure, for lack of time */
} entrant;

/* Lower is better: within or only short of samples, then too close to tell, and then by how far it
 * misses. */
static double limit_rank(const gt_race *race, const gt_series *series)
{
    const gt_limit_test test = gt_test_limits(series, race->terms.goal);
    return test.miss > 1 ? test.miss
                         : test.standing != GT_STANDING_WITHIN && test.samples_needed == 0;
}

bool gt_race_keeps_limits(const gt_race *race, const gt_series *a, const gt_series *b)
{
    return a->failure == NULL && limit_rank(race, a) <= limit_rank(race, b);
}

gt_series *gt_race_leader(const gt_race *race)
{
    gt_series *leader = NULL;
    for (size_t i = 0; i < race->count; i++) {
        gt_series *series = race->entrants[i];
        if (series->failure != NULL)
            continue;
        if (leader == NULL) {
            leader = series;
            continue;
        }
        const gt_comparison gain = gt_compare(series, leader, &race->terms);
        const double behind = limit_rank(race, series) - limit_rank(race, leader);
        if (gain.rounds > 0 && (behind < 0 || (behind == 0 && gain.ratio > 1)))
            leader = series;
    }
    return leader;
}

static bool is_able(const entrant *one)
{
    return !one->lost && one->series->failure == NULL;
}

static want most(want a, want b)
{
    return a > b ? a : b;
}

static bool insists(const gt_race *race)
{
    return race->sampler->now_ns() < race->insist_ns;
}

static want want_of_limits(const gt_race *race, const gt_series *series)
{
    const gt_limit_test test = gt_test_limits(series, race->terms.goal);
    if (test.standing != GT_STANDING_UNDECIDED)
        return WANT_NONE;
    return insists(race) && test.miss <= 1 ? WANT_ANY_TIME : WANT_SPARE_TIME;
}

/* A second round shows whether the first met a stall, and a lead is followed up at once. One that
 * has lost is still of use while the leader may break a limit. */
static want want_of_rival(const gt_race *race, const gt_series *rival, const gt_series *first,
                          gt_comparison gain)
{
    if (gain.rounds < race->least_rounds)
        return WANT_ANY_TIME;
    if (gt_test_limits(rival, race->terms.goal).standing == GT_STANDING_BEYOND)
        return WANT_NONE;
    if (gain.order == GT_ORDER_BETTER && gain.rounds < GT_CONFIRMING_ROUNDS && race->aim_ns > 0)
        return WANT_ANY_TIME;
    if (insists(race) && gt_is_open_lead(gt_compare(first, rival, &race->terms)) &&
        gt_test_limits(first, race->terms.goal).miss <= 1)
        return WANT_ANY_TIME;
    const bool of_use = gain.ratio > 1 || (!race->against_first && limit_rank(race, first) > 0);
    const bool open = gain.rounds < 2 || gain.order == GT_ORDER_UNDECIDED ||
                      (race->precise && gain.rounds < GT_SHARPENING_ROUNDS &&
                       gain.margin > log(GT_WORTH_ADVISING));
    return most(of_use ? want_of_limits(race, rival) : WANT_NONE,
                open ? WANT_SPARE_TIME : WANT_NONE);
}

static want want_of_first(const gt_race *race, const gt_series *first)
{
    gt_arena arena = {0};
    const gt_samples samples = gt_series_since(&arena, first, race->terms.from_round);
    const size_t ever = gt_series_since(&arena, first, 1).count;
    gt_arena_release(&arena);
    const want limits = want_of_limits(race, first);
    if (samples.count < race->least_rounds || limits == WANT_ANY_TIME)
        return WANT_ANY_TIME;
    const double margin =
        race->precise && samples.count < GT_SHARPENING_ROUNDS
            ? gt_series_figures(first, race->terms.goal, race->terms.from_round).throughput_margin
            : 0;
    return ever < race->least_samples || (isfinite(margin) && margin > log(GT_TIE))
               ? WANT_SPARE_TIME
               : limits;
}

/* Puts the one that the others are compared with first; it runs whenever another does. When it runs
 * for its own sake, so does the closest rival, since a stall only tells in a shared round. */
static void weigh_wants(const gt_race *race, entrant *all)
{
    const gt_series *leader = race->against_first ? NULL : gt_race_leader(race);
    for (size_t i = 1; i < race->count; i++) {
        if (all[i].series != leader)
            continue;
        const entrant first = all[i];
        memmove(all + 1, all, i * sizeof *all);
        all[0] = first;
    }
    const want own = all[0].wants = want_of_first(race, all[0].series);
    entrant *closest = all;
    double closest_ratio = 0;
    for (entrant *one = all + 1; one < all + race->count; one++) {
        if (!is_able(one))
            continue;
        const gt_comparison gain = gt_compare(one->series, all[0].series, &race->terms);
        one->wants = want_of_rival(race, one->series, all[0].series, gain);
        all[0].wants = most(all[0].wants, one->wants);
        closest = gain.ratio > closest_ratio ? one : closest;
        closest_ratio = fmax(closest_ratio, gain.ratio);
    }
    closest->wants = most(closest->wants, own);
}

/* Those who want the round and fit in it. A first who is left alone runs only if all others are
 * out. */
static size_t pick_round(const gt_race *race, const entrant *all, gt_series **round)
{
    size_t count = 0;
    bool any_rival = false;
    int64_t end_ns = race->sampler->now_ns();
    for (const entrant *one = all; one < all + race->count; one++) {
        const int64_t cost_ns = race->sampler->cost_ns(race->sampler, one->series);
        const int64_t latest_ns = one->wants == WANT_ANY_TIME
                                      ? race->deadline_ns
                                      : gt_min_ns(race->aim_ns, race->deadline_ns);
        any_rival = any_rival || (one > all && is_able(one));
        if (is_able(one) && one->wants != WANT_NONE && end_ns + cost_ns <= latest_ns) {
            round[count++] = one->series;
            end_ns += cost_ns;
        } else if (one == all) {
            return 0;
        }
    }
    return count == 1 && any_rival ? 0 : count;
}

static bool run_round(gt_race *race, entrant *all, gt_series **round, size_t count, gt_error *error)
{
    const uint32_t number = ++race->store->rounds;
    gt_pcg32 random = gt_pcg32_seeded(race->seed, number);
    if (race->sampler->prepare != NULL)
        race->sampler->prepare(race->sampler, round, count, number);
    for (; count > 0; count--) {
        const size_t drawn = gt_pcg32_below(&random, (uint32_t)count);
        gt_series *series = round[drawn];
        round[drawn] = round[count - 1];
        do {
            if (!race->sampler->take(race->sampler, series, number, error))
                return false;
        } while (gt_series_wants_repeat(series) && race->sampler->now_ns() < race->deadline_ns);
        for (entrant *one = all; one < all + race->count; one++)
            one->lost |= one->series == series &&
                         !gt_sample_counts(&series->samples[series->count - 1], number);
    }
    return true;
}

bool gt_race_run(gt_race *race, gt_error *error)
{
    gt_arena arena = {0};
    entrant *all = GT_NEW(&arena, entrant, race->count);
    gt_series **round = GT_NEW(&arena, gt_series *, race->count);
    for (size_t i = 0; i < race->count; i++)
        all[i].series = race->entrants[i];
    bool ok = true;
    for (size_t rounds = 0; ok && race->count > 0; rounds++) {
        if (race->borrows_noise)
            race->terms.noise = gt_store_noise(race->store);
        weigh_wants(race, all);
        const size_t count = pick_round(race, all, round);
        if (count == 0 ||
            rounds >= (all[0].wants == WANT_ANY_TIME ? GT_MOST_INSISTED_ROUNDS : race->most_rounds))
            break;
        ok = run_round(race, all, round, count, error);
    }
    gt_arena_release(&arena);
    return ok;
}
