/* A thread that spins while it waits, on a core that other work could use. */
#include <math.h>

#include "advisors/program.h"
#include "advisors/settings.h"
#include "advisors/words.h"
#include "decide/constants.h"

static const double least_cores_saved = 0.4;
static const char summary[] = "The host spins while it waits for the device.";

static double cores_of(const gt_measured *measured)
{
    return gt_metrics_get(&measured->result.metrics, GT_HOST_CORES);
}

static bool saves_cores(const gt_change *change)
{
    return change->gain.ratio * GT_WORTH_ADVISING >= 1 &&
           cores_of(&change->from) - cores_of(&change->to) >= least_cores_saved;
}

static const gt_change *ask_wait(gt_advisor *advisor, gt_wait wait, double worth)
{
    const gt_setting *baseline = &advisor->evidence->verdict.baseline.setting;
    const gt_setting other =
        gt_with_word(baseline, GT_KNOB_WAIT, gt_knobs[GT_KNOB_WAIT].words[wait]);
    return gt_ask_change(advisor, baseline, &other, worth);
}

static void explain(const gt_advisor *advisor, gt_finding *finding, bool polls, gt_wait better)
{
    finding->cause = polls ? "A polling thread never gives up its core."
                           : "This driver's blocking wait keeps its core busy.";
    if (better == GT_WAIT_BLOCK)
        finding->action = gt_say_for_engine(
            advisor, "Wait with clWaitForEvents. Don't poll clGetEventInfo.",
            "Wait with cudaEventSynchronize. Create the event with cudaEventBlockingSync.");
    else
        finding->action = gt_arena_format(
            advisor->arena,
            "Sleep while you wait. Call %s, with a nanosleep of 20 us between calls.",
            gt_say_for_engine(advisor, "clGetEventInfo for CL_EVENT_COMMAND_EXECUTION_STATUS",
                              "cudaEventQuery"));
}

static void report(gt_advisor *advisor, const gt_change *change)
{
    const bool polls = gt_setting_wait(&change->from.setting) == GT_WAIT_POLL;
    const bool pays = gt_change_pays(advisor, change);
    gt_finding *finding = pays ? gt_find_change(advisor, change, summary)
                               : gt_find(advisor, GT_SEVERITY_LOW, "%s", summary);
    finding->evidence = gt_arena_format(
        advisor->arena,
        "With wait=%s the process uses %.2f cores and gives %s; with wait=%s, %.2f and %s.",
        gt_setting_word(&change->from.setting, GT_KNOB_WAIT), cores_of(&change->from),
        gt_say_figure(advisor, &change->from.result),
        gt_setting_word(&change->to.setting, GT_KNOB_WAIT), cores_of(&change->to),
        gt_say_figure(advisor, &change->to.result));
    explain(advisor, finding, polls, gt_setting_wait(&change->to.setting));
    if (!pays) {
        gt_finding_prove(finding, change);
        finding->gain = cores_of(&change->from) / cores_of(&change->to);
        finding->gain_in = GT_HOST_CORES;
    }
}

static void judge_program(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_stretch *loop = &facts->loop;
    const double polling_ns = loop->tallies[GT_PATTERN_POLL].ns;
    const double blocking_ns =
        fmax(loop->use_ns[GT_USE_WAIT] - polling_ns, 0) * facts->spinning.value;
    const double cores = (polling_ns + (facts->device.is_cpu ? 0 : blocking_ns)) / loop->ns;
    const bool polls = facts->device.is_cpu || polling_ns > blocking_ns;
    if (cores < least_cores_saved)
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "%s", summary);
    finding->evidence = gt_arena_format(
        advisor->arena, "Its waiting takes %.2f cores, which other work could have.", cores);
    explain(advisor, finding, polls, polls ? GT_WAIT_BLOCK : GT_WAIT_SLEEP);
    gt_find_no_cost(advisor, finding, loop->places[polls ? GT_PATTERN_POLL : GT_PATTERN_WAIT])
        ->fix = polls ? NULL : "wait";
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    const gt_device_info *device = baseline ? gt_device_of(advisor, &baseline->setting) : NULL;
    if (device == NULL)
        return;
    const gt_wait wait = gt_setting_wait(&baseline->setting);
    /* A CPU device's kernels count as the process's own time, and would hide the wait's. */
    if (wait == GT_WAIT_SLEEP || (wait == GT_WAIT_BLOCK && device->type == GT_DEVICE_CPU))
        return;
    if (wait == GT_WAIT_BLOCK && cores_of(baseline) < least_cores_saved) {
        gt_find_fine(advisor, "The process uses only %.2f cores.", cores_of(baseline));
        return;
    }
    const gt_change *change = NULL;
    if (wait == GT_WAIT_POLL && (change = ask_wait(advisor, GT_WAIT_BLOCK, 2)) == NULL)
        return;
    if (change == NULL || !(gt_change_pays(advisor, change) || saves_cores(change)))
        change = ask_wait(advisor, GT_WAIT_SLEEP, 1.1);
    if (change == NULL)
        return;
    if (saves_cores(change) || (wait == GT_WAIT_POLL && gt_change_pays(advisor, change)))
        report(advisor, change);
    else if (isnan(change->gain.ratio))
        gt_find_unmeasured(advisor, "%s", change->not_tried);
    else
        gt_find_fine(advisor, "Sleeping while waiting would be %s, on %.2f cores instead of %.2f.",
                     gt_say_change(advisor, change), cores_of(&change->to),
                     cores_of(&change->from));
}

void gt_rule_busy_wait(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
