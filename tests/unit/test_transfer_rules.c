/* The rules on how data gets to the device: firing, healthy, and short of evidence. */
#include <string.h>

#include "made_up.h"
#include "suite.h"

/* Microseconds for one direction. Host memory saves a copy's 10, but is slower for each item. */
static double transfer_us(gt_transfer mode, double batch)
{
    static const double fixed[GT_TRANSFER_COUNT] = {10, 10, 10, 10, 1};
    static const double each[GT_TRANSFER_COUNT] = {0.4, 0.1, 0.2, 0.2, 0.2};
    return fixed[mode] + each[mode] * batch;
}

static void linked(const gt_request *request, gt_result *result)
{
    const double batch = (double)gt_setting_count(&request->setting, GT_KNOB_BATCH);
    const double up_us = transfer_us(gt_setting_transfer(&request->setting), batch);
    const double down_us = transfer_us(gt_setting_transfer_out(&request->setting), batch);
    made_up_rate(result, 1e6 * batch / (up_us + down_us));
    made_up_spans(result, (int64_t)(1000 * up_us), (int64_t)(3000 * up_us));
}

/* No mode costs anything. */
static void unified(const gt_request *request, gt_result *result)
{
    (void)request;
    made_up_spans(result, 200, 1000000);
}

static void without_host_memory(const gt_request *request, gt_result *result)
{
    if (gt_setting_transfer(&request->setting) == GT_TRANSFER_ZERO_COPY ||
        gt_setting_transfer_out(&request->setting) == GT_TRANSFER_ZERO_COPY)
        result->status = GT_STATUS_WRONG_OUTPUT;
}

START_TEST(pageable_copies_are_tried_pinned)
{
    const gt_evidence *run = made_up_run(linked, "batch=1024", "batch=256 transfer=pinned");
    gt_advice advice = made_up_advice(run, linked);
    const gt_finding *finding = assert_found(&advice, "pageable-copies");
    assert_gain(finding, 419.6 / 112.4, "transfer=pinned");
    assert_contains(finding->evidence, "8 MiB in all: 10 GB/s end to end, against 37.3 GB/s");
    assert_contains(finding->action, "CL_MEM_ALLOC_HOST_PTR");
    gt_evidence captured = *run;
    captured.lines = (const char *const[]){"a.c:7", "a.c:8", "a.c:9"};
    advice = made_up_advice(&captured, linked);
    assert_contains(assert_found(&advice, "pageable-copies")->action, "a.c:7 and a.c:9: ");
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "pageable-copies", GT_NO_TIME_LEFT);
    advice = made_up_advice(made_up_run(unified, "", ""), unified);
    assert_fine(&advice, "pageable-copies", "about as fast");
    advice =
        made_up_advice(made_up_run(linked, "device=cpu batch=1024", "transfer=pinned"), linked);
    assert_silent(&advice, "pageable-copies");
}
END_TEST

START_TEST(zero_copy_wins_for_small_requests)
{
    const gt_advice advice =
        made_up_advice(made_up_run(linked, "transfer=pinned", "batch=256"), linked);
    const gt_finding *finding = assert_found(&advice, "zero-copy");
    assert_gain(finding, 10.1 / 1.2, "transfer=zero_copy");
    assert_contains(finding->evidence, "79% faster for inputs and for outputs, 8.4 times");
    assert_contains(finding->evidence, "between 512 KiB and 2 MiB");
}
END_TEST

START_TEST(zero_copy_is_not_given_the_gain_of_pinning)
{
    const gt_advice advice = made_up_advice(made_up_run(linked, "batch=16", "batch=256"), linked);
    assert_gain(assert_found(&advice, "pageable-copies"), 16.4 / 11.6, "transfer=pinned");
    const gt_finding *finding = assert_found(&advice, "zero-copy");
    ck_assert_double_eq_tol(finding->gain, 11.6 / 4.2, 1e-6);
    ck_assert_int_eq(gt_setting_transfer(&finding->from), GT_TRANSFER_PINNED);
}
END_TEST

/* Host memory gains 30% for outputs. For inputs it gains nothing, but seems to at a glance. */
static void flattering(const gt_request *request, gt_result *result)
{
    static bool glanced;
    const bool in = gt_setting_transfer(&request->setting) == GT_TRANSFER_ZERO_COPY;
    const bool out = gt_setting_transfer_out(&request->setting) == GT_TRANSFER_ZERO_COPY;
    const bool lucky = in && !out && !glanced;
    glanced = glanced || lucky;
    made_up_rate(result, lucky ? 2000 : out && !in ? 1300 : 1000);
}

