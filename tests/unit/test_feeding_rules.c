/* The rules on devices, launches, overlap and waiting: firing, healthy, and short of evidence. */
#include <string.h>

#include "made_up.h"
#include "model/timeline.h"
#include "sample_run.h"
#include "suite.h"

static double batch_of(const gt_request *request)
{
    return (double)gt_setting_count(&request->setting, GT_KNOB_BATCH);
}

static bool on_cpu(const gt_request *request)
{
    return strcmp(gt_setting_word(&request->setting, GT_KNOB_DEVICE), "cpu") == 0;
}

/* Its kernels are busy all the time, and nothing changes its pace. */
static void healthy(const gt_request *request, gt_result *result)
{
    made_up_rate(result, request->kind == GT_TRIAL_LAUNCHES ? 1e5 : on_cpu(request) ? 100 : 1000);
    made_up_spans(result, 1000, 1000);
}

/* The GPU does 35 requests a second, whatever they hold; the CPU does 2,000 items. */
static void recurrent(const gt_request *request, gt_result *result)
{
    made_up_rate(result, on_cpu(request) ? 2000 : 35 * batch_of(request));
    result->traffic.launches = 100;
}

START_TEST(device_choice_gives_both_comparisons_and_the_flip)
{
    gt_evidence *run = made_up_run(recurrent, "", "batch=1024");
    made_up_trial(run, recurrent, "device=cpu");
    gt_advice advice = made_up_advice(run, recurrent);
    const gt_finding *finding = assert_found(&advice, "device-choice");
    assert_gain(finding, 1024, "batch=1024");
    ck_assert_str_eq(
        finding->evidence,
        "At the baseline's setting: 35 items/s on the GPU, 2,000 items/s on the CPU. Each "
        "at the best setting tried: 35,800 items/s on the GPU, 2,000 items/s on the CPU. "
        "The order flips between batch 16 and 64.");
    assert_contains(finding->action, "Stay on the GPU");
    assert_contains(finding->action, "move to the CPU, which is 57 times faster");
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "device-choice", GT_NO_TIME_LEFT);

    run = made_up_run(recurrent, "device=cpu", "batch=1024");
    advice = made_up_advice(run, recurrent);
    finding = assert_found(&advice, "device-choice");
    assert_gain(finding, 35 * 1024 / 2000.0, "device=gpu batch=1024");
    assert_contains(finding->evidence, "between batch 16 and 64");
}
END_TEST

START_TEST(device_choice_needs_a_second_device_that_is_better)
{
    gt_evidence *run = made_up_run(healthy, "", "");
    gt_advice advice = made_up_advice(run, healthy);
    assert_silent(&advice, "device-choice");
    made_up_trial(run, healthy, "device=cpu")->result.status = GT_STATUS_NOT_MEASURED;
    advice = made_up_advice(run, healthy);
    assert_unmeasured(&advice, "device-choice", "No other device");
    made_up_trial(run, healthy, "device=cpu");
    advice = made_up_advice(run, healthy);
    assert_fine(&advice, "device-choice", "1,000 items/s on the GPU, 100 items/s on the CPU");
}
END_TEST

START_TEST(launch_bound_counts_launches_and_tries_a_batch)
{
    gt_evidence *run = made_up_run(recurrent, "", "batch=1024");
    gt_advice advice = made_up_advice(run, recurrent);
    const gt_finding *finding = assert_found(&advice, "launch-bound");
    assert_gain(finding, 64, "batch=64");
    ck_assert_int_eq(finding->severity, GT_SEVERITY_HIGH);
    assert_contains(finding->evidence, "100 launches");
    assert_contains(finding->evidence, "28.6 ms (286 us a launch)");
    run->baseline_assumed = true;
    advice = made_up_advice(run, recurrent);
    ck_assert_int_eq(assert_found(&advice, "launch-bound")->severity, GT_SEVERITY_MEDIUM);
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "launch-bound", GT_NO_TIME_LEFT);
    advice = made_up_advice(made_up_run(healthy, "", ""), healthy);
    assert_fine(&advice, "launch-bound", "10 us of a request's 1 ms");
}
END_TEST

START_TEST(launch_bound_claims_no_gain_without_a_larger_batch)
{
    gt_evidence *run = made_up_run(recurrent, "", "");
    run->ceilings =
        (gt_ceilings){.has_bottleneck = true, .bottleneck = GT_CEILING_LAUNCHES, .share = 1};
    const gt_advice advice = made_up_advice(run, recurrent);
    const gt_finding *finding = assert_found(&advice, "launch-bound");
    ck_assert_double_nan(finding->gain);
    ck_assert_ptr_nonnull(finding->not_tried);
    assert_silent(&advice, "bottleneck");
}
END_TEST

