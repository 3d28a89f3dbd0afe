/* Requests so small that their fixed cost is much of their time. */
#include <math.h>

#include "advisors/program.h"
#include "advisors/settings.h"
#include "advisors/words.h"
#include "base/clock.h"

/* Of a request's time that is left with empty kernels and no data. */
static const double notable_share = 0.3;
static const double binding_share = 0.6;
enum {
    MOST_GROWTH = 64, /* of the batch: enough to show what it buys, in trials that stay short */
    MANY_LAUNCHES = 8
};

static int64_t batch_of(const gt_measured *measured)
{
    return gt_setting_count(&measured->setting, GT_KNOB_BATCH);
}

static double request_ns(const gt_measured *measured, const gt_result *result)
{
    return (double)(batch_of(measured) * GT_SECOND) / gt_result_full_rate(result);
}

/* Towards the winner's batch. 0 if that is no larger than the baseline's. */
static int64_t larger_batch(const gt_advisor *advisor)
{
    const int64_t today = batch_of(&advisor->evidence->verdict.baseline);
    const gt_values known = gt_known_batches(advisor);
    int64_t larger = 0;
    for (size_t i = 0; i < known.count; i++) {
        const int64_t batch = known.items[i].integer;
        if (batch > today && batch <= batch_of(&advisor->evidence->verdict.winner) &&
            (larger == 0 || batch / MOST_GROWTH <= today))
            larger = batch;
    }
    return larger;
}

static const gt_change *ask_batching(gt_advisor *advisor, int64_t batch)
{
    const gt_measured *baseline = &advisor->evidence->verdict.baseline;
    const gt_setting larger = gt_with_count(&baseline->setting, GT_KNOB_BATCH, batch);
    return gt_ask_change(advisor, &baseline->setting, &larger,
                         (double)batch / (double)batch_of(baseline));
}

static const char *growth(const gt_advisor *advisor, const gt_change *change)
{
    return gt_arena_format(advisor->arena, "A request of %lld takes %s, and one of %lld takes %s.",
                           (long long)batch_of(&change->from),
                           gt_say_time(advisor, request_ns(&change->from, &change->from.result)),
                           (long long)batch_of(&change->to),
                           gt_say_time(advisor, request_ns(&change->to, &change->to.result)));
}

static void judge_command(gt_advisor *advisor, int64_t batch)
{
    const gt_change *change = ask_batching(advisor, batch);
    if (change == NULL)
        return;
    if (!gt_change_pays(advisor, change)) {
        gt_find_no_change(advisor, change, "A larger batch alone");
        return;
    }
    gt_finding *finding =
        gt_find_change(advisor, change, "Part of a request's time doesn't depend on its size.");
    finding->evidence = growth(advisor, change);
    finding->cause = "Each request has a fixed cost. From outside the program, launches can't be "
                     "told from the rest of it.";
    finding->action = gt_arena_format(
        advisor->arena, "Put at least %lld items in a request. That is {batch} in the command.",
        (long long)batch);
}

static const char summary[] = "Requests are too small for the calls that they take.";
static const char cause[] = "A call costs the same however few items it carries.";

static const char *fewer_launches(const gt_advisor *advisor)
{
    static const gt_wordings change = {
        .opencl = "Fuse kernels, or record them once with clCreateCommandBufferKHR where the "
                  "driver has it.",
        .cuda = "Fuse kernels, or capture them once with cudaStreamBeginCapture and replay them "
                "with cudaGraphLaunch.",
        .frameworks =
            {
                [GT_FRAMEWORK_PYOPENCL] = "Fuse the array operations into one ElementwiseKernel.",
                [GT_FRAMEWORK_CUPY] = "Fuse operations with cupy.fuse, or capture them once with "
                                      "Stream.begin_capture() and launch the graph.",
                [GT_FRAMEWORK_JAX] = "Put the whole step under one jax.jit.",
                [GT_FRAMEWORK_PYTORCH] = "Use torch.compile(mode=\"reduce-overhead\"), or capture "
                                         "the step once with torch.cuda.graph and replay it.",
            },
    };
    return gt_say_in_language(advisor, &change);
}

/* One that is launched directly, and could be recorded. */
static bool suits_graph(const gt_advisor *advisor, const gt_measured *baseline)
{
    const gt_value *launch = gt_setting_get(&baseline->setting, gt_knobs[GT_KNOB_LAUNCH].name);
    return gt_device_of(advisor, &baseline->setting)->has_graphs &&
           (launch == NULL || gt_value_equal(*launch, gt_string("direct"))) &&
           baseline->result.traffic.launches >= MANY_LAUNCHES &&
           baseline->result.traffic.waits == 0;
}

static const char *record_once(const gt_advisor *advisor)
{
    return gt_arena_format(
        advisor->arena, "Record a request once, and replay it with %s.%s",
        gt_say_for_engine(advisor, "clEnqueueCommandBufferKHR", "cudaGraphLaunch"),
        gt_setting_get(&advisor->evidence->verdict.baseline.setting, "launch") != NULL
            ? ""
            : " To tune for that, add `launch: [direct, graph]` to `sweep`.");
}

/* What is left to do about the number of launches. `graph` is NULL if none was asked for. */
static const char *after_graph(const gt_advisor *advisor, const gt_change *graph)
{
    if (graph == NULL || isnan(graph->gain.ratio))
        return gt_setting_uses_graph(&advisor->evidence->verdict.baseline.setting)
                   ? "Fuse kernels."
                   : fewer_launches(advisor);
    return gt_arena_format(advisor->arena, "As a graph, a request is %s. %s",
                           gt_say_change(advisor, graph),
                           gt_change_pays(advisor, graph) ? record_once(advisor) : "Fuse kernels.");
}

