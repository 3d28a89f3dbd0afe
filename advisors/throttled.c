/* The device, or the processor, lowers its clock under this load. */
#include "advisors/watched.h"
#include "base/text.h"

static const double often = 0.3;
/* A card at its power cap that still runs this near its top clock loses little. */
static const double near_top = 0.9;

static void judge_processor(gt_advisor *advisor, const gt_observed *seen)
{
    if (seen->cpu_overheats.value < 1 || gt_advice_find(&advisor->advice, advisor->rule) != NULL)
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "The processor slows down for heat.");
    finding->evidence =
        gt_arena_format(advisor->arena, "The kernel counted %.0f such events during a short trial.",
                        seen->cpu_overheats.value);
    finding->action = "Improve its cooling, or use fewer cores.";
    finding->not_tried = "Cooling can't be changed from here.";
}

static void judge_device(gt_advisor *advisor, const gt_device_info *device, const gt_observed *seen)
{
    if (!seen->hot.known && !seen->capped.known) {
        gt_find_unmeasured(advisor, "Throttling of %s: its driver doesn't tell.", device->label);
        return;
    }
    const bool clocks = seen->clock_mhz.known && seen->top_clock_mhz.known;
    const bool hot = seen->hot.value >= often;
    if (!hot && (seen->capped.value < often ||
                 (clocks && seen->clock_mhz.value >= near_top * seen->top_clock_mhz.value))) {
        gt_find_fine(advisor, "%s was not throttled in a short trial.", device->label);
        return;
    }
    gt_finding *finding =
        gt_find(advisor, hot ? GT_SEVERITY_MEDIUM : GT_SEVERITY_LOW, "%s slows down %s.",
                device->label, hot ? "for heat" : "to stay within its power limit");
    gt_text text = {.arena = advisor->arena};
    gt_text_format(&text, "Under load it was at its %s limit %.0f%% of the time",
                   hot ? "temperature" : "power", 100 * (hot ? seen->hot : seen->capped).value);
    if (clocks)
        gt_text_format(&text, ", and ran at %.0f of %.0f MHz", seen->clock_mhz.value,
                       seen->top_clock_mhz.value);
    gt_text_add(&text, ".");
    finding->evidence = gt_text_string(&text);
    finding->action = hot ? "Improve its cooling: fans, dust, and room between cards."
                          : "Raise the limit if its supply allows: `nvidia-smi --power-limit`, or "
                            "power1_cap under /sys/class/hwmon.";
    finding->not_tried = "gputune changes no setting of a device.";
}

void gt_rule_throttled(gt_advisor *advisor)
{
    const gt_trials watched = gt_watched_trials(advisor);
    for (size_t i = 0; i < watched.count; i++) {
        const gt_trial *trial = watched.items[i];
        const gt_device_info *device = gt_watched_device(advisor, trial);
        if (device != NULL && device->type != GT_DEVICE_CPU)
            judge_device(advisor, device, &trial->result.observed);
        judge_processor(advisor, &trial->result.observed);
    }
}