static void quicker_as_graph(const gt_request *request, gt_result *result)
{
    recurrent(request, result);
    if (gt_setting_uses_graph(&request->setting))
        made_up_rate(result, 140 * batch_of(request));
}

static gt_evidence *run_with_graphs(made_up_machine *machine, const char *winner)
{
    gt_evidence *run = made_up_run(machine, "", winner);
    run->machine->devices[0].has_graphs = true;
    return run;
}

START_TEST(launch_bound_tries_a_graph)
{
    gt_advice advice = made_up_advice(run_with_graphs(quicker_as_graph, ""), quicker_as_graph);
    assert_gain(assert_found(&advice, "launch-bound"), 4, "launch=graph");
    assert_contains(assert_found(&advice, "launch-bound")->action, "launch: [direct, graph]");
    advice = made_up_advice(run_with_graphs(quicker_as_graph, "batch=1024"), quicker_as_graph);
    assert_gain(assert_found(&advice, "launch-bound"), 64, "batch=64");
    assert_contains(assert_found(&advice, "launch-bound")->action, "a request is 4 times faster");
    advice = made_up_advice(run_with_graphs(recurrent, ""), recurrent);
    ck_assert_double_nan(assert_found(&advice, "launch-bound")->gain);
    assert_contains(assert_found(&advice, "launch-bound")->action, "about as fast. Fuse kernels.");
}
END_TEST

/* Three stages of 1 us, which overlap only with all three obstacles gone. */
static void staged(const gt_request *request, gt_result *result)
{
    const gt_setting *setting = &request->setting;
    const bool overlaps = gt_setting_transfer(setting) != GT_TRANSFER_PAGEABLE &&
                          gt_setting_count(setting, GT_KNOB_QUEUES) > 1;
    made_up_rate(result, overlaps ? 3000 : 1000);
    made_up_spans(result, 1000, overlaps ? 1000 : 3000);
}

START_TEST(no_overlap_names_each_obstacle)
{
    const char *winner = "in_flight=4 queues=4 transfer=pinned";
    gt_evidence *run = made_up_run(staged, "", winner);
    gt_advice advice = made_up_advice(run, staged);
    const gt_finding *finding = assert_found(&advice, "no-overlap");
    assert_gain(finding, 3, winner);
    assert_contains(finding->evidence, "overlap for 0% of the time");
    assert_contains(finding->evidence, "after the change, 100% and 0%");
    assert_contains(finding->evidence, "pageable memory is 3 times slower; one queue is 3 times");
    assert_contains(finding->action, "clCreateCommandQueue");

    run = made_up_run(staged, "in_flight=4 transfer=pinned", winner);
    run->engine = run->machine->devices[0].engine = GT_ENGINE_CUDA;
    advice = made_up_advice(run, staged);
    finding = assert_found(&advice, "no-overlap");
    assert_gain(finding, 3, "queues=4");
    ck_assert_str_eq(finding->cause, "One queue runs one command at a time.");
    assert_contains(finding->action, "cudaStreamCreateWithFlags");
}
END_TEST

/* Requests in flight keep the device busy, and each further queue costs calls. */
static void crowded(const gt_request *request, gt_result *result)
{
    const bool fed = gt_setting_count(&request->setting, GT_KNOB_IN_FLIGHT) > 1;
    const bool queues = gt_setting_count(&request->setting, GT_KNOB_QUEUES) > 1;
    made_up_rate(result, !fed ? 1000 : queues ? 1500 : 2000);
    made_up_spans(result, 1000, fed ? 3000 : 6000);
}

START_TEST(no_overlap_advises_no_queues_that_do_harm)
{
    const gt_advice advice = made_up_advice(
        made_up_run(crowded, "transfer=pinned", "in_flight=4 transfer=pinned"), crowded);
    const gt_finding *finding = assert_found(&advice, "no-overlap");
    assert_gain(finding, 2, "in_flight=4");
    ck_assert_ptr_null(strstr(finding->action, "queues"));
}
END_TEST

START_TEST(one_cause_gives_one_finding)
{
    const gt_advice advice = made_up_advice(
        made_up_run(staged, "in_flight=2 queues=2", "in_flight=2 queues=2 transfer=pinned"),
        staged);
    assert_gain(assert_found(&advice, "no-overlap"), 3, "transfer=pinned");
    assert_silent(&advice, "pageable-copies");
}
END_TEST

