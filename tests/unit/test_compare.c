/* The comparison, the test of a limit, and the store and the figures under them. */
#include <math.h>

#include "decide/figures.h"
#include "made_up_samples.h"
#include "suite.h"

static made_up_field field;
static gt_terms terms;

static void set_up(void)
{
    gt_arena_release(&field.arena);
    made_up_field_init(&field, NULL, 3, (disturbance){0}, 1);
    terms = (gt_terms){.goal = &field.goal, .from_round = 1};
}

static void tear_down(void)
{
    gt_arena_release(&field.arena);
}

static void add_rounds(size_t setting, const char *metric, const double *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        made_up_sample(&field, setting, (uint32_t)field.series[setting]->count + 1, metric,
                       values[i], NULL);
}

#define ADD(setting, metric, ...)                                                                  \
    add_rounds(setting, metric, (double[]){__VA_ARGS__}, GT_COUNT(((double[]){__VA_ARGS__})))
#define RATES(setting, ...) ADD(setting, GT_THROUGHPUT, __VA_ARGS__)

static gt_comparison second_over_first(void)
{
    return gt_compare(field.series[1], field.series[0], &terms);
}

static gt_standing standing_of(size_t setting)
{
    return gt_test_limits(field.series[setting], &field.goal).standing;
}

START_TEST(the_four_orders_follow_from_the_interval)
{
    ck_assert_int_eq(gt_order_of(1.1, 0.09), GT_ORDER_BETTER);
    ck_assert_int_eq(gt_order_of(1 / 1.1, 0.09), GT_ORDER_WORSE);
    ck_assert_int_eq(gt_order_of(1.1, 0.1), GT_ORDER_UNDECIDED);
    ck_assert_int_eq(gt_order_of(1.01, 0.005), GT_ORDER_SAME);
    ck_assert_int_eq(gt_order_of(1.015, 0.01), GT_ORDER_UNDECIDED);
    ck_assert_int_eq(gt_order_of(100, INFINITY), GT_ORDER_UNDECIDED);
    ck_assert_int_eq(gt_order_of(NAN, 0), GT_ORDER_UNDECIDED);
}
END_TEST

/* The margin is where the mixture's Bayes factor, with c squared at 0.1, reaches 1 / 0.05. */
START_TEST(the_margin_is_the_confidence_sequences)
{
    RATES(0, 100, 100, 100, 100, 100);
    RATES(1, 1 / 0.0098, 1 / 0.0102, 100, 1 / 0.0099, 1 / 0.0101);
    const double t = second_over_first().margin / (sqrt(2.5 / 5) / 100);
    const double prior = 0.1 / 5.1;
    ck_assert_double_eq_tol(sqrt(prior) * pow((4 + t * t) / (4 + prior * t * t), 2.5), 20, 1e-6);
    const double alone = second_over_first().margin;
    terms.rivals = 8;
    ck_assert_double_gt(second_over_first().margin, 1.5 * alone);
}
END_TEST

START_TEST(two_rounds_decide_nothing_by_themselves)
{
    RATES(0, 100, 100);
    RATES(1, 300, 300);
    ck_assert_int_eq(second_over_first().order, GT_ORDER_UNDECIDED);
    ck_assert_uint_eq(gt_rounds_needed(second_over_first()), 3);
    terms.noise = (gt_noise){0.05, 10};
    ck_assert_int_eq(second_over_first().order, GT_ORDER_BETTER);
}
END_TEST

START_TEST(one_round_decides_only_a_wide_gap)
{
    terms.noise = (gt_noise){0.001, 12};
    RATES(0, 100);
    RATES(1, 140);
    RATES(2, 160);
    ck_assert_int_eq(second_over_first().order, GT_ORDER_UNDECIDED);
    ck_assert_int_eq(gt_compare(field.series[2], field.series[0], &terms).order, GT_ORDER_BETTER);
}
END_TEST

START_TEST(a_stall_weighs_what_it_costs)
{
    RATES(0, 100, 100, 100, 100, 100);
    RATES(1, 120, 120, 120, 120, 12);
    const double cost = (4 / 120.0 + 1 / 12.0) / 5;
    ck_assert_double_eq_tol(second_over_first().ratio, 0.01 / cost, 1e-9);
    const gt_measured measured = gt_series_figures(field.series[1], &field.goal, 1);
    ck_assert_double_eq_tol(gt_metrics_get(&measured.result.metrics, GT_THROUGHPUT), 1 / cost,
                            1e-9);
}
END_TEST

START_TEST(a_stall_in_earlier_rounds_keeps_a_lead_open)
{
    RATES(0, 100, 100, 100, 100, 100, 100, 100);
    RATES(1, 120, 120, 120, 120, 120, 120, 120);
    RATES(2, 120, 12, 120, 120, 120, 120, 120);
    terms.from_round = 4;
    ck_assert_int_eq(second_over_first().order, GT_ORDER_BETTER);
    ck_assert(gt_is_open_lead(gt_compare(field.series[2], field.series[0], &terms)));
}
END_TEST

