/* The phases of a run, in order. */
#include "tune/tune.h"

#include "base/clock.h"
#include "engines/command/command.h"
#include "tune/tuner.h"

static int64_t likely_left_ns(const gt_tuner *tuner)
{
    const int64_t aim_ns = gt_tuner_aim_ns(tuner, GT_RUN_ADVISE) - gt_clock_ns();
    const gt_trials *trials = &tuner->session->trials;
    if (tuner->session->workload->command.watch &&
        (tuner->screened_only || tuner->candidate_count == 0))
        return gt_min_ns(
            gt_tuner_left_ns(tuner, 1),
            gt_max_ns(aim_ns, trials->items[0]->cost_ns *
                                  gt_max_ns(GT_USUAL_WATCHED_RUNS - (int64_t)trials->count, 1)));
    return aim_ns > 0 ? aim_ns : gt_tuner_left_ns(tuner, 1);
}

static void on_trial(void *context, const gt_trial *trial)
{
    gt_tuner *tuner = context;
    if (gt_trial_is_sample(trial))
        gt_tuner_note(tuner, trial);
    const gt_candidate *leader = tuner->leader = gt_tuner_best(tuner, NULL);
    const gt_verdict *verdict = &tuner->evidence->verdict;
    const gt_metrics *best =
        leader && leader->log_miss <= 0 ? &leader->trial->result.metrics : NULL;
    const gt_progress progress = {
        .trial = trial,
        .trial_count = tuner->session->trials.count,
        .best = verdict->confirmed && verdict->goal_met ? &verdict->winner.result.metrics : best,
        .left_ns = tuner->budget_ns == GT_FOREVER ? GT_FOREVER : likely_left_ns(tuner),
    };
    tuner->options->on_progress(tuner->options->context, &progress);
}

/* Takes over the trials of an interrupted run, or of shards, as if they had just been measured.
 * A shard's runs have warmed another node's caches, not these. */
static void recall(gt_tuner *tuner)
{
    const gt_trials *earlier = &tuner->options->earlier;
    int64_t spent_ns = 0;
    for (size_t i = 0; i < earlier->count; i++) {
        gt_session_record(tuner->session, earlier->items[i], NULL);
        gt_tuner_note(tuner, earlier->items[i]);
        spent_ns = gt_min_ns(spent_ns + earlier->items[i]->cost_ns, GT_FOREVER);
    }
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        tuner->search_trials += tuner->candidates[i]->in_space;
        tuner->candidates[i]->series->warm &= tuner->options->part != GT_PART_AFTER_SEARCH;
    }
    tuner->leader = gt_tuner_best(tuner, NULL);
    /* The search goes on with the rest of its time, and the later phases have all of theirs. */
    if (tuner->options->part != GT_PART_AFTER_SEARCH)
        tuner->session->start_ns -=
            gt_min_ns(spent_ns, gt_tuner_moment(tuner, GT_SHARE_POLISH) - tuner->session->start_ns);
}

/* Later trials are checked like any others, and a winner that they catch out doesn't stay. */
static bool run_phases(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    const gt_series *winner = NULL;
    tuner->search_end_ns = gt_clock_ns();
    do {
        evidence->ceilings = (gt_ceilings){0};
        if (!gt_tuner_decide(tuner, error) || !gt_tuner_try_rates(tuner, error) ||
            !gt_tuner_find_ceilings(tuner, error) || !gt_tuner_advise(tuner, error))
            return false;
        winner = gt_store_find(&tuner->session->store, &evidence->verdict.winner.setting);
    } while (evidence->verdict.goal_met && winner->failure != NULL);
    return true;
}

static void conclude(gt_tuner *tuner)
{
    const gt_session *session = tuner->session;
    gt_evidence *evidence = tuner->evidence;
    const gt_verdict *verdict = &evidence->verdict;
    gt_error ignored;
    evidence->trials = session->trials;
    gt_tuner_find_trade_offs(tuner);
    if (tuner->facts != NULL)
        gt_tuner_add_program_advice(tuner);
    if (!tuner->command)
        return;
    evidence->command = gt_command_line(tuner->arena, session->workload, session->host,
                                        &verdict->winner.setting, &ignored);
    evidence->invocations =
        gt_command_invocations(tuner->arena, session->workload, session->host,
                               &verdict->winner.setting, &evidence->invocation_count);
}

bool gt_tune(gt_session *session, const gt_tune_options *options, gt_outcome *outcome,
             gt_error *error)
{
    const gt_workload *workload = session->workload;
    *outcome = (gt_outcome){.evidence = {.engine = workload->engine,
                                         .goal = workload->goal,
                                         .load = workload->load,
                                         .machine = &session->machine,
                                         .workload_digest = session->digest,
                                         .lines = session->workload->lines,
                                         .has_server = workload->command.server != NULL,
                                         .fixes = workload->command.fixes,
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
        .baseline = gt_session_series(session, &session->sweep.baseline),
    };
    session->build_timeout_ns =
        gt_min_ns(session->build_timeout_ns,
                  gt_max_ns(gt_max_ns(budget_ns / 3, 10 * GT_SECOND), workload->timeout_ns));
    gt_tuner_set_rates_aside(&tuner);
    session->on_trial = on_trial;
    session->context = &tuner;
    bool ok = !workload->command.watch || gt_tuner_study_program(&tuner, error);
    recall(&tuner);
    ok = ok && (tuner.screened_only || gt_tuner_search(&tuner, error)) &&
         (options->part == GT_PART_SEARCH || run_phases(&tuner, error));
    session->on_trial = NULL;
    session->context = NULL;
    if (!ok && !outcome->evidence.verdict.confirmed) {
        outcome->evidence.verdict = gt_tuner_best_so_far(&tuner);
        outcome->evidence.verdict.budget_needed_ns = 0; /* the budget was not what stopped it */
    }
    conclude(&tuner);
    return ok;
}
