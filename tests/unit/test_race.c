/* The race, and how often its verdicts are right. GPUTUNE_TEST_FIGURES=1 prints the counts. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "made_up_samples.h"
#include "suite.h"

enum {
    SEEDS = 1000,
    AMPLE_SAMPLES = 300
};

static const struct {
    const char *name;
    disturbance noise;
    bool hides_a_tenth; /* it is so much more than 10% of noise that 128 rounds can't show 10% */
} scenes[] = {
    {"even noise", {.scatter = 0.1}, false},
    {"drift", {.scatter = 0.1, .drift = 0.004}, false},
    {"stalls", {.scatter = 0.1, .stall_chance = 0.2, .stalling = 2}, true},
    {"cold starts", {.scatter = 0.1, .cold = 3}, false},
    {"offsets between processes", {.scatter = 0.07, .process_scatter = 0.07}, false},
    {"lasting processes",
     {.scatter = 0.02, .process_scatter = 0.01, .keeps_processes = true},
     false},
    {"a baseline that changes speed", {.scatter = 0.1, .flip_chance = 0.2}, true},
};

static made_up_field field;

static void run(gt_race *race)
{
    gt_error error;
    if (!gt_race_run(race, &error))
        abort();
}

/* As a run's headline: setting 1 against the baseline. */
static gt_comparison headline(double lead, disturbance noise, uint64_t seed)
{
    made_up_field_init(&field, (double[]){100, 100 * lead}, 2, noise, seed);
    gt_race race = made_up_race(&field, AMPLE_SAMPLES);
    race.against_first = true;
    run(&race);
    const gt_comparison gain = gt_compare(field.series[1], field.series[0], &race.terms);
    gt_arena_release(&field.arena);
    return gain;
}

START_TEST(verdicts_hold_over_a_thousand_seeds)
{
    const double lead = scenes[_i].hides_a_tenth ? 2.5 : 1.1;
    int false_gains = 0;
    int held = 0;
    int found = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        false_gains += headline(1, scenes[_i].noise, seed).order == GT_ORDER_BETTER;
        const gt_comparison gain = headline(lead, scenes[_i].noise, SEEDS + seed);
        held += fabs(log(gain.ratio / lead)) <= gain.margin;
        found += gain.order == GT_ORDER_BETTER;
    }
    if (getenv("GPUTUNE_TEST_FIGURES") != NULL)
        printf("%s: %d false gains, %d intervals hold, a lead of %g is found %d times\n",
               scenes[_i].name, false_gains, held, lead, found);
    ck_assert_int_le(false_gains, 50);
    ck_assert_int_ge(held, 930);
    ck_assert_int_ge(found, 950);
}
END_TEST

START_TEST(a_lead_of_a_tenth_is_picked_among_eight)
{
    int picked = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        made_up_field_init(&field, NULL, 8, (disturbance){.scatter = 0.1}, seed);
        field.rates[seed % 8] = 110;
        gt_race race = made_up_race(&field, AMPLE_SAMPLES);
        race.borrows_noise = true;
        run(&race);
        picked += gt_race_leader(&race) == field.series[seed % 8];
        gt_arena_release(&field.arena);
    }
    if (getenv("GPUTUNE_TEST_FIGURES") != NULL)
        printf("the best of eight is picked %d times\n", picked);
    ck_assert_int_ge(picked, 950);
}
END_TEST

START_TEST(the_beaten_rest_and_the_undecided_get_the_time)
{
    made_up_field_init(&field, (double[]){30, 100, 101, 40}, 4, (disturbance){.scatter = 0.05}, 1);
    gt_race race = made_up_race(&field, 100);
    run(&race);
    ck_assert(field.series[0]->count <= 6 && field.series[3]->count <= 6);
    ck_assert(field.series[1]->count >= 43 && field.series[2]->count >= 43);
    ck_assert(field.taken >= 99 && field.taken <= 100);
    gt_arena_release(&field.arena);
}
END_TEST

START_TEST(a_decided_race_ends_early_and_goes_on_where_it_was)
{
    made_up_field_init(&field, (double[]){100, 200, 50}, 3, (disturbance){0}, 1);
    gt_race race = made_up_race(&field, 1000);
    race.least_samples = 0;
    run(&race);
    ck_assert_uint_eq(field.taken, 15); /* a warm-up each, and with two rivals, four rounds */
    run(&race);
    ck_assert_uint_eq(field.taken, 15);
    ck_assert_ptr_eq(gt_race_leader(&race), field.series[1]);
    gt_arena_release(&field.arena);
}
END_TEST

START_TEST(past_the_aim_only_the_least_rounds_run_and_past_the_deadline_none)
{
    made_up_field_init(&field, NULL, 3, (disturbance){.scatter = 0.1}, 1);
    gt_race race = made_up_race(&field, _i == 0 ? 1000 : 5);
    race.aim_ns = 0;
    race.least_rounds = 2;
    run(&race);
    ck_assert_uint_eq(field.taken, _i == 0 ? 9 : 4);
    gt_arena_release(&field.arena);
}
END_TEST

/* With a steady drift, whoever always came first would seem 1% faster. */
START_TEST(rounds_are_shuffled)
{
    made_up_field_init(&field, NULL, 2, (disturbance){.drift = 0.01}, 1);
    gt_race race = made_up_race(&field, 60);
    run(&race);
    ck_assert_double_eq_tol(gt_compare(field.series[0], field.series[1], &race.terms).ratio, 1,
                            0.004);
    gt_arena_release(&field.arena);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, verdicts_hold_over_a_thousand_seeds, 0, GT_COUNT(scenes));
    tcase_add_test(tests, a_lead_of_a_tenth_is_picked_among_eight);
    tcase_add_test(tests, the_beaten_rest_and_the_undecided_get_the_time);
    tcase_add_test(tests, a_decided_race_ends_early_and_goes_on_where_it_was);
    tcase_add_loop_test(tests, past_the_aim_only_the_least_rounds_run_and_past_the_deadline_none, 0,
                        2);
    tcase_add_test(tests, rounds_are_shuffled);
    return "race";
}