static const char *batching_action(const gt_advisor *advisor, int64_t batch, double launches,
                                   const gt_change *graph)
{
    const char *action = gt_arena_format(
        advisor->arena, "Put at least %lld items in a request. Give each %s all of them.",
        (long long)batch, gt_say_for_engine(advisor, "clEnqueueNDRangeKernel", "launch's grid"));
    if (launches < MANY_LAUNCHES)
        return action;
    return gt_arena_format(advisor->arena, "%s Items that can't wait need fewer launches%s. %s",
                           action,
                           graph != NULL && !isnan(graph->gain.ratio) ? "" : ", which wasn't tried",
                           after_graph(advisor, graph));
}

static const char *empty_evidence(const gt_advisor *advisor, double launches, double empty_ns,
                                  double share)
{
    return gt_arena_format(
        advisor->arena,
        "A request has %.0f launch%s. With empty kernels and no data it still takes %s%s, which is "
        "%.0f%% of its time.",
        launches, launches == 1 ? "" : "es", gt_say_time(advisor, empty_ns),
        launches > 1 ? gt_arena_format(advisor->arena, " (%s a launch)",
                                       gt_say_time(advisor, empty_ns / launches))
                     : "",
        100 * share);
}

static void judge_pipeline(gt_advisor *advisor, const gt_measured *baseline, int64_t batch)
{
    gt_arena *arena = advisor->arena;
    const double launches = round(baseline->result.traffic.launches);
    const gt_request request = {
        .kind = GT_TRIAL_LAUNCHES, .setting = baseline->setting, .launches = (uint64_t)launches};
    const gt_trial *empty = gt_ask_trial(advisor, "empty", &request, MOST_GROWTH);
    const gt_change *change = batch > 0 ? ask_batching(advisor, batch) : NULL;
    if (empty == NULL || (batch > 0 && change == NULL))
        return;
    if (empty->result.status != GT_STATUS_OK) {
        gt_find_no_result(advisor, &empty->result, "The trial with empty kernels");
        return;
    }
    const double empty_ns = request_ns(baseline, &empty->result);
    const double full_ns = request_ns(baseline, &baseline->result);
    const double share = fmin(empty_ns / full_ns, 1);
    const gt_setting recorded = gt_with_word(&baseline->setting, GT_KNOB_LAUNCH, "graph");
    const gt_change *graph = NULL;
    if (share >= notable_share && suits_graph(advisor, baseline) &&
        (graph = gt_ask_change(advisor, &baseline->setting, &recorded, 1 / (1.1 - share))) == NULL)
        return;
    const bool pays = change != NULL && gt_change_pays(advisor, change);
    const gt_change *fix = pays                                              ? change
                           : graph != NULL && gt_change_pays(advisor, graph) ? graph
                                                                             : NULL;
    if (share < (fix != NULL ? notable_share : binding_share)) {
        gt_find_fine(advisor, "The calls alone take %s of a request's %s.",
                     gt_say_time(advisor, empty_ns), gt_say_time(advisor, full_ns));
        return;
    }
    if (!pays && launches < MANY_LAUNCHES) {
        if (change != NULL)
            gt_find_no_change(advisor, change, "A larger batch alone");
        return;
    }
    gt_finding *finding = fix != NULL ? gt_find_change(advisor, fix, summary)
                                      : gt_find(advisor, GT_SEVERITY_LOW, "%s", summary);
    finding->evidence = empty_evidence(advisor, launches, empty_ns, share);
    finding->cause = cause;
    if (fix != NULL) {
        finding->action =
            pays ? batching_action(advisor, batch, launches, graph) : record_once(advisor);
        return;
    }
    finding->action = gt_arena_format(arena, "Launch less often. %s", after_graph(advisor, graph));
    finding->not_tried = "It needs a change to the kernels or their calls.";
}

/* Either the device keeps up with a run of launches, or each is waited for and is next to empty. */
static void judge_program(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_stretch *loop = &facts->loop;
    const double runs_ns = loop->tallies[GT_PATTERN_LAUNCH_RUN].ns;
    const double empty_ns = loop->tallies[GT_PATTERN_WAIT].count * facts->empty_launch_ns.value;
    const double calls_ns = fmin(fmax(runs_ns, empty_ns), loop->ns);
    if (facts->iterations == 0 || calls_ns < binding_share * loop->ns)
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "%s", summary);
    finding->evidence = gt_arena_format(
        advisor->arena, "It launches %s. %s %s. The prediction is for %d times fewer.",
        gt_say_how_often(advisor, loop->tallies[GT_PATTERN_LAUNCH].count),
        runs_ns > empty_ns ? "The device keeps up with the calls, which take"
                           : "Waiting for empty kernels as often would take",
        gt_say_part(advisor, calls_ns), MANY_LAUNCHES);
    finding->cause = cause;
    finding->action =
        gt_arena_format(advisor->arena, "Launch less often, with more items each time. %s",
                        fewer_launches(advisor));
    gt_find_cost(advisor, finding, loop, GT_PATTERN_LAUNCH, calls_ns - calls_ns / MANY_LAUNCHES);
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    if (baseline == NULL || !(gt_metrics_get(&baseline->result.metrics, GT_THROUGHPUT) > 0))
        return;
    const int64_t batch = larger_batch(advisor);
    if (advisor->evidence->engine != GT_ENGINE_COMMAND)
        judge_pipeline(advisor, baseline, batch);
    else if (batch > 0)
        judge_command(advisor, batch);
}

void gt_rule_launch_bound(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
