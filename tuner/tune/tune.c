/* The phases of a run, in order. */
#include "tune/tune.h"

#include "advisors/explain.h"
#include "base/clock.h"
#include "engines/command/command.h"
#include "tune/tuner.h"

/* The noise assumed of single short windows, until a final has measured it. */
static const double unconfirmed_noise = 0.1;
enum {
    MOST_FINALS = 3
};

static void on_trial(void *context, const gt_trial *trial)
{
    gt_tuner *tuner = context;
    if (trial->request.kind == GT_TRIAL_THROUGHPUT && trial->request.environment_count == 0)
        gt_tuner_note(tuner, trial);
    const gt_candidate *leader = tuner->leader = gt_tuner_best(tuner, NULL);
    const gt_metrics *best =
        leader && leader->log_miss <= 0 ? &leader->trial->result.metrics : NULL;
    if (tuner->evidence->confirmed && tuner->evidence->goal_met)
        best = &tuner->evidence->winner.result.metrics;
    const gt_progress progress = {
        .trial = trial,
        .trial_count = tuner->session->trials.count,
        .best = best,
        .left_ns = tuner->budget_ns == GT_FOREVER ? GT_FOREVER : gt_tuner_left_ns(tuner, 1),
    };
    tuner->options->on_progress(tuner->options->context, &progress);
}

static gt_measured from_candidate(const gt_candidate *candidate, const gt_setting *otherwise)
{
    if (candidate == NULL)
        return (gt_measured){.setting = *otherwise, .result.status = GT_STATUS_NOT_MEASURED};
    return (gt_measured){.setting = *gt_candidate_setting(candidate),
                         .result = candidate->trial->result};
}

/* Sets the winner and the baseline from the short trials alone. */
static void take_best_so_far(gt_tuner *tuner)
{
    gt_evidence *evidence = tuner->evidence;
    const gt_setting *baseline = &tuner->sweep->baseline;
    const gt_candidate *best = tuner->leader;
    evidence->baseline = from_candidate(gt_tuner_find(tuner, baseline), baseline);
    evidence->winner = best != NULL ? from_candidate(best, baseline) : evidence->baseline;
    evidence->goal_met =
        best != NULL && gt_goal_broken_limit(tuner->goal, &evidence->winner.result.metrics) == NULL;
    evidence->confirmed = false;
    evidence->stored_setting_kept = false;
    evidence->noise = unconfirmed_noise;
    evidence->effect_count = 0;
    evidence->effect_noise = 0;
}

/* A setting that has been wrong once, in any phase, never wins. */
static bool winner_stands(const gt_tuner *tuner)
{
    return gt_candidate_is_ok(gt_tuner_find(tuner, &tuner->evidence->winner.setting));
}

/* If all finalists fail or break a limit on a longer look, others from the search get their turn.
 */
static bool confirm(gt_tuner *tuner, gt_error *error)
{
    const gt_evidence *evidence = tuner->evidence;
    for (size_t finals = 0; finals < MOST_FINALS; finals++) {
        gt_finalists finalists = {0};
        if (!gt_tuner_shortlist(tuner, &finalists, error))
            return false;
        take_best_so_far(tuner);
        if (finalists.count > 0 && !gt_tuner_hold_final(tuner, &finalists, GT_SHARE_CONFIRM, error))
            return false;
        if (!winner_stands(tuner))
            take_best_so_far(tuner);
        const gt_candidate *best = tuner->leader;
        if ((evidence->goal_met && evidence->confirmed) || best == NULL || best->log_miss > 0 ||
            gt_tuner_left_ns(tuner, GT_SHARE_CONFIRM) <= 0)
            break;
    }
    return true;
}

/* A further final. The winner stays if that confirms nobody. */
static bool hold_rematch(gt_tuner *tuner, const gt_finalists *finalists, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    const gt_evidence before = *evidence;
    if (finalists->count > 1 && gt_tuner_left_ns(tuner, GT_SHARE_CONFIRM - 0.03) > 0 &&
        !gt_tuner_hold_final(tuner, finalists, GT_SHARE_CONFIRM + 0.04, error))
        return false;
    if (!evidence->goal_met || !evidence->confirmed)
        *evidence = before;
    if (!winner_stands(tuner))
        take_best_so_far(tuner);
    return true;
}

