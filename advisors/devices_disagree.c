/* Two devices give different outputs for the same inputs. */
#include "advisors/settings.h"
#include "advisors/words.h"

/* The trial of the winner's device if that disagrees, or else of any that does. */
static const gt_trial *dissenter(const gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_device_info *winner = gt_device_of(advisor, &evidence->verdict.winner.setting);
    const gt_trial *found = NULL;
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const gt_trial *trial = evidence->trials.items[i];
        if (trial->result.devices_differ != NULL &&
            (found == NULL || gt_device_of(advisor, &trial->request.setting) == winner))
            found = trial;
    }
    return found;
}

static void remark(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_device_info *own = gt_device_of(advisor, &evidence->verdict.baseline.setting);
    bool others = false;
    bool verified = false;
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const gt_trial *trial = evidence->trials.items[i];
        if (trial->request.kind == GT_TRIAL_THROUGHPUT && trial->result.status == GT_STATUS_OK &&
            gt_device_of(advisor, &trial->request.setting) != own) {
            others = true;
            verified = verified || trial->result.verified;
        }
    }
    if (verified && evidence->verdict.baseline.result.verified)
        gt_find_fine(advisor, "No device's results were found to differ from the baseline's.");
    else if (others)
        gt_find_unmeasured(advisor, "The outputs were not verified on both devices.");
}

void gt_rule_devices_disagree(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_trial *other = dissenter(advisor);
    if (other == NULL) {
        remark(advisor);
        return;
    }
    const bool advised =
        evidence->verdict.winner.result.devices_differ != NULL && !gt_baseline_stands(evidence);
    gt_finding *finding = gt_find(advisor, advised ? GT_SEVERITY_HIGH : GT_SEVERITY_MEDIUM,
                                  "Results differ between %s and %s.",
                                  gt_say_device(advisor, &evidence->verdict.baseline.setting),
                                  gt_say_device(advisor, &other->request.setting));
    finding->evidence =
        gt_arena_format(advisor->arena, "For the same inputs, %s.", other->result.devices_differ);
    finding->action = gt_arena_format(
        advisor->arena,
        "Find out which is right before you change devices. Give the output an `expect`, build "
        "without %s, and look for races with %s. If it is only rounding, raise `verify.rtol`.",
        gt_say_for_engine(advisor, "-cl-fast-relaxed-math", "--use_fast_math"),
        gt_say_for_engine(advisor, "oclgrind --data-races", "compute-sanitizer"));
}
