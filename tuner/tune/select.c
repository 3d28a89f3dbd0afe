/* The race among the settings that the search nominates. */
#include <math.h>

#include "decide/constants.h"
#include "tune/tuner.h"

/* Fewer changes for the user, then less memory, and then what was tried first, since the search's
 * first trials don't depend on its seed. */
static bool is_simpler(const gt_tuner *tuner, const gt_series *a, const gt_series *b)
{
    const double saved = gt_result_memory_bytes(&gt_tuner_find(tuner, b->setting)->trial->result) -
                         gt_result_memory_bytes(&gt_tuner_find(tuner, a->setting)->trial->result);
    if (gt_tuner_changes_in(tuner, a) != gt_tuner_changes_in(tuner, b))
        return gt_tuner_changes_in(tuner, a) < gt_tuner_changes_in(tuner, b);
    return fabs(saved) > 0 ? saved > 0 : a->index < b->index;
}

/* The profile's setting, or NULL. A baseline has its chance in the headline, and needs no other. */
static const gt_setting *incumbent(const gt_tuner *tuner)
{
    const gt_setting *stored = tuner->options->stored;
    return stored != NULL && !gt_setting_equal(stored, tuner->baseline->setting) ? stored : NULL;
}

/* In the order in which they are kept when time is short. A short trial can pass a limit by luck,
 * so each of the last nominees has more room to spare than all before it. */
static void nominate(gt_tuner *tuner, gt_race *race, gt_candidate *const *ranking, size_t count)
{
    const gt_setting *stored = incumbent(tuner);
    if (stored != NULL && gt_tuner_is_eligible(tuner, gt_tuner_find(tuner, stored)))
        gt_tuner_enter(tuner, race, gt_tuner_find(tuner, stored)->series);
    gt_series *simplest = ranking[0]->series;
    for (size_t i = 1; i < count; i++) {
        if (gt_candidate_loss(ranking[i]) <= GT_WORTH_ADVISING * gt_candidate_loss(ranking[0]) &&
            is_simpler(tuner, ranking[i]->series, simplest))
            simplest = ranking[i]->series;
    }
    gt_tuner_enter(tuner, race, simplest);
    const size_t leaders =
        tuner->goal->limits.count > 0 ? GT_MOST_FINALISTS / 2 : GT_MOST_FINALISTS;
    double least_log_miss = ranking[0]->log_miss;
    for (size_t i = 1; i < count && race->count < GT_MOST_FINALISTS; i++) {
        const bool close =
            gt_candidate_loss(ranking[i]) <= GT_ONE_SAMPLE_OFF * gt_candidate_loss(ranking[0]);
        const bool safer = ranking[i]->log_miss < least_log_miss - log(GT_ONE_SAMPLE_OFF) / 2;
        if (!(close && race->count < leaders) && !safer)
            continue;
        gt_tuner_enter(tuner, race, ranking[i]->series);
        least_log_miss = fmin(least_log_miss, ranking[i]->log_miss);
    }
}

/* The profile's setting stays unless the leader is shown to be better, or is far ahead. Of others
 * over which its lead is not worth pursuing, the simplest wins. */
static gt_series *settle_ties(const gt_tuner *tuner, const gt_race *race, gt_series *leader)
{
    const gt_setting *stored = incumbent(tuner);
    gt_series *winner = leader;
    for (size_t i = 0; i < race->count; i++) {
        gt_series *other = race->entrants[i];
        const gt_comparison lead = gt_compare(leader, other, &race->terms);
        if (!gt_race_keeps_limits(race, other, leader) || lead.rounds == 0 ||
            lead.order == GT_ORDER_BETTER || lead.ratio > GT_ONE_SAMPLE_OFF)
            continue;
        if (stored != NULL && gt_setting_equal(other->setting, stored))
            return other;
        if (lead.ratio < GT_WORTH_PURSUING && is_simpler(tuner, other, winner))
            winner = other;
    }
    return winner;
}

bool gt_tuner_select(gt_tuner *tuner, gt_series **winner, gt_error *error)
{
    for (*winner = NULL; *winner == NULL;) { /* until one hasn't failed */
        size_t count = 0;
        gt_candidate **ranking = gt_tuner_ranking(tuner, &count);
        if (count == 0)
            return true;
        gt_race race = gt_tuner_race(tuner, GT_RUN_SELECT, ranking[0]->series);
        nominate(tuner, &race, ranking, count);
        race.least_samples = GT_LEAST_SAMPLES;
        if (race.count > 1 && !gt_race_run(&race, error))
            return false;
        gt_series *leader = gt_race_leader(&race);
        *winner = leader != NULL ? settle_ties(tuner, &race, leader) : NULL;
    }
    return true;
}
