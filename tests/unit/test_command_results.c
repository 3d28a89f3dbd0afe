/* What is made of a command's run: its copies' figures, its outputs and the cause of its failure.
 */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "engines/command/cause.h"
#include "engines/command/contents.h"
#include "engines/command/join.h"
#include "suite.h"

static const struct {
    double rates[2];
    int64_t ends_ms[2];
    double items;
    double joined;
} pairs[] = {
    {{100, 100}, {3000, 4000}, 100, 100}, /* in turns, after 2 s of loading */
    {{100, 100}, {3000, 3030}, 3, 100},   /* in short turns */
    {{100, 100}, {3000, 3500}, 100, 200 / 1.4},
    {{100, 100}, {3000, 3150}, 100, 200 / 1.05},
    {{100, 100}, {2, 20}, 100, 200},      /* whose items can't be what they timed */
    {{100, 100}, {3000, 3050}, 100, 200}, /* no further apart than scheduling puts them */
    {{100, 100}, {1000, 2000}, NAN, 100},
    {{100, 300}, {1000, 1010}, NAN, 400}, /* for the same time */
    {{200, 100}, {1000, 2000}, NAN, 200}, /* on the same amount */
};

START_TEST(rates_add_up_as_far_as_the_copies_overlapped)
{
    const gt_goal goal = {GT_THROUGHPUT, .maximize = true};
    gt_copy_figures copies[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        gt_metrics_put(&copies[i].metrics, GT_THROUGHPUT, GT_UNIT_NONE, pairs[_i].rates[i]);
        copies[i].items = pairs[_i].items;
        copies[i].printed_ns = pairs[_i].ends_ms[i] * GT_MS;
    }
    const gt_metrics joined = gt_join_figures(&goal, copies, 2, false);
    ck_assert_double_eq_tol(gt_metrics_get(&joined, GT_THROUGHPUT), pairs[_i].joined, 1e-6);
}
END_TEST

START_TEST(the_lowest_counts_of_a_metric_with_a_least_value)
{
    const gt_goal goal = {GT_THROUGHPUT, .maximize = true,
                          .limits = {1, {{"accuracy", .value = 0.5, .bound = GT_BOUND_LEAST}}}};
    gt_copy_figures copies[2] = {0};
    gt_metrics_put(&copies[0].metrics, "accuracy", GT_UNIT_NONE, 0.9);
    gt_metrics_put(&copies[1].metrics, "accuracy", GT_UNIT_NONE, 0.7);
    const gt_metrics joined = gt_join_figures(&goal, copies, 2, false);
    ck_assert_double_eq(gt_metrics_get(&joined, "accuracy"), 0.7);
}
END_TEST

static const char *const causes[][2] = {
    {"Traceback (most recent call last):\n  File x\nValueError: bad tile\nbye\n",
     "ValueError: bad tile"},
    {"CUDA out of memory.\nChildFailedError: rank 0\n", "CUDA out of memory."},
    {"a.c:1: error: no\nmake: *** [a] Error 1\n", "a.c:1: error: no"},
    {"warning: cannot pin\ncan't open x\nfailed\n", "can't open x"},
    {"a\nb\nthe tile is odd\n\nclosing\n", "b | the tile is odd | closing"},
    {"RuntimeError: CUDA error: invalid argument\nCUDA kernel errors might be asynchronously "
     "reported\n"
     "Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.\n",
     "RuntimeError: CUDA error: invalid argument"},
    {"ValueError: bad tile\nChildFailedError: \n  error_file: <N/A>\n", "ValueError: bad tile"},
    {"terminate called after throwing 'std::runtime_error'\n  what():  odd tile\nAborted\n",
     "what():  odd tile"},
    {"max error: 1.2e-07\ncannot open x\n", "cannot open x"},
    {" \n", NULL},
};

START_TEST(the_line_that_tells_most_is_the_cause)
{
    ck_assert_pstr_eq(gt_cause_in(test_arena(), causes[_i][0]), causes[_i][1]);
}
END_TEST

