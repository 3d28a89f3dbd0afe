/* Two devices give different outputs for the same inputs. */
#include "advisors/advisor.h"

void gt_rule_devices_disagree(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const char *today = gt_setting_word(&evidence->baseline.setting, GT_KNOB_DEVICE);
    const gt_trial *other = NULL;
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const gt_trial *trial = evidence->trials.items[i];
        if (trial->result.devices_differ != NULL)
            other = trial;
    }
    if (other == NULL)
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_MEDIUM, "%s and %s give different results.",
                                  today, gt_setting_word(&other->request.setting, GT_KNOB_DEVICE));
    finding->evidence = other->result.devices_differ;
    finding->action = "Find out which of them is right before you change devices.";
}