START_TEST(zero_copy_tries_the_next_way_when_the_first_was_lucky)
{
    const char *copying = "transfer=pinned";
    const gt_advice advice = made_up_advice(
        made_up_run(flattering, copying, "transfer=pinned transfer_out=zero_copy"), flattering);
    assert_gain(assert_found(&advice, "zero-copy"), 1.3, "transfer_out=zero_copy");
}
END_TEST

START_TEST(zero_copy_loses_for_large_requests)
{
    const char *copying = "batch=1024 transfer=pinned";
    gt_advice advice = made_up_advice(made_up_run(linked, copying, copying), linked);
    const gt_finding *finding = assert_found(&advice, "zero-copy");
    ck_assert_int_eq(finding->severity, GT_SEVERITY_INFO);
    ck_assert_double_nan(finding->gain);
    assert_contains(finding->evidence, "between 512 KiB and 2 MiB");
    ck_assert_str_eq(finding->action, "Keep copying.");
    advice = made_up_advice(made_up_run(linked, copying, "batch=1 transfer=zero_copy"), linked);
    assert_contains(assert_found(&advice, "zero-copy")->action, "The winner works on host memory");
    advice = made_up_advice(made_up_run(linked, "batch=1024 transfer=zero_copy", copying), linked);
    assert_gain(assert_found(&advice, "zero-copy"), 205.8 / 112.4, "transfer=pinned");
}
END_TEST

START_TEST(zero_copy_is_never_advised_untried)
{
    gt_evidence *run = made_up_run(unified, "", "");
    gt_advice advice = made_up_advice(run, unified);
    assert_fine(&advice, "zero-copy", "about as fast for inputs and for outputs and for both");
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "zero-copy", GT_NO_TIME_LEFT);
    advice = made_up_advice(run, without_host_memory);
    assert_unmeasured(&advice, "zero-copy", gt_status_phrase(GT_STATUS_WRONG_OUTPUT, false));
    const char *shared = "device=cpu";
    advice = made_up_advice(made_up_run(unified, shared, shared), unified);
    assert_fine(&advice, "zero-copy", "Transfers take 0%");
    run->machine->devices[0].transfers[GT_TRANSFER_ZERO_COPY] = false;
    advice = made_up_advice(run, unified);
    assert_unmeasured(&advice, "zero-copy", "no way");
}
END_TEST

START_TEST(hidden_copy_is_seen_in_the_time_of_a_map)
{
    gt_evidence *run =
        made_up_run(linked, "batch=1024 transfer=mapped", "batch=256 transfer=pinned");
    gt_advice advice = made_up_advice(run, linked);
    const gt_finding *finding = assert_found(&advice, "hidden-copy");
    assert_gain(finding, 214.8 / 112.4, "transfer=pinned");
    assert_contains(finding->evidence, "clEnqueueMapBuffer of 4 MiB takes 215 us");
    advice = made_up_advice(run, NULL);
    assert_unmeasured(&advice, "hidden-copy", GT_NO_TIME_LEFT);

    run = made_up_run(linked, "", "transfer=host_ptr");
    advice = made_up_advice(run, linked);
    finding = assert_found(&advice, "hidden-copy");
    ck_assert_str_eq(finding->summary, "The driver copies the winner's host_ptr buffers.");
    assert_contains(finding->evidence, "of 1 MiB");
    ck_assert_double_nan(finding->gain);
    run->trials.count = 1;
    advice = made_up_advice(run, linked);
    assert_unmeasured(&advice, "hidden-copy", "too small");
    advice = made_up_advice(made_up_run(unified, "transfer=mapped", ""), unified);
    assert_fine(&advice, "hidden-copy", "1 MiB takes 200 ns");
}
END_TEST

START_TEST(a_failed_baseline_is_not_described)
{
    gt_evidence *run = made_up_run(linked, "batch=1024", "transfer=pinned");
    run->verdict.baseline.result = (gt_result){.status = GT_STATUS_CRASHED};
    const gt_advice advice = made_up_advice(run, linked);
    assert_silent(&advice, "pageable-copies");
    assert_silent(&advice, "zero-copy");
    assert_silent(&advice, "launch-bound");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, pageable_copies_are_tried_pinned);
    tcase_add_test(tests, zero_copy_wins_for_small_requests);
    tcase_add_test(tests, zero_copy_is_not_given_the_gain_of_pinning);
    tcase_add_test(tests, zero_copy_tries_the_next_way_when_the_first_was_lucky);
    tcase_add_test(tests, zero_copy_loses_for_large_requests);
    tcase_add_test(tests, zero_copy_is_never_advised_untried);
    tcase_add_test(tests, hidden_copy_is_seen_in_the_time_of_a_map);
    tcase_add_test(tests, a_failed_baseline_is_not_described);
    return "transfer rules";
}
