/* The driver keeps submitted work to itself until it is flushed. */
#include "advisors/settings.h"
#include "advisors/words.h"
#include "model/timeline.h"

void gt_rule_late_submit(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    if (baseline == NULL || gt_setting_flush(&baseline->setting) != GT_FLUSH_LATE)
        return;
    const gt_setting flushed = gt_with_word(&baseline->setting, GT_KNOB_FLUSH,
                                            gt_knobs[GT_KNOB_FLUSH].words[GT_FLUSH_EACH]);
    const gt_change *change = gt_ask_change(advisor, &baseline->setting, &flushed, 2);
    if (change == NULL)
        return;
    if (!gt_change_pays(advisor, change)) {
        gt_find_no_change(advisor, change, "Flushing each request");
        return;
    }
    gt_activity activity;
    const char *idle =
        gt_activity_of(advisor->evidence->baseline_timeline, &activity)
            ? gt_arena_format(advisor->arena, " The device idles for %.0f%% of the time.",
                              100 * activity.idle)
            : "";
    gt_finding *finding =
        gt_find_change(advisor, change, "Submitted work waits in the driver until a flush.");
    finding->evidence =
        gt_arena_format(advisor->arena, "The baseline flushes only when it waits, and gives %s.%s",
                        gt_say_figure(advisor, &change->from.result), idle);
    finding->cause = "The driver holds commands back, so the device can't start on them while the "
                     "host does its own work.";
    finding->action = gt_say_for_engine(
        advisor,
        "Call clFlush after each request's last command. Do so before any other host work.",
        "Call cudaStreamQuery after each request's last command. It makes the driver submit them.");
}
