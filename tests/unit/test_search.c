#include <math.h>

#include "base/pcg32.h"
#include "landscape.h"
#include "search/point_set.h"
#include "suite.h"

static gt_space *grid(size_t axes, size_t values)
{
    gt_space *space = GT_NEW(test_arena(), gt_space, 1);
    for (size_t i = 0; i < axes; i++)
        landscape_add_axis(test_arena(), space, values);
    return space;
}

static double slope(const gt_point *point)
{
    return 1.0 + point->at[0] + point->at[1] + point->at[2];
}

/* Asks until `most` or the end, checks each proposal, and tells `loss` unless it is NULL. */
static size_t drain(gt_search *search, const gt_space *space, double (*loss)(const gt_point *),
                    size_t most)
{
    gt_point_set seen = {.arena = test_arena()};
    gt_point point;
    for (size_t count = 0; count < most && gt_search_ask(search, &point); count++) {
        for (size_t axis = 0; axis < space->axis_count; axis++)
            ck_assert_uint_lt(point.at[axis], space->axes[axis].values.count);
        ck_assert(gt_space_allows(space, &point));
        ck_assert_uint_eq(gt_point_set_add(&seen, &point), count);
        if (loss != NULL)
            gt_search_tell(search, &point, loss(&point));
    }
    return seen.count;
}

static bool one_in(void *context, const gt_point *point)
{
    return gt_point_hash(point) % *(const uint64_t *)context == 0;
}

static size_t count_allowed(const gt_space *space)
{
    size_t count = 0;
    gt_point point = {0};
    do
        count += gt_space_allows(space, &point);
    while (gt_space_next(space, &point));
    return count;
}

static double fails(const gt_point *point)
{
    (void)point;
    return NAN;
}

static double flat(const gt_point *point)
{
    (void)point;
    return 5;
}

static double extreme(const gt_point *point)
{
    static const double losses[] = {1e-300, 1e300, INFINITY, NAN, 1, 0};
    return losses[gt_point_hash(point) / 64 % GT_COUNT(losses)];
}

START_TEST(proposes_each_allowed_point_once_whatever_it_is_told)
{
    double (*const losses[])(const gt_point *) = {slope, fails, flat, extreme, NULL};
    gt_pcg32 random = gt_pcg32_seeded((uint64_t)_i, 0);
    uint64_t rarity = 1 + gt_pcg32_below(&random, 4);
    gt_space *space = grid(0, 0);
    for (int axis = 0; axis < _i / 5; axis++)
        landscape_add_axis(test_arena(), space, 1 + gt_pcg32_below(&random, 6));
    space->allowed = one_in;
    space->context = &rarity;
    gt_search *search = gt_search_new(space, (uint64_t)_i);
    ck_assert_uint_eq(drain(search, space, losses[_i % 5], SIZE_MAX), count_allowed(space));
    ck_assert(gt_search_settled(search));
    gt_search_free(search);
}
END_TEST

START_TEST(finds_points_that_are_too_rare_for_chance)
{
    uint64_t rarity = 20000;
    gt_space *space = grid(5, 10);
    space->allowed = one_in;
    space->context = &rarity;
    gt_search *search = gt_search_new(space, 1);
    ck_assert_uint_gt(count_allowed(space), 2);
    ck_assert_uint_eq(drain(search, space, slope, SIZE_MAX), count_allowed(space));
    gt_search_free(search);
}
END_TEST

static bool first_from(void *context, const gt_point *point)
{
    return point->at[0] >= *(const int *)context;
}

START_TEST(drops_candidates_that_stop_being_allowed)
{
    int least = 0;
    gt_space *space = grid(4, 8);
    space->allowed = first_from;
    space->context = &least;
    gt_search *search = gt_search_new(space, 1);
    drain(search, space, slope, 20);
    least = 5;
    ck_assert_uint_eq(drain(search, space, slope, 20), 20);
    gt_search_free(search);
}
END_TEST

static gt_point proposal_after_20(uint64_t seed)
{
    const gt_space *space = grid(6, 10);
    gt_search *search = gt_search_new(space, seed);
    gt_point point;
    drain(search, space, slope, 20);
    ck_assert(gt_search_ask(search, &point));
    gt_search_free(search);
    return point;
}

START_TEST(the_seed_fixes_the_proposals)
{
    const gt_point points[] = {proposal_after_20(1), proposal_after_20(1), proposal_after_20(2)};
    ck_assert(gt_point_equal(&points[0], &points[1]));
    ck_assert(!gt_point_equal(&points[0], &points[2]));
}
END_TEST

/* Every second value of a long axis, first with the best at the bottom, then at `peak`. */
START_TEST(learns_from_points_it_did_not_ask_for_and_from_corrections)
{
    const size_t values = _i == 0 ? 40 : 6000;
    const double peak = 0.75 * (double)values + 1;
    gt_search *search = gt_search_new(grid(1, values), 1);
    gt_point point;
    for (uint16_t at = 0; at < values; at += 2)
        gt_search_tell(search, &(gt_point){{at}}, 1.0 + at);
    ck_assert(gt_search_ask(search, &point));
    ck_assert_double_lt(point.at[0], 0.1 * (double)values);
    for (uint16_t at = 0; at < values; at += 2)
        gt_search_tell(search, &(gt_point){{at}}, 1 + fabs(at - peak));
    ck_assert(gt_search_ask(search, &point));
    ck_assert_double_eq_tol(point.at[0], peak, 0.06 * (double)values);
    ck_assert_uint_eq(point.at[0] % 2, 1);
    gt_search_free(search);
}
END_TEST

START_TEST(searches_the_widest_space)
{
    gt_space *space = grid(GT_MAX_KNOBS - 1, 5);
    landscape_add_axis(test_arena(), space, GT_MAX_AXIS_VALUES);
    gt_search *search = gt_search_new(space, 1);
    ck_assert_uint_eq(drain(search, space, slope, 20), 20);
    ck_assert(!gt_search_settled(search));
    gt_search_free(search);
}
END_TEST

START_TEST(settles_only_after_trying_every_value_that_is_allowed)
{
    int least = 1;
    gt_space *space = grid(3, 30);
    space->allowed = first_from;
    space->context = &least;
    gt_search *search = gt_search_new(space, 1);
    uint32_t tried[3] = {0};
    gt_point point;
    for (int count = 0; !gt_search_settled(search); count++) {
        ck_assert_int_lt(count, 200);
        ck_assert(gt_search_ask(search, &point));
        gt_search_tell(search, &point, 100 + slope(&point));
        for (size_t axis = 0; axis < 3; axis++)
            tried[axis] |= 1U << point.at[axis];
    }
    ck_assert_uint_eq(tried[0], (1U << 30) - 2);
    ck_assert_uint_eq(tried[1] & tried[2], (1U << 30) - 1);
    gt_search_tell(search, &(gt_point){{15, 15, 15}}, 50);
    ck_assert(!gt_search_settled(search));
    gt_search_free(search);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, proposes_each_allowed_point_once_whatever_it_is_told, 0, 25);
    tcase_add_test(tests, finds_points_that_are_too_rare_for_chance);
    tcase_add_test(tests, drops_candidates_that_stop_being_allowed);
    tcase_add_test(tests, the_seed_fixes_the_proposals);
    tcase_add_loop_test(tests, learns_from_points_it_did_not_ask_for_and_from_corrections, 0, 2);
    tcase_add_test(tests, searches_the_widest_space);
    tcase_add_test(tests, settles_only_after_trying_every_value_that_is_allowed);
    return "search";
}
