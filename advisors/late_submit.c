/* The driver keeps submitted work to itself until it is flushed. */
#include "advisors/program.h"
#include "advisors/settings.h"
#include "advisors/words.h"
#include "model/timeline.h"

static const char summary[] = "Submitted work waits in the driver until a flush.";

static void explain(const gt_advisor *advisor, gt_finding *finding)
{
    finding->cause = "The driver holds commands back, so the device can't start on them while the "
                     "host does its own work.";
    finding->action = gt_say_for_engine(
        advisor,
        "Call clFlush after each request's last command. Do so before any other host work.",
        "Call cudaStreamQuery after each request's last command. It makes the driver submit them.");
}

static void judge_program(gt_advisor *advisor)
{
    const gt_stretch *loop = &advisor->facts->loop;
    const double held_ns = loop->tallies[GT_PATTERN_HELD_WORK].ns;
    if (!gt_is_worth_mending(loop, held_ns))
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "%s", summary);
    finding->evidence = gt_arena_format(advisor->arena,
                                        "When the program begins this wait, its commands are still "
                                        "queued. They could have been running for %s.",
                                        gt_say_part(advisor, held_ns));
    explain(advisor, finding);
    gt_find_cost(advisor, finding, loop, GT_PATTERN_HELD_WORK, held_ns)->fix = "flush";
}

static void judge_workload(gt_advisor *advisor)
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
    gt_finding *finding = gt_find_change(advisor, change, summary);
    finding->evidence =
        gt_arena_format(advisor->arena, "The baseline flushes only when it waits, and gives %s.%s",
                        gt_say_figure(advisor, &change->from.result), idle);
    explain(advisor, finding);
}

void gt_rule_late_submit(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