START_TEST(a_stall_does_not_hide_a_better_median)
{
    field.goal = (gt_goal){.metric = GT_LATENCY_P50};
    ADD(0, GT_LATENCY_P50, 10, 10, 10, 10, 10, 10, 10, 10);
    ADD(1, GT_LATENCY_P50, 5, 5, 5, 90, 5, 5, 5, 5);
    ck_assert_double_eq_tol(second_over_first().ratio, 2, 1e-9);
    ck_assert_int_eq(second_over_first().order, GT_ORDER_BETTER);
}
END_TEST

START_TEST(a_count_that_is_sometimes_zero_has_the_ratio_of_its_means)
{
    field.goal = (gt_goal){.metric = "count", .maximize = _i == 0};
    ADD(0, "count", 0, 4, 2);
    ADD(1, "count", 6, 6, 6);
    ck_assert_double_eq_tol(second_over_first().ratio, _i == 0 ? 3 : 1.0 / 3, 1e-9);
}
END_TEST

START_TEST(only_shared_rounds_count_so_drift_cancels)
{
    RATES(0, 100, 80, 60, 40, 20, 10);
    RATES(1, 110, 88, 66, 44);
    const gt_comparison gain = second_over_first();
    ck_assert_uint_eq(gain.rounds, 4);
    ck_assert_double_eq_tol(gain.ratio, 1.1, 1e-9);
    ck_assert_int_eq(gain.order, GT_ORDER_BETTER);
    terms.from_round = 5;
    ck_assert_int_eq(second_over_first().order, GT_ORDER_UNDECIDED);
}
END_TEST

START_TEST(two_lasting_processes_may_differ_by_themselves)
{
    for (uint32_t round = 1; round <= 30; round++) {
        made_up_sample(&field, 0, round, GT_THROUGHPUT, 100, NULL)->process = 1;
        made_up_sample(&field, 1, round, GT_THROUGHPUT, 102.5, NULL)->process = 2;
        made_up_sample(&field, 2, round, GT_THROUGHPUT, 102.5, NULL)->process = 1;
    }
    ck_assert_int_eq(second_over_first().order, GT_ORDER_UNDECIDED);
    ck_assert_int_eq(gt_compare(field.series[2], field.series[0], &terms).order, GT_ORDER_BETTER);
}
END_TEST

START_TEST(a_score_may_be_zero_or_below_and_a_goal_may_minimize)
{
    field.goal = (gt_goal){.metric = "score", .maximize = _i == 0};
    ADD(0, "score", -2, -2, -2);
    ADD(1, "score", 0, 0, 0);
    ck_assert_int_eq(second_over_first().order, _i == 0 ? GT_ORDER_BETTER : GT_ORDER_WORSE);
}
END_TEST

START_TEST(quantiles_are_known_by_name_and_never_averaged)
{
    ck_assert_double_eq(gt_metric_quantile("ttft_p95"), 0.95);
    ck_assert_double_eq(gt_metric_quantile("p999"), 0.999);
    ck_assert_double_eq(gt_metric_quantile("p100"), 1);
    ck_assert(isnan(gt_metric_quantile("step10")) && isnan(gt_metric_quantile("p1")));
    field.goal = (gt_goal){.metric = GT_LATENCY_P99};
    ADD(0, GT_LATENCY_P99, 9, 9, 9);
    ADD(1, GT_LATENCY_P99, 3, 3, 20);
    const gt_measured spiky = gt_series_figures(field.series[1], &field.goal, 1);
    ck_assert_double_eq(gt_metrics_get(&spiky.result.metrics, GT_LATENCY_P99), 20);
    ck_assert_double_eq_tol(second_over_first().ratio, 9.0 / 20, 1e-9);
}
END_TEST

START_TEST(a_mean_is_within_beyond_or_undecided)
{
    gt_metrics_put(&field.goal.limits, GT_THROUGHPUT, GT_UNIT_NONE, 49);
    RATES(0, 49, 49);
    ck_assert_uint_eq(gt_test_limits(field.series[0], &field.goal).samples_needed, 3);
    RATES(0, 49);
    RATES(1, 40, 40.1, 39.9, 40);
    RATES(2, 45, 60, 52, 58);
    ck_assert_int_eq(standing_of(0), GT_STANDING_WITHIN);
    ck_assert_int_eq(standing_of(1), GT_STANDING_BEYOND);
    ck_assert_int_eq(standing_of(2), GT_STANDING_UNDECIDED);
    gt_metrics_put(&field.goal.limits, "absent", GT_UNIT_NONE, 1);
    ck_assert_int_eq(standing_of(0), GT_STANDING_BEYOND);
}
END_TEST

