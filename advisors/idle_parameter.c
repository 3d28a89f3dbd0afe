/* A parameter's values never reach the kernels. */
#include "advisors/advisor.h"

/* The builds that this takes would crash or hang again. */
static bool any_build_is_unsafe(const gt_trials *trials)
{
    for (size_t i = 0; i < trials->count; i++) {
        const gt_trial *trial = trials->items[i];
        if (gt_trial_is_sample(trial) && (trial->result.status == GT_STATUS_CRASHED ||
                                          trial->result.status == GT_STATUS_TIMED_OUT))
            return true;
    }
    return false;
}

void gt_rule_idle_parameter(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_request request = {.kind = GT_TRIAL_CODE, .setting = evidence->verdict.winner.setting};
    if (gt_setting_parameters(&request.setting).count == 0 ||
        any_build_is_unsafe(&evidence->trials))
        return;
    const gt_trial *trial = gt_ask_trial(advisor, "code", &request, 1);
    if (trial == NULL)
        return;
    if (trial->result.status != GT_STATUS_OK)
        gt_find_unmeasured(advisor, "Whether each parameter changes the code was not checked.");
    if (trial->result.idle_parameters == NULL)
        return;
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_HIGH, "A parameter never reaches the kernels.");
    finding->evidence = trial->result.idle_parameters;
    finding->action = "Check its name under `defines` against the source. A default in the source "
                      "belongs between #ifndef and #endif.";
}
