/* When the preloaded library hashes a loop's uploads, on a made-up clock. */
#include "suite.h"
#include "watch/budget.c" /* NOLINT(bugprone-suspicious-include): it is in no library of ours */

static int64_t clock_ns = 1000000000;

int64_t gt_now_ns(void)
{
    return clock_ns;
}

int64_t gt_cpu_now_ns(void)
{
    return clock_ns;
}

static const struct {
    int64_t iterations;
    double most_share;
} loops[] = {{300, 0.1}, {3000, 0.02}, {300000, 0.006}};

/* 16 MiB an iteration over a fast link: a pair of hashes takes as long as six iterations. */
START_TEST(a_costly_sample_is_still_taken_late_in_the_loop)
{
    gt_budget budget = {.growth = 3, .most_owed_ns = 3000000, .persists = true};
    gt_sampler sampler = {0};
    const int64_t iteration_ns = 700000, pair_ns = 4200000, count = loops[_i].iterations;
    int64_t last = 0, spent_ns = 0;
    for (int64_t i = 0; i < count; i++) {
        clock_ns += iteration_ns;
        if (!gt_sampler_takes(&sampler, &budget, clock_ns))
            continue;
        clock_ns += pair_ns;
        gt_budget_charge(&budget, clock_ns - pair_ns);
        spent_ns += pair_ns;
        last = i;
    }
    ck_assert_int_ge(last, count / 3);
    ck_assert_double_le((double)spent_ns / (double)(count * iteration_ns), loops[_i].most_share);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_costly_sample_is_still_taken_late_in_the_loop, 0, GT_COUNT(loops));
    return "sampling_budget";
}