static void serial(const gt_request *request, gt_result *result)
{
    (void)request;
    made_up_spans(result, 1000, 3000);
}

START_TEST(no_overlap_names_no_cause_that_it_has_not_seen)
{
    const char *unhindered = "in_flight=4 queues=4 transfer=pinned";
    gt_advice advice = made_up_advice(made_up_run(serial, unhindered, unhindered), serial);
    ck_assert_ptr_null(assert_found(&advice, "no-overlap")->cause);
    gt_evidence *run = made_up_run(serial, "", "");
    advice = made_up_advice(run, serial);
    assert_fine(&advice, "no-overlap", "about as fast");
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "no-overlap", GT_NO_TIME_LEFT);
    run->baseline_timeline = NULL;
    advice = made_up_advice(run, serial);
    assert_unmeasured(&advice, "no-overlap", "timeline");
    advice = made_up_advice(made_up_run(healthy, "", ""), healthy);
    assert_fine(&advice, "no-overlap", "busy 100%");
}
END_TEST

START_TEST(a_baseline_that_has_won_gets_nothing_high)
{
    const gt_advice advice = made_up_advice(made_up_run(staged, "", ""), staged);
    ck_assert_int_eq(assert_found(&advice, "no-overlap")->severity, GT_SEVERITY_MEDIUM);
}
END_TEST

static void holding(const gt_request *request, gt_result *result)
{
    const bool late = gt_setting_flush(&request->setting) == GT_FLUSH_LATE;
    made_up_rate(result, late ? 500 : 1000);
    made_up_spans(result, 1000, late ? 6000 : 3000);
    gt_metrics_put(&result->metrics, GT_HOST_CORES, GT_UNIT_NONE, late ? 1 : 2);
}

START_TEST(late_submit_is_shown_by_flushing)
{
    gt_evidence *run = made_up_run(holding, "flush=late", "batch=4");
    gt_advice advice = made_up_advice(run, holding);
    const gt_finding *finding = assert_found(&advice, "late-submit");
    assert_gain(finding, 2, "flush=each");
    assert_contains(finding->evidence, "idles for 50%");
    assert_contains(finding->action, "clFlush");
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "late-submit", GT_NO_TIME_LEFT);
    gt_metrics_put(&run->goal.limits, GT_HOST_CORES, GT_UNIT_NONE, 1.5);
    advice = made_up_advice(run, holding);
    assert_fine(&advice, "late-submit", "would break the limit on host_cores");
    advice = made_up_advice(made_up_run(healthy, "flush=late", ""), healthy);
    assert_fine(&advice, "late-submit", "about as fast");
}
END_TEST

START_TEST(a_gain_within_the_scatter_is_not_claimed)
{
    gt_evidence *run = made_up_run(holding, "flush=late", "");
    run->verdict.gain = sample_gain(2, 1);
    gt_advice advice = made_up_advice(run, holding);
    assert_unmeasured(&advice, "late-submit", "scatter");
}
END_TEST

/* Its blocking wait spins, and polling takes the core from its kernels. */
static void spinning(const gt_request *request, gt_result *result)
{
    const gt_wait wait = gt_setting_wait(&request->setting);
    made_up_rate(result, wait == GT_WAIT_POLL ? 100 : 1000);
    gt_metrics_put(&result->metrics, GT_HOST_CORES, GT_UNIT_NONE, wait == GT_WAIT_SLEEP ? 0.2 : 1);
}

START_TEST(busy_wait_gains_speed_or_cores)
{
    gt_advice advice = made_up_advice(made_up_run(spinning, "wait=poll", ""), spinning);
    assert_gain(assert_found(&advice, "busy-wait"), 10, "wait=block");
    ck_assert_ptr_null(assert_found(&advice, "busy-wait")->gain_in);
    const gt_evidence *run = made_up_run(spinning, "", "");
    advice = made_up_advice(run, spinning);
    assert_gain(assert_found(&advice, "busy-wait"), 5, "wait=sleep");
    ck_assert_str_eq(assert_found(&advice, "busy-wait")->gain_in, GT_HOST_CORES);
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "busy-wait", GT_NO_TIME_LEFT);
    advice = made_up_advice(made_up_run(healthy, "", ""), healthy);
    assert_fine(&advice, "busy-wait", "on 1.00 cores instead of 1.00");
}
END_TEST

