#include "trials/reads.h"

#include "model/facts.h"
#include "trials/sampler.h"

/* The setting's Nth such trial, from 0. */
static const gt_trial *reads_of(gt_session *session, const gt_setting *setting, size_t number,
                                gt_error *error)
{
    for (size_t i = 0; i < session->trials.count; i++) {
        const gt_trial *trial = session->trials.items[i];
        if (trial->request.kind == GT_TRIAL_READS &&
            gt_setting_equal(&trial->request.setting, setting) && number-- == 0)
            return trial;
    }
    const gt_request request = {
        .kind = GT_TRIAL_READS, .phase = GT_PHASE_CONFIRM, .setting = *setting};
    const gt_trial *trial = gt_session_measure(session, &request, error);
    if (trial != NULL && trial->result.status == GT_STATUS_OK)
        gt_session_series(session, setting)->warm = true;
    return trial;
}

static bool agree(const gt_trial *a, const gt_trial *b)
{
    return a->result.status == GT_STATUS_OK && b->result.status == GT_STATUS_OK &&
           a->result.facts->digest.hash == b->result.facts->digest.hash &&
           a->result.facts->digest.reads == b->result.facts->digest.reads;
}

static const char *doubt_of_unfinished(const gt_trial *trial)
{
    return trial->result.status == GT_STATUS_NOT_MEASURED
               ? "the budget had no time to check what it reads back"
               : "the run that was to check what it reads back failed";
}

static const char *doubt_of_agreement(const gt_digest *digest)
{
    if (digest->unseen > 0)
        return "the copies that it reads back agree, but results may also reach it in ways that "
               "can't be seen from outside, such as through pinned memory";
    return digest->reads == 0 ? "it reads nothing back from a device" : NULL;
}

/* The trial is the session's own, and nothing has been concluded from it. */
static void put_out(gt_session *session, const gt_trial *trial)
{
    if (trial->result.status == GT_STATUS_OK)
        ((gt_trial *)trial)->result =
            (gt_result){.status = GT_STATUS_WRONG_OUTPUT,
                        .detail = "it reads back other bytes than it does with no fix"};
    gt_session_series(session, &trial->request.setting)->failure = trial;
}

bool gt_session_check_reads(gt_session *session, const gt_setting *setting, gt_reads_check *check,
                            gt_error *error)
{
    const gt_setting plain =
        gt_command_unfixed(session->arena, &session->workload->command, setting);
    const bool has_fixes = !gt_setting_equal(&plain, setting);
    const gt_trial *right = reads_of(session, &plain, 0, error);
    const gt_trial *own = right != NULL ? reads_of(session, setting, !has_fixes, error) : NULL;
    if (own == NULL)
        return false;
    *check = (gt_reads_check){0};
    if (agree(own, right)) {
        check->doubt = doubt_of_agreement(&own->result.facts->digest);
        return true;
    }
    if (right->result.status != GT_STATUS_OK || own->result.status == GT_STATUS_NOT_MEASURED) {
        check->doubt = doubt_of_unfinished(right->result.status != GT_STATUS_OK ? right : own);
        return true;
    }
    const gt_trial *again = reads_of(session, &plain, 1, error);
    if (again == NULL)
        return false;
    const bool is_erratic = again->result.status == GT_STATUS_OK && !agree(again, right);
    check->failed = has_fixes && (own->result.status != GT_STATUS_OK || !is_erratic);
    if (check->failed)
        put_out(session, own);
    else
        check->doubt = is_erratic ? "what it reads back differs from run to run, with no fix too"
                                  : doubt_of_unfinished(again);
    return true;
}
