/* The PCIe link runs with fewer lanes, or at a lower generation, than it could. */
#include <math.h>

#include "advisors/watched.h"

static double bytes_a_second(gt_pcie link)
{
    const double lane =
        link.generation < 3 ? 0.25e9 * link.generation : ldexp(0.985e9, (int)link.generation - 3);
    return lane * link.lanes;
}

static const char *name_of(gt_arena *arena, gt_pcie link)
{
    return gt_arena_format(arena, "PCIe %u x%u", link.generation, link.lanes);
}

static bool is_reduced(const gt_observed *seen)
{
    return bytes_a_second(seen->link) < bytes_a_second(seen->top_link);
}

static void report(gt_advisor *advisor, const gt_device_info *device, const gt_observed *seen,
                   double copied)
{
    gt_arena *arena = advisor->arena;
    const gt_ceilings *ceilings = &advisor->evidence->ceilings;
    const bool binds = ceilings->has_bottleneck && ceilings->bottleneck == GT_CEILING_LINK;
    const gt_severity severity = binds                      ? GT_SEVERITY_HIGH
                                 : ceilings->has_bottleneck ? GT_SEVERITY_LOW
                                                            : GT_SEVERITY_MEDIUM;
    gt_finding *finding =
        gt_find(advisor, severity, "The link to %s runs at %s, and could at %s.", device->label,
                name_of(arena, seen->link), name_of(arena, seen->top_link));
    finding->evidence = gt_arena_format(
        arena, "Bare copies reached %s. This link carries %s at most, and the full one %s.",
        gt_format_bandwidth(arena, copied), gt_format_bandwidth(arena, bytes_a_second(seen->link)),
        gt_format_bandwidth(arena, bytes_a_second(seen->top_link)));
    finding->action = seen->link.lanes < seen->top_link.lanes
                          ? "Move the card to a slot with all its lanes, and check any riser and "
                            "the firmware's lane bifurcation. `lspci -vv` shows LnkCap and LnkSta."
                          : "Check the slot's generation, in the board's manual and its firmware. "
                            "`lspci -vv` shows LnkCap and LnkSta.";
    finding->not_tried = "It is a change to the hardware.";
}

/* Light traffic may leave a link at its idle speed, and a virtual machine may misreport it: bare
 * copies show both. */
static void judge_under_copies(gt_advisor *advisor, const gt_device_info *device,
                               const gt_result *result)
{
    const gt_observed *seen = &result->observed;
    const double copied = fmax(result->link.up, result->link.down);
    if (seen->link.lanes == 0)
        gt_find_unmeasured(advisor, "The speed and width of the link to %s.", device->label);
    else if (copied > 1.1 * bytes_a_second(seen->link))
        gt_find_unmeasured(advisor, "The link to %s: it claims %s, yet copies reached %s.",
                           device->label, name_of(advisor->arena, seen->link),
                           gt_format_bandwidth(advisor->arena, copied));
    else if (is_reduced(seen))
        report(advisor, device, seen, copied);
    else
        gt_find_fine(advisor, "The link to %s runs at its full %s.", device->label,
                     name_of(advisor->arena, seen->link));
}

void gt_rule_slow_link(gt_advisor *advisor)
{
    const gt_trials watched = gt_watched_trials(advisor);
    for (size_t i = 0; i < watched.count; i++) {
        const gt_trial *trial = watched.items[i];
        const gt_device_info *device = gt_watched_device(advisor, trial);
        if (device == NULL || device->shares_host_memory)
            continue;
        if (trial->request.kind != GT_TRIAL_LINK && is_reduced(&trial->result.observed)) {
            const gt_request copies = {
                .kind = GT_TRIAL_LINK, .setting = trial->request.setting, .watched = true};
            trial = gt_ask_trial(advisor, "copies", &copies, 2);
        }
        if (trial != NULL)
            judge_under_copies(advisor, device, &trial->result);
    }
}