/* When auditions have ruled the leaders out, the winner may be far behind the best that is left. */
static bool try_roomy_setting(gt_tuner *tuner, gt_error *error)
{
    if (tuner->log_stray == 0 || !tuner->evidence->goal_met || !tuner->evidence->confirmed)
        return true;
    const gt_setting winner = tuner->evidence->winner.setting;
    gt_finalists finalists = {0};
    gt_finalists_add(&finalists, &winner);
    gt_finalists_add_roomy(&finalists, tuner);
    return hold_rematch(tuner, &finalists, error);
}

static bool explain(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    if (!gt_tuner_explain(tuner, error))
        return false;
    const gt_setting explained = evidence->winner.setting;
    const gt_finalists challengers = gt_tuner_challengers(tuner);
    if (!hold_rematch(tuner, &challengers, error))
        return false;
    if (evidence->goal_met && !gt_setting_equal(&evidence->winner.setting, &explained) &&
        !gt_tuner_explain(tuner, error))
        return false;
    gt_tuner_settle_effects(tuner);
    return true;
}

static bool run_phases(gt_tuner *tuner, gt_error *error)
{
    if (!gt_tuner_search(tuner, error) || !confirm(tuner, error) ||
        !try_roomy_setting(tuner, error))
        return false;
    if (tuner->evidence->goal_met && !explain(tuner, error))
        return false;
    return !tuner->evidence->goal_met || tuner->command ||
           (gt_tuner_recheck(tuner, error) && gt_tuner_find_ceilings(tuner, error));
}

/* The advisors' trials are checked like any others, and may catch the winner out. */
static bool advise(gt_tuner *tuner, gt_error *error)
{
    if (!gt_tuner_advise(tuner, error))
        return false;
    if (!tuner->evidence->goal_met || winner_stands(tuner))
        return true;
    take_best_so_far(tuner);
    tuner->evidence->ceilings = (gt_ceilings){0};
    return gt_tuner_advise(tuner, error);
}

static void conclude(gt_tuner *tuner)
{
    const gt_session *session = tuner->session;
    gt_evidence *evidence = tuner->evidence;
    gt_error ignored;
    evidence->trials = session->trials;
    if (tuner->command)
        evidence->command = gt_command_line(tuner->arena, session->workload, session->host,
                                            &evidence->winner.setting, &ignored);
    for (size_t i = 0; i < evidence->effect_count; i++)
        evidence->effects[i].why = gt_explain_effect(tuner->arena, evidence, &evidence->effects[i]);
}

bool gt_tune(gt_session *session, const gt_tune_options *options, gt_outcome *outcome,
             gt_error *error)
{
    const gt_workload *workload = session->workload;
    *outcome = (gt_outcome){.evidence = {.engine = workload->engine,
                                         .goal = workload->goal,
                                         .machine = &session->machine,
                                         .workload_digest = session->digest,
                                         .baseline_assumed = session->sweep.baseline_assumed,
                                         .fixed = session->sweep.fixed,
                                         .fixed_count = session->sweep.fixed_count}};
    const int64_t budget_ns = gt_tune_budget_ns(workload, options);
    gt_tuner tuner = {
        .session = session,
        .arena = session->arena,
        .sweep = &session->sweep,
        .goal = &workload->goal,
        .options = options,
        .outcome = outcome,
        .evidence = &outcome->evidence,
        .command = workload->engine == GT_ENGINE_COMMAND,
        .budget_ns = budget_ns,
        .request_rates = GT_NEW(session->arena, double, session->machine.device_count),
        .dropped = GT_NEW(session->arena, bool, session->machine.device_count),
    };
    session->build_timeout_ns =
        gt_min_ns(session->build_timeout_ns,
                  gt_max_ns(gt_max_ns(budget_ns / 3, 10 * GT_SECOND), workload->timeout_ns));
    gt_tuner_recall(&tuner);
    session->on_trial = on_trial;
    session->context = &tuner;
    const bool ok = options->part == GT_PART_SEARCH
                        ? gt_tuner_search(&tuner, error)
                        : run_phases(&tuner, error) && advise(&tuner, error);
    session->on_trial = NULL;
    session->context = NULL;
    if (!ok && !outcome->evidence.confirmed) {
        take_best_so_far(&tuner);
        outcome->evidence.budget_needed_ns = 0; /* the budget was not what stopped it */
    }
    conclude(&tuner);
    return ok;
}
