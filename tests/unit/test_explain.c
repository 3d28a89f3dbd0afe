#include <math.h>
#include <string.h>

#include "advisors/explain.h"
#include "sample_run.h"
#include "suite.h"

#define OK(number, ratio)                                                                          \
    {                                                                                              \
        .value = gt_integer(number), .gain = sample_gain((ratio), 0.005)                           \
    }
#define WORD(word, ratio)                                                                          \
    {                                                                                              \
        .value = gt_string(word), .gain = sample_gain((ratio), 0.005)                              \
    }
#define NOT_OK(number, why)                                                                        \
    {                                                                                              \
        .value = gt_integer(number), .status = (why), .gain.ratio = NAN                            \
    }
#define EXPLAIN(run, name, list)                                                                   \
    gt_explain_effect(test_arena(), (run),                                                         \
                      &(gt_effect){.knob = (name), .variations = (list), .count = GT_COUNT(list)})

START_TEST(names_a_cause_only_where_the_settings_show_it)
{
    gt_variation queues[] = {OK(1, 0.53), OK(2, 0.88), OK(4, 1), OK(8, 0.99)};
    gt_evidence *run = sample_run();
    ck_assert_str_eq(EXPLAIN(run, "queues", queues),
                     "queues=1 is 47% slower and 2 is 12% slower: with 1 queue, copies and kernels "
                     "take turns. queues=8 makes no difference.");
    const char *plain = "queues=1 is 47% slower and 2 is 12% slower. queues=8 makes no difference.";
    run->engine = GT_ENGINE_COMMAND;
    ck_assert_str_eq(EXPLAIN(run, "queues", queues), plain);
    run = sample_run();
    run->machine->devices[0].shares_host_memory = true;
    ck_assert_str_eq(EXPLAIN(run, "queues", queues), plain);
    run = sample_run();
    gt_setting_put(&run->verdict.winner.setting, "transfer", gt_string("zero_copy"));
    ck_assert_str_eq(EXPLAIN(run, "queues", queues), plain);
}
END_TEST

START_TEST(a_loss_of_threads_is_not_put_down_to_the_requests)
{
    gt_variation requests[] = {OK(1, 0.6)};
    const gt_evidence *run = sample_run();
    assert_contains(EXPLAIN(run, "in_flight", requests), "the device idles");
    gt_setting_put(&requests[0].also, "host_threads", gt_integer(1));
    ck_assert_str_eq(EXPLAIN(run, "in_flight", requests),
                     "in_flight=1 (with host_threads=1) is 40% slower.");
}
END_TEST

START_TEST(an_undecided_difference_is_no_claim)
{
    gt_variation queues[] = {OK(1, 0.92), OK(4, 1), OK(8, 1.08)};
    gt_evidence *run = sample_run();
    assert_contains(EXPLAIN(run, "queues", queues), "queues=8 is 8% faster (unconfirmed).");
    queues[0].gain = sample_gain(0.92, 0.1);
    queues[2].gain = sample_gain(1.08, INFINITY);
    ck_assert_str_eq(EXPLAIN(run, "queues", queues),
                     "queues=1 and 8 are undecided (92% to 108% of this setting's figure).");
    queues[0].gain = sample_gain(0.0008, INFINITY);
    assert_contains(EXPLAIN(run, "queues", queues), "(0.08% to 108% of");
    queues[0].gain = sample_gain(0.11, 1);
    assert_contains(EXPLAIN(run, "queues", queues), "queues=1 is 9.1 times slower");
}
END_TEST

START_TEST(a_hair_under_twice_is_twice)
{
    gt_variation queues[] = {OK(1, 0.5000001), OK(4, 1), OK(8, 1.999)};
    const char *said = EXPLAIN(sample_run(), "queues", queues);
    assert_contains(said, "queues=1 is 2 times slower");
    assert_contains(said, "queues=8 is 2 times faster");
}
END_TEST

START_TEST(many_values_become_a_range_on_each_side)
{
    gt_variation batch[] = {OK(1, 0.004), OK(2, 0.1), OK(4, 0.4),
                            OK(8, 0.9),   OK(64, 1),  OK(128, 0.7)};
    ck_assert_str_eq(EXPLAIN(sample_run(), "batch", batch),
                     "batch=1 to 8 are 10% to 250 times slower (most at 1): fewer items share each "
                     "request's fixed cost; batch=128 is 30% slower.");
}
END_TEST