START_TEST(bottleneck_gives_the_headroom)
{
    gt_evidence *run = made_up_run(healthy, "", "");
    gt_advice advice = made_up_advice(run, healthy);
    assert_silent(&advice, "bottleneck");
    run->ceilings = (gt_ceilings){.measured = {true, true, true, true},
                                  .throughput = {9000, 8000, 1250, 5000},
                                  .has_bottleneck = true,
                                  .bottleneck = GT_CEILING_LINK,
                                  .share = 0.8};
    advice = made_up_advice(run, healthy);
    const gt_finding *finding = assert_found(&advice, "bottleneck");
    assert_contains(finding->summary, "the link");
    assert_contains(finding->evidence, "25% more. The next limit (the kernels) allows 5 times as");
    run->ceilings.share = 0.5;
    advice = made_up_advice(run, healthy);
    assert_contains(assert_found(&advice, "bottleneck")->summary, "No one part");
    run->ceilings.share = 1.16;
    advice = made_up_advice(run, healthy);
    assert_contains(assert_found(&advice, "bottleneck")->evidence, "timings is off");
    gt_setting_put(&run->verdict.winner.setting, "transfer", gt_string("zero_copy"));
    run->verdict.winner.result.traffic.upload_bytes = 4096;
    advice = made_up_advice(run, healthy);
    assert_contains(assert_found(&advice, "bottleneck")->evidence, "16% more than bare copies");
}
END_TEST

START_TEST(devices_disagree_only_on_verified_outputs)
{
    gt_evidence *run = made_up_run(healthy, "", "");
    gt_result *other = &made_up_trial(run, healthy, "device=cpu")->result;
    gt_advice advice = made_up_advice(run, healthy);
    assert_fine(&advice, "devices-disagree", "differ");
    other->verified = false;
    advice = made_up_advice(run, healthy);
    assert_unmeasured(&advice, "devices-disagree", "not verified");
    other->devices_differ = "out[3] is 2, not 1";
    advice = made_up_advice(run, healthy);
    const gt_finding *finding = assert_found(&advice, "devices-disagree");
    ck_assert_str_eq(finding->summary, "Results differ between the GPU and the CPU.");
    assert_contains(finding->evidence, other->devices_differ);
}
END_TEST

START_TEST(activity_leaves_out_the_edges)
{
    gt_result timeline = {0};
    gt_activity activity;
    ck_assert(!gt_activity_of(&timeline, &activity) && !gt_activity_of(NULL, &activity));
    made_up_spans(&timeline, 1000, 2000);
    ck_assert(gt_activity_of(&timeline, &activity));
    ck_assert_double_eq_tol(activity.busy[GT_STAGE_KERNELS], 0.5, 1e-9);
    ck_assert_double_eq_tol(activity.copying, 0.5, 1e-9);
    ck_assert_double_eq_tol(activity.overlap, 0.5, 1e-9);
    ck_assert_double_eq(activity.idle, 0);
    ck_assert_double_eq_tol(gt_activity_stage_ns(&activity, GT_STAGE_UPLOAD), 1000, 1e-6);
    timeline.span_count = GT_STAGE_COUNT;
    ck_assert(gt_activity_of(&timeline, &activity));
    ck_assert_double_eq_tol(activity.busy[GT_STAGE_DOWNLOAD], 1 / 3.0, 1e-9);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, device_choice_gives_both_comparisons_and_the_flip);
    tcase_add_test(tests, device_choice_needs_a_second_device_that_is_better);
    tcase_add_test(tests, launch_bound_counts_launches_and_tries_a_batch);
    tcase_add_test(tests, launch_bound_tries_a_graph);
    tcase_add_test(tests, launch_bound_claims_no_gain_without_a_larger_batch);
    tcase_add_test(tests, no_overlap_names_each_obstacle);
    tcase_add_test(tests, no_overlap_advises_no_queues_that_do_harm);
    tcase_add_test(tests, one_cause_gives_one_finding);
    tcase_add_test(tests, no_overlap_names_no_cause_that_it_has_not_seen);
    tcase_add_test(tests, a_baseline_that_has_won_gets_nothing_high);
    tcase_add_test(tests, late_submit_is_shown_by_flushing);
    tcase_add_test(tests, a_gain_within_the_scatter_is_not_claimed);
    tcase_add_test(tests, busy_wait_gains_speed_or_cores);
    tcase_add_test(tests, bottleneck_gives_the_headroom);
    tcase_add_test(tests, devices_disagree_only_on_verified_outputs);
    tcase_add_test(tests, activity_leaves_out_the_edges);
    return "feeding rules";
}
