#include <math.h>

#include "landscape.h"
#include "search/settle.h"
#include "suite.h"

/* The trials after which a space of 1024 combinations stalls, or 0 if it hasn't by 500. The loss is
 * 1 at trial `best_at`, counted from 0, and `others` at the rest. */
static size_t stalls_after(size_t best_at, double others)
{
    gt_space space = {0};
    landscape_add_axis(test_arena(), &space, 1024);
    double losses[500];
    for (size_t i = 0; i < GT_COUNT(losses); i++)
        losses[i] = i == best_at ? 1 : others;
    for (size_t count = best_at + 1; count <= GT_COUNT(losses); count++) {
        if (gt_losses_stalled(&space, losses, count))
            return count;
    }
    return 0;
}

START_TEST(patience_follows_the_losses)
{
    ck_assert_uint_eq(stalls_after(0, 1.05), 32);    /* a plateau */
    ck_assert_uint_eq(stalls_after(20, 1.05), 52);   /* a gain starts the count again */
    ck_assert_uint_eq(stalls_after(20, 1.02), 32);   /* unless it may be noise */
    ck_assert_uint_eq(stalls_after(0, 2), 122);      /* a lone spike */
    ck_assert_uint_eq(stalls_after(199, 1.05), 301); /* a late gain */
}
END_TEST

START_TEST(failures_alone_are_not_idle)
{
    const double losses[] = {INFINITY, INFINITY, INFINITY, 2, INFINITY};
    ck_assert_uint_eq(gt_losses_idle(losses, 3, 1.03), 0);
    ck_assert_uint_eq(gt_losses_idle(losses, 5, 1.03), 1);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, patience_follows_the_losses);
    tcase_add_test(tests, failures_alone_are_not_idle);
    return "search settling";
}
