/* Serves the advisors' questions from what is left of the budget. */
#include "advisors/advisor.h"
#include "decide/constants.h"
#include "decide/figures.h"
#include "tune/tuner.h"

enum {
    MOST_TURNS = 10
};

/* One that would be cut off is not begun: that would cost its worker too. */
static bool run_trial(gt_tuner *tuner, gt_request request, const gt_trial **trial, gt_error *error)
{
    gt_session *session = tuner->session;
    request.phase = GT_PHASE_ADVISE;
    if (request.window_ns == 0)
        request.window_ns =
            gt_max_ns(GT_RACE_WINDOW_NS, gt_tuner_window_ns(tuner, GT_RACE_WINDOW_NS));
    const bool loop = request.kind == GT_TRIAL_THROUGHPUT || request.kind == GT_TRIAL_TIMELINE;
    if (loop && request.allowance_ns == 0)
        request.allowance_ns = gt_tuner_allowance_ns(tuner, &request.setting);
    session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    const gt_series *series = gt_session_series(session, &request.setting);
    if (gt_clock_ns() + (loop ? gt_session_cost_ns(session, &request, series) : 0) >=
        session->cutoff_ns) {
        gt_trial *refused = GT_NEW(tuner->arena, gt_trial, 1);
        *refused =
            (gt_trial){.request = request,
                       .result = {.status = GT_STATUS_NOT_MEASURED, .detail = GT_NO_TIME_LEFT}};
        *trial = refused;
        return true;
    }
    *trial = gt_session_measure(session, &request, error);
    return *trial != NULL;
}

static bool is_raced_with(const gt_question *other, const gt_question *question)
{
    return !other->answered && other->key == NULL && other->glance == question->glance &&
           gt_setting_equal(&other->change.from.setting, &question->change.from.setting);
}

/* All changes from one setting share a race. It leaves spare time for later questions. */
static bool race_changes(gt_tuner *tuner, gt_advisor *advisor, const gt_question *question,
                         gt_error *error)
{
    gt_session *session = tuner->session;
    const gt_question first = *question;
    gt_series *from = gt_session_series(session, &first.change.from.setting);
    gt_race race = gt_tuner_race(tuner, GT_RUN_ADVISE, from);
    gt_tuner_enter(tuner, &race, gt_session_series(session, &first.change.to.setting));
    for (size_t i = 0; i < advisor->question_count; i++) {
        const gt_question *other = advisor->questions[i];
        if (is_raced_with(other, &first))
            gt_tuner_enter(tuner, &race, gt_session_series(session, &other->change.to.setting));
    }
    race.terms.from_round = tuner->knobs_from > 0 ? tuner->knobs_from : 1;
    race.least_rounds = first.glance ? 1 : race.least_rounds;
    race.aim_ns = gt_clock_ns() + (race.aim_ns - gt_clock_ns()) / (first.glance ? 8 : 2);
    race.precise = !first.glance;
    if (!gt_race_run(&race, error))
        return false;
    for (size_t i = 0; i < advisor->question_count; i++) {
        gt_question *other = advisor->questions[i];
        if (!is_raced_with(other, &first))
            continue;
        const gt_series *to = gt_session_series(session, &other->change.to.setting);
        other->change = (gt_change){gt_series_figures(from, tuner->goal, race.terms.from_round),
                                    gt_series_figures(to, tuner->goal, race.terms.from_round),
                                    gt_compare(to, from, &race.terms), NULL};
        gt_answer_change(advisor, other);
    }
    return true;
}

static gt_question *most_valuable(const gt_advisor *advisor)
{
    gt_question *best = NULL;
    for (size_t i = 0; i < advisor->question_count; i++) {
        gt_question *next = advisor->questions[i];
        best = !next->answered && (best == NULL || next->worth > best->worth) ? next : best;
    }
    return best;
}

static bool serve(gt_tuner *tuner, gt_advisor *advisor, gt_error *error)
{
    for (gt_question *next; (next = most_valuable(advisor)) != NULL;) {
        if (next->key == NULL ? !race_changes(tuner, advisor, next, error)
                              : !run_trial(tuner, next->request, &next->trial, error))
            return false;
        next->answered = true;
    }
    return true;
}

static bool take_timeline(gt_tuner *tuner, const gt_measured *of, const gt_result **timeline,
                          gt_error *error)
{
    *timeline = NULL;
    if (tuner->command || of->result.status != GT_STATUS_OK)
        return true;
    const gt_trial *trial;
    if (!run_trial(tuner, (gt_request){.kind = GT_TRIAL_TIMELINE, .setting = of->setting}, &trial,
                   error))
        return false;
    if (trial->result.status == GT_STATUS_OK && trial->result.span_count > 0)
        *timeline = &trial->result;
    return true;
}

static bool take_timelines(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    if (!take_timeline(tuner, &evidence->verdict.winner, &evidence->winner_timeline, error))
        return false;
    if (!gt_setting_equal(&evidence->verdict.winner.setting, &evidence->verdict.baseline.setting))
        return take_timeline(tuner, &evidence->verdict.baseline, &evidence->baseline_timeline,
                             error);
    evidence->baseline_timeline = evidence->winner_timeline;
    return true;
}

bool gt_tuner_advise(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    gt_advisor advisor = {.arena = tuner->arena, .evidence = evidence};
    if (tuner->screened_only)
        advisor.no_trials = "It would take further runs, which --thorough makes.";
    bool ok = take_timelines(tuner, error);
    for (size_t turns = 0;; turns++) {
        if (!ok || turns == MOST_TURNS)
            advisor.no_trials = "The run ended before it could be tried.";
        evidence->trials = tuner->session->trials;
        if (gt_advise(&advisor))
            break;
        ok = serve(tuner, &advisor, error);
    }
    evidence->advice = advisor.advice;
    return ok;
}