static void add_window(size_t setting, int requests, int slow)
{
    gt_histogram *times = GT_NEW(&field.arena, gt_histogram, 1);
    for (int i = 0; i < requests; i++)
        gt_histogram_add(times, i < slow ? 120 : 50);
    made_up_sample(&field, setting, (uint32_t)field.series[setting]->count + 1, GT_LATENCY_P99,
                   gt_histogram_quantile_ns(times, 0.99), times);
}

/* With none over the limit, 0.99 to the 299th is the first under 0.05. */
START_TEST(a_p99_is_within_only_when_enough_requests_show_it)
{
    field.goal = (gt_goal){.metric = GT_LATENCY_P99};
    gt_metrics_put(&field.goal.limits, GT_LATENCY_P99, GT_UNIT_TIME, 100);
    for (int i = 0; i < 4; i++) {
        add_window(0, 74, 0);
        add_window(1, 1000, 5);
        add_window(2, 1000, 30);
    }
    ck_assert_uint_eq(gt_test_limits(field.series[0], &field.goal).samples_needed, 5);
    add_window(0, 3, 0);
    ck_assert_int_eq(standing_of(0), GT_STANDING_WITHIN);
    ck_assert_int_eq(standing_of(1), GT_STANDING_WITHIN);
    ck_assert_int_eq(standing_of(2), GT_STANDING_BEYOND);
}
END_TEST

START_TEST(one_run_over_spoils_a_commands_p99_but_not_its_median)
{
    const char *name = _i == 0 ? GT_LATENCY_P99 : GT_LATENCY_P50;
    field.goal = (gt_goal){.metric = name};
    gt_metrics_put(&field.goal.limits, name, GT_UNIT_TIME, 10);
    for (int i = 0; i < 3; i++)
        ADD(0, name, 9, 9, 9, 9, 9, 9, 9, 9, 9, 20);
    const gt_limit_test test = gt_test_limits(field.series[0], &field.goal);
    ck_assert_int_eq(test.standing == GT_STANDING_WITHIN, _i == 1);
    ck_assert_double_eq(test.miss, _i == 0 ? 2 : 0.9);
}
END_TEST

START_TEST(a_crash_gets_a_second_look_and_a_wrong_output_none)
{
    field.series[2]->in_use = true;
    for (size_t setting = 1; setting <= 2; setting++) {
        made_up_failure(&field, setting, GT_STATUS_CRASHED);
        ck_assert(gt_series_wants_repeat(field.series[setting]));
        RATES(setting, 100);
        ck_assert(!gt_series_wants_repeat(field.series[setting]));
        made_up_failure(&field, setting, GT_STATUS_FAILED);
    }
    ck_assert(field.series[1]->failure != NULL && field.series[2]->failure == NULL);
    made_up_failure(&field, 2, GT_STATUS_FAILED);
    made_up_failure(&field, 0, GT_STATUS_WRONG_OUTPUT);
    ck_assert(field.series[2]->failure != NULL && !gt_series_wants_repeat(field.series[0]));
    ck_assert_int_eq(gt_series_figures(field.series[0], &field.goal, 1).result.status,
                     GT_STATUS_WRONG_OUTPUT);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_four_orders_follow_from_the_interval);
    tcase_add_test(tests, the_margin_is_the_confidence_sequences);
    tcase_add_test(tests, two_rounds_decide_nothing_by_themselves);
    tcase_add_test(tests, one_round_decides_only_a_wide_gap);
    tcase_add_test(tests, a_stall_weighs_what_it_costs);
    tcase_add_test(tests, a_stall_in_earlier_rounds_keeps_a_lead_open);
    tcase_add_test(tests, a_stall_does_not_hide_a_better_median);
    tcase_add_loop_test(tests, a_count_that_is_sometimes_zero_has_the_ratio_of_its_means, 0, 2);
    tcase_add_test(tests, only_shared_rounds_count_so_drift_cancels);
    tcase_add_test(tests, two_lasting_processes_may_differ_by_themselves);
    tcase_add_loop_test(tests, a_score_may_be_zero_or_below_and_a_goal_may_minimize, 0, 2);
    tcase_add_test(tests, quantiles_are_known_by_name_and_never_averaged);
    tcase_add_test(tests, a_mean_is_within_beyond_or_undecided);
    tcase_add_test(tests, a_p99_is_within_only_when_enough_requests_show_it);
    tcase_add_loop_test(tests, one_run_over_spoils_a_commands_p99_but_not_its_median, 0, 2);
    tcase_add_test(tests, a_crash_gets_a_second_look_and_a_wrong_output_none);
    return "compare";
}