static const struct {
    const char *got;
    const char *wanted;
    double rtol;
    const char *complaint;
} texts[] = {
    {"x 1.0\n", "x 1.00\n", 0, "line 1 of out differs"},
    {"x= 9.9999,-2.0e-3px nan\n", "x=10.0001,-0.002px nan\n", 1e-3, NULL},
    {"1\n2.1\n", "1\n2\n", 1e-3, "line 2 of out has 2.1, but should have 2"},
    {"1\nnan\n", "1\n2\n", 1e-3, "has nan"},
    {"1\n", "1\n2\n", 1e-3, "line 2 of out differs"},
    {"1234567af", "1234568af", 1e-3, "differs"},
    {"12e45678", "12e45679", 1e-3, "differs"},
    {"2px 1.0+1e-2j", "2.0001px 1.0+0.0100001j", 1e-3, NULL},
    {"cat 1", "dog 1", 1e-3, "differs"},
};

START_TEST(text_is_compared_exactly_or_as_numbers)
{
    const gt_command_output output = {.name = "out", .rtol = texts[_i].rtol};
    gt_error error = {0};
    const bool same =
        gt_contents_compare(&output, (gt_bytes){texts[_i].got, strlen(texts[_i].got)},
                            (gt_bytes){texts[_i].wanted, strlen(texts[_i].wanted)}, &error);
    ck_assert_msg(same == (texts[_i].complaint == NULL), "%s", error.message);
    assert_contains(error.message, same ? "" : texts[_i].complaint);
}
END_TEST

static gt_bytes npy_of(double value)
{
    static const char header[] =
        "\x93NUMPY\x01\x00\x38\x00{'descr': '<f8', 'fortran_order': False, 'shape': (1,)}\n";
    char *bytes = GT_NEW(test_arena(), char, sizeof header + sizeof value);
    memcpy(bytes, header, sizeof header - 1);
    memcpy(bytes + sizeof header - 1, &value, sizeof value);
    return (gt_bytes){bytes, sizeof header - 1 + sizeof value};
}

START_TEST(an_array_file_tells_its_own_type)
{
    const gt_command_output output = {.name = "out", .atol = 0.1};
    gt_error error;
    ck_assert(gt_contents_compare(&output, npy_of(2.05), npy_of(2), &error));
    ck_assert(!gt_contents_compare(&output, npy_of(2.5), npy_of(2), &error));
    assert_contains(error.message, "value 0 of out is 2.5");
}
END_TEST

START_TEST(an_output_of_nans_or_blanks_proves_nothing)
{
    const gt_command_output output = {.name = "out"};
    const char *const doubtful[] = {"loss nan\n", "loss inf", "1,NaN,-nan\n", "\n\n"};
    const char *const sound[] = {"banana info", "-inf 1", "1 2 3 nan\n"};
    for (size_t i = 0; i < GT_COUNT(doubtful); i++)
        ck_assert(gt_contents_doubt(&output, (gt_bytes){doubtful[i], strlen(doubtful[i])}) != NULL);
    for (size_t i = 0; i < GT_COUNT(sound); i++)
        ck_assert_ptr_null(gt_contents_doubt(&output, (gt_bytes){sound[i], strlen(sound[i])}));
    assert_contains(gt_contents_doubt(&output, npy_of(NAN)), "NaN");
    ck_assert_ptr_null(gt_contents_doubt(&output, npy_of(2)));
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rates_add_up_as_far_as_the_copies_overlapped, 0, GT_COUNT(pairs));
    tcase_add_test(tests, the_lowest_counts_of_a_metric_with_a_least_value);
    tcase_add_loop_test(tests, the_line_that_tells_most_is_the_cause, 0, GT_COUNT(causes));
    tcase_add_loop_test(tests, text_is_compared_exactly_or_as_numbers, 0, GT_COUNT(texts));
    tcase_add_test(tests, an_array_file_tells_its_own_type);
    tcase_add_test(tests, an_output_of_nans_or_blanks_proves_nothing);
    return "command results";
}
