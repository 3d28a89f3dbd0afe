#include "base/clock.h"
#include "capture/captured.h"
#include "engines/pipeline/table.h"
#include "trials/session.h"

_Static_assert((int)GT_CAPTURED_ITEMS == GT_FEW_VARIANTS, "a replay must check every item");

static bool replay_in(gt_session *session, int64_t batch, gt_error *error)
{
    if (!gt_session_plan(session, &(gt_overrides){0}, error) ||
        !gt_session_require_device(session, error))
        return false;
    gt_request request = {GT_TRIAL_THROUGHPUT, GT_PHASE_BASELINE, session->sweep.baseline,
                          .window_ns = GT_MS};
    gt_setting_put(&request.setting, "batch", gt_integer(batch));
    const gt_trial *trial = gt_session_measure(session, &request, error);
    if (trial == NULL)
        return false;
    const gt_result *result = &trial->result;
    if (result->status != GT_STATUS_OK)
        return GT_FAIL(error, GT_ERROR_WRONG, "its replay %s: %s",
                       gt_status_phrase(result->status, false), result->detail);
    return result->verified || GT_FAIL(error, GT_ERROR_WRONG, "its replay is not verified: %s",
                                       result->unverified_reason);
}

bool gt_capture_replay(gt_captured *self, int64_t batch, gt_error *error)
{
    if (!gt_capture_write_workload(self, error))
        return false;
    gt_arena arena = {0};
    gt_session session;
    const bool ok =
        gt_session_init(&session, &arena,
                        gt_path_join(&arena, self->spec->folder, GT_CAPTURED_WORKLOAD), error) &&
        replay_in(&session, batch, error);
    gt_session_release(&session);
    gt_arena_release(&arena);
    if (!ok && error->kind == GT_ERROR_INPUT)
        error->kind = GT_ERROR_WRONG;
    return ok;
}
