/* The device idles while the host reads the flag of an `until` after each pass. */
#include <math.h>

#include "advisors/words.h"
#include "base/clock.h"

/* Of a request's time that is left with empty kernels. */
static const double notable_share = 0.3;

void gt_rule_until_waits(gt_advisor *advisor)
{
    const gt_measured *winner = &advisor->evidence->verdict.winner;
    const gt_ceilings *ceilings = &advisor->evidence->ceilings;
    const double waits = round(winner->result.traffic.waits);
    if (waits == 0 || !ceilings->measured[GT_CEILING_LAUNCHES])
        return;
    const double rate = ceilings->throughput[GT_CEILING_LAUNCHES];
    const double share = fmin(gt_result_full_rate(&winner->result) / rate, 1);
    const double pass_ns =
        (double)gt_setting_count(&winner->setting, GT_KNOB_BATCH) * GT_SECOND / rate / waits;
    if (share < notable_share) {
        gt_find_fine(advisor, "The calls and waits of a loop take %.0f%% of a request's time.",
                     100 * share);
        return;
    }
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW,
                                  "The host waits for the device after each pass of a loop.");
    finding->evidence = gt_arena_format(
        advisor->arena,
        "A request reads the flag of `until` %.0f time%s. With empty kernels a pass still takes "
        "%s, which makes %.0f%% of a request's time.",
        waits, waits == 1 ? "" : "s", gt_say_time(advisor, pass_ns), 100 * share);
    finding->cause = "The device has nothing to do until the flag has come back.";
    finding->action =
        "Run several passes for each read of the flag, with a `repeat` inside the one "
        "that has the `until`, or move the loop into the kernel.";
    finding->not_tried = "It needs a change to the steps.";
}