START_TEST(a_range_never_spans_a_value_that_fared_otherwise)
{
    gt_variation batch[] = {OK(8, 1), OK(16, 1), OK(64, 1), OK(128, 1), OK(256, 1)};
    ck_assert_str_eq(EXPLAIN(sample_run(), "batch", batch),
                     "batch=8, 16, 128 and 256 make no difference.");
}
END_TEST

START_TEST(failures_gaps_and_limits_are_said_as_such)
{
    gt_variation batch[] = {OK(64, 1),
                            OK(128, 1.2),
                            NOT_OK(256, GT_STATUS_CRASHED),
                            NOT_OK(512, GT_STATUS_UNSUPPORTED),
                            NOT_OK(1024, GT_STATUS_UNSUPPORTED),
                            NOT_OK(2048, GT_STATUS_NOT_MEASURED)};
    batch[1].broken_limit = GT_LATENCY_P99;
    gt_metrics_put(&batch[1].metrics, GT_LATENCY_P99, GT_UNIT_TIME, 7.1e6);
    ck_assert_str_eq(EXPLAIN(sample_run(), "batch", batch),
                     "batch=128 breaks the limit on latency_p99 (7.1 ms), though 20% faster; "
                     "batch=256 crashed; batch=512 and 1024 are unsupported; batch=2048 was not "
                     "measured in time.");
}
END_TEST

START_TEST(knobs_that_changed_too_are_named)
{
    gt_variation queues[] = {OK(4, 1), OK(8, 0.8), OK(16, 0.8), OK(32, 0.8), OK(64, 0.8)};
    queues[1].also = sample_setting("in_flight=8");
    gt_variation few[] = {queues[0], queues[1]};
    ck_assert_str_eq(EXPLAIN(sample_run(), "queues", few),
                     "queues=8 (with in_flight=8) is 20% slower.");
    ck_assert_str_eq(EXPLAIN(sample_run(), "queues", queues),
                     "queues=8 to 64 (some with in_flight changed too) are 20% slower.");
}
END_TEST

START_TEST(a_minimised_metric_is_higher_not_slower)
{
    gt_variation transfer[] = {WORD("pageable", 0.8), WORD("pinned", 1), WORD("mapped", 0.25)};
    gt_evidence *run = sample_run();
    run->goal = (gt_goal){.metric = GT_LATENCY_P50, .unit = GT_UNIT_TIME};
    ck_assert_str_eq(EXPLAIN(run, "transfer", transfer),
                     "transfer=pageable gives 25% higher latency_p50 and mapped gives 4 times "
                     "higher latency_p50.");
    gt_metrics_put(&run->verdict.winner.result.metrics, GT_LATENCY_P50, GT_UNIT_TIME, 0);
    ck_assert_str_eq(EXPLAIN(run, "transfer", transfer),
                     "transfer=pageable and mapped give higher latency_p50.");
}
END_TEST

START_TEST(a_lone_value_claims_nothing)
{
    gt_variation queues[] = {OK(4, 1)};
    ck_assert_str_eq(EXPLAIN(sample_run(), "queues", queues),
                     "No other value could be tried with this setting.");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, names_a_cause_only_where_the_settings_show_it);
    tcase_add_test(tests, a_loss_of_threads_is_not_put_down_to_the_requests);
    tcase_add_test(tests, an_undecided_difference_is_no_claim);
    tcase_add_test(tests, a_hair_under_twice_is_twice);
    tcase_add_test(tests, many_values_become_a_range_on_each_side);
    tcase_add_test(tests, a_range_never_spans_a_value_that_fared_otherwise);
    tcase_add_test(tests, failures_gaps_and_limits_are_said_as_such);
    tcase_add_test(tests, knobs_that_changed_too_are_named);
    tcase_add_test(tests, a_minimised_metric_is_higher_not_slower);
    tcase_add_test(tests, a_lone_value_claims_nothing);
    return "explain";
}
