/* A mapped buffer that looks as if nothing were copied, while the driver copies all of it. */
#include <math.h>

#include "advisors/program.h"
#include "advisors/settings.h"
#include "advisors/words.h"
#include "base/clock.h"
#include "model/timeline.h"

/* Below this, a copy's time is lost in that of the call. */
static const double least_bytes = 1 << 20;
/* No link or memcpy moves bytes faster: a map that does has moved nothing. */
static const double fastest_copy = 100e9;

typedef struct mapping {
    gt_transfer mode;
    gt_stage stage;
    double bytes; /* of one request */
} mapping;

static bool is_mapping(gt_transfer mode)
{
    return mode == GT_TRANSFER_MAPPED || mode == GT_TRANSFER_HOST_PTR;
}

/* The larger of the mapped directions. It has no bytes if neither is mapped. */
static mapping mapping_of(const gt_measured *measured)
{
    const gt_traffic *traffic = &measured->result.traffic;
    const gt_transfer in = gt_setting_transfer(&measured->setting);
    const gt_transfer out = gt_setting_transfer_out(&measured->setting);
    const mapping up = {in, GT_STAGE_UPLOAD, is_mapping(in) ? (double)traffic->upload_bytes : 0};
    const mapping down = {out, GT_STAGE_DOWNLOAD,
                          is_mapping(out) ? (double)traffic->download_bytes : 0};
    return up.bytes > down.bytes ? up : down;
}

/* The smallest batch at which a copy would show, or 0. */
static int64_t telling_batch(const gt_advisor *advisor, const gt_measured *subject, double bytes)
{
    const int64_t own = gt_setting_count(&subject->setting, GT_KNOB_BATCH);
    const gt_values known = gt_known_batches(advisor);
    if (bytes >= least_bytes)
        return own;
    for (size_t i = 0; i < known.count; i++) {
        if (bytes * (double)known.items[i].integer >= least_bytes * (double)own)
            return known.items[i].integer;
    }
    return 0;
}

/* One request at a time, so that no command's time includes a wait for another's. */
static const gt_trial *ask_timeline(gt_advisor *advisor, const gt_setting *setting, int64_t batch)
{
    gt_request request = {.kind = GT_TRIAL_TIMELINE,
                          .setting = gt_with_count(setting, GT_KNOB_BATCH, batch)};
    static const gt_knob_id alone[] = {GT_KNOB_IN_FLIGHT, GT_KNOB_QUEUES, GT_KNOB_HOST_THREADS};
    for (size_t i = 0; i < GT_COUNT(alone); i++)
        request.setting = gt_with_count(&request.setting, alone[i], 1);
    return gt_ask_trial(advisor, "timeline", &request, 1.2);
}

static bool is_a_copy(mapping mapped, double time_ns)
{
    return mapped.bytes >= least_bytes && time_ns >= mapped.bytes / fastest_copy * GT_SECOND;
}

static void explain(const gt_advisor *advisor, gt_finding *finding, mapping mapped, double time_ns,
                    bool pays)
{
    finding->evidence = gt_arena_format(
        advisor->arena, "%s of %s takes %s on the device: %s, the pace of a copy.",
        mapped.stage == GT_STAGE_UPLOAD ? "clEnqueueUnmapMemObject" : "clEnqueueMapBuffer",
        gt_say_bytes(advisor, mapped.bytes), gt_say_time(advisor, time_ns),
        gt_format_bandwidth(advisor->arena, mapped.bytes / time_ns * GT_SECOND));
    finding->cause = "The kernels work on a second buffer, which mapping keeps in step.";
    finding->action =
        pays ? gt_arena_format(advisor->arena, "Copy explicitly, through pinned memory. %s",
                               gt_say_pinned_calls(advisor))
             : "Count each map and unmap as a transfer, and map no more than you need.";
}

static void report(gt_advisor *advisor, const gt_measured *subject, mapping mapped, double time_ns)
{
    const bool baseline = subject == &advisor->evidence->verdict.baseline;
    const gt_setting pinned = gt_with_pinned_for(&subject->setting, mapped.mode);
    const gt_change *change =
        baseline ? gt_ask_change(advisor, &subject->setting, &pinned, 1.2) : NULL;
    if (baseline && change == NULL)
        return;
    const bool pays = baseline && gt_change_pays(advisor, change);
    const char *summary =
        gt_arena_format(advisor->arena, "The driver copies the %s's %s buffers.",
                        baseline ? "baseline" : "winner", gt_transfer_name(mapped.mode));
    gt_finding *finding = pays ? gt_find_change(advisor, change, summary)
                               : gt_find(advisor, GT_SEVERITY_INFO, "%s", summary);
    explain(advisor, finding, mapped, time_ns, pays);
    if (baseline && !pays)
        finding->not_tried = change->not_tried;
}

/* What is lost is what a pinned copy wouldn't take, which is nothing where there need be none. */
static void judge_program(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_amount *maps = &facts->loop.tallies[GT_PATTERN_MAP];
    const mapping mapped = {GT_TRANSFER_MAPPED, GT_STAGE_DOWNLOAD, maps->bytes / maps->count};
    if (!gt_is_habit(facts, GT_PATTERN_MAP) || !is_a_copy(mapped, maps->ns / maps->count) ||
        !gt_is_worth_mending(&facts->loop, maps->ns))
        return;
    const double needed_ns = facts->link.down > 0 && !facts->device.shares_host_memory
                                 ? maps->bytes / facts->link.down * GT_SECOND
                                 : 0;
    const bool pays = needed_ns > 0 && gt_is_worth_mending(&facts->loop, maps->ns - needed_ns);
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_LOW, "The driver copies the mapped buffers.");
    explain(advisor, finding, mapped, maps->ns / maps->count, pays);
    gt_find_cost(advisor, finding, &facts->loop, GT_PATTERN_MAP, maps->ns - needed_ns);
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_measured *subject = gt_working_baseline(advisor);
    if (subject == NULL || mapping_of(subject).bytes == 0)
        subject = &advisor->evidence->verdict.winner;
    advisor->subject = subject == &advisor->evidence->verdict.winner ? "winner" : "baseline";
    mapping mapped = mapping_of(subject);
    if (mapped.bytes == 0)
        return;
    const int64_t batch = telling_batch(advisor, subject, mapped.bytes);
    if (batch == 0) {
        gt_find_unmeasured(advisor, "Requests under %s are too small to tell a copy from a call.",
                           gt_say_bytes(advisor, least_bytes));
        return;
    }
    const gt_trial *timeline = ask_timeline(advisor, &subject->setting, batch);
    gt_activity activity;
    if (timeline == NULL)
        return;
    if (!gt_activity_of(&timeline->result, &activity)) {
        gt_find_no_result(advisor, &timeline->result, "The timeline");
        return;
    }
    const gt_traffic *traffic = &timeline->result.traffic;
    mapped.bytes =
        (double)(mapped.stage == GT_STAGE_UPLOAD ? traffic->upload_bytes : traffic->download_bytes);
    const double time_ns = gt_activity_stage_ns(&activity, mapped.stage);
    if (is_a_copy(mapped, time_ns))
        report(advisor, subject, mapped, time_ns);
    else
        gt_find_fine(advisor, "Mapping %s takes %s, too little for a copy.",
                     gt_say_bytes(advisor, mapped.bytes), gt_say_time(advisor, time_ns));
}

void gt_rule_hidden_copy(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
