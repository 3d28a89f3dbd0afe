/* The request loop's window, on a made-up clock. */
#include "base/clock.h"
#include "engines/pipeline/window.h"
#include "suite.h"

static const gt_pace pace = {.warm_ns = 5 * GT_MS, .warm_rounds = 1, .window_ns = 20 * GT_MS};

enum {
    MOST_THREADS = 8
};

typedef struct outcome {
    double rate;
    int64_t end_ms;
} outcome;

/* A device that ends a round of 10 items each millisecond, for the thread whose turn it is. */
static outcome share_device(const gt_pace *own_pace, size_t threads, int64_t turn_ms)
{
    gt_window window;
    gt_thread_timing stints[MOST_THREADS];
    for (size_t i = 0; i < threads; i++)
        stints[i] = (gt_thread_timing){.round_items = 10};
    gt_window_init(&window, own_pace, threads, 0);
    outcome seen = {0};
    for (bool stop = false; !stop && seen.end_ms < 100000;) {
        gt_thread_timing *timed = &stints[(size_t)(seen.end_ms++ / turn_ms) % threads];
        stop = gt_window_end_round(&window, timed, seen.end_ms * GT_MS, seen.end_ms * GT_MS);
    }
    for (size_t i = 0; i < threads; i++)
        seen.rate += gt_window_rate(&window, &stints[i]);
    return seen;
}

START_TEST(threads_that_take_turns_add_up_to_the_device)
{
    const outcome seen = share_device(&pace, (size_t)_i, 1);
    ck_assert_double_eq_tol(seen.rate, 10000, 1e-6);
    ck_assert_int_ge(seen.end_ms, 25);
    ck_assert_int_le(seen.end_ms, 35);
}
END_TEST

START_TEST(a_thread_that_is_kept_out_is_not_waited_for)
{
    const outcome seen = share_device(&pace, 3, 50000);
    ck_assert_double_eq_tol(seen.rate, 10000, 1e-6);
    ck_assert_int_eq(seen.end_ms, 5 + 100 + 20 + 100);
}
END_TEST

START_TEST(threads_that_hog_the_device_in_turn_are_not_each_given_all_of_it)
{
    static const int64_t turns_ms[] = {30, 70, 150};
    const outcome seen = share_device(&pace, 3, turns_ms[_i]);
    ck_assert_double_ge(seen.rate, 9000);
    ck_assert_double_le(seen.rate, 11000);
}
END_TEST

/* As on one core: a few rounds in a row, and then a long wait. */
START_TEST(short_turns_are_not_timed_without_the_waits_between_them)
{
    ck_assert_double_eq_tol(share_device(&pace, MOST_THREADS, _i).rate, 10000, 200);
}
END_TEST

START_TEST(a_clear_loser_gets_a_quarter_of_the_window)
{
    gt_pace hurried = pace;
    hurried.give_up_below = 10001;
    ck_assert_int_eq(share_device(&hurried, 1, 1).end_ms, 5 + 5);
    hurried.give_up_below = 9999;
    ck_assert_int_eq(share_device(&hurried, 1, 1).end_ms, 5 + 20);
}
END_TEST

START_TEST(a_failure_stops_threads_that_are_still_warming_up)
{
    gt_window window;
    gt_thread_timing timed = {.round_items = 1};
    gt_window_init(&window, &pace, 2, 0);
    ck_assert(!gt_window_end_round(&window, &timed, 1, 1));
    gt_window_abandon(&window);
    ck_assert(gt_window_end_round(&window, &timed, 2, 2));
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, threads_that_take_turns_add_up_to_the_device, 1, 4);
    tcase_add_test(tests, a_thread_that_is_kept_out_is_not_waited_for);
    tcase_add_loop_test(tests, threads_that_hog_the_device_in_turn_are_not_each_given_all_of_it, 0,
                        3);
    tcase_add_loop_test(tests, short_turns_are_not_timed_without_the_waits_between_them, 2, 13);
    tcase_add_test(tests, a_clear_loser_gets_a_quarter_of_the_window);
    tcase_add_test(tests, a_failure_stops_threads_that_are_still_warming_up);
    return "window";
}
