/* Copies to a device with its own memory, from memory that it can't reach. */
#include <math.h>

#include "advisors/pinning.h"
#include "advisors/program.h"
#include "advisors/settings.h"
#include "advisors/words.h"
#include "base/clock.h"
#include "base/text.h"

/* Of the copies' own time. */
static const double least_saved_share = 0.25;
/* In an iteration. Drivers put less into the command itself, from any memory. */
static const double least_bytes = 64 << 10;

static const char summary[] = "Copies go through pageable memory.";
static const char cause[] = "The device can't reach pageable memory, so the driver has to pin it "
                            "or copy it once more, each time.";

static const char *data_rate(const gt_advisor *advisor, const gt_measured *measured)
{
    const gt_traffic *traffic = &measured->result.traffic;
    const double requests = gt_result_full_rate(&measured->result) /
                            (double)gt_setting_count(&measured->setting, GT_KNOB_BATCH);
    return gt_format_bandwidth(
        advisor->arena, requests * (double)(traffic->upload_bytes + traffic->download_bytes));
}

static const char *describe_copies(const gt_advisor *advisor, gt_amount copies, double saved_ns)
{
    const gt_facts *facts = advisor->facts;
    const gt_amount *tallies = facts->loop.tallies;
    gt_text text = {.arena = advisor->arena};
    gt_text_format(&text, "Such copies come %s, of %s on average. They take %s: %s",
                   gt_say_how_often(advisor, copies.count),
                   gt_say_bytes(advisor, copies.bytes / copies.count),
                   gt_say_part(advisor, copies.ns),
                   gt_format_bandwidth(advisor->arena, copies.bytes / copies.ns * GT_SECOND));
    if (facts->link.up > 0)
        gt_text_format(
            &text, ", where this device's bare copies suggest %s",
            gt_format_bandwidth(advisor->arena,
                                copies.bytes / fmax(copies.ns - saved_ns, 1) * GT_SECOND));
    gt_text_add(&text, ".");
    if (tallies[GT_PATTERN_BLOCKING_ASYNC_COPY].count >= 1)
        gt_text_add(&text, " Some are made by an async call, which blocks all the same.");
    if (tallies[GT_PATTERN_UNTOUCHED_DOWNLOAD].count >= 1)
        gt_text_add(&text, " Some downloads go to pages that nothing has touched yet.");
    return gt_text_string(&text);
}

static void judge_program(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_pinnable up = gt_pinnable_copies(facts, GT_STAGE_UPLOAD);
    const gt_pinnable down = gt_pinnable_copies(facts, GT_STAGE_DOWNLOAD);
    const gt_amount copies = {up.tally.count + down.tally.count, up.tally.ns + down.tally.ns,
                              up.tally.bytes + down.tally.bytes};
    const double saved_ns = up.saved_ns + down.saved_ns;
    if (copies.count < 1)
        return;
    /* Where something else costs far more, they are still at fault once that is mended. */
    if (saved_ns < least_saved_share * copies.ns ||
        copies.bytes < least_bytes * gt_timed_iterations(facts)) {
        gt_find_fine(advisor,
                     "Pinned memory would do little for the pageable copies, which take %s.",
                     gt_say_part(advisor, copies.ns));
        return;
    }
    const bool shares = facts->device.shares_host_memory;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "%s",
                                  shares ? "Downloads go to new memory each time." : summary);
    finding->evidence = describe_copies(advisor, copies, saved_ns);
    finding->cause =
        shares ? "Each page has to be found and cleared as the copy reaches it." : cause;
    finding->action = shares ? "Allocate the host's buffer once, before the loop, and use it again."
                             : gt_say_pinned_calls(advisor);
    gt_cost *cost = gt_find_cost(advisor, finding, &facts->loop,
                                 (up.saved_ns >= down.saved_ns ? up : down).pattern, saved_ns);
    cost->fix = shares ? NULL : "copy_threads";
    cost->predicted_gain = facts->link.up > 0 ? cost->predicted_gain : NAN;
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    const gt_device_info *device = baseline ? gt_device_of(advisor, &baseline->setting) : NULL;
    if (device == NULL || device->shares_host_memory ||
        !gt_moves_by(baseline, GT_TRANSFER_PAGEABLE))
        return;
    const gt_setting pinned = gt_with_pinned_for(&baseline->setting, GT_TRANSFER_PAGEABLE);
    const gt_finding *overlap = gt_advice_find(&advisor->advice, "no-overlap");
    if (overlap != NULL && gt_setting_equal(&overlap->to, &pinned))
        return;
    const gt_change *change = gt_ask_change(advisor, &baseline->setting, &pinned, 3);
    if (change == NULL)
        return;
    if (!gt_change_pays(advisor, change)) {
        gt_find_no_change(advisor, change, "Pinned memory alone");
        return;
    }
    const gt_traffic *traffic = &baseline->result.traffic;
    gt_finding *finding = gt_find_change(advisor, change, summary);
    finding->evidence = gt_arena_format(
        advisor->arena, "A request moves %s in all: %s end to end, against %s in pinned memory.",
        gt_say_bytes(advisor, (double)(traffic->upload_bytes + traffic->download_bytes)),
        data_rate(advisor, &change->from), data_rate(advisor, &change->to));
    finding->cause = cause;
    finding->action = gt_arena_format(advisor->arena, "Copy through pinned memory. %s",
                                      gt_say_pinned_calls(advisor));
}

void gt_rule_pageable_copies(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
