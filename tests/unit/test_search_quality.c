/* Floors under the search's scores. They are seeded, and leave room for another machine's rounding
 * to send a search down another path. */
#include "landscape.h"
#include "suite.h"

typedef struct floor_row {
    landscape_kind kind;
    uint64_t seeds;
    size_t trials;
    double score;
} floor_row;

static const floor_row floors[] = {
    {LANDSCAPE_PAIRED, 8, 80, 0.7}, /* 0.5 without ever raising both knobs */
    {LANDSCAPE_RUGGED, 4, 70, 0.93}, {LANDSCAPE_FAILING, 4, 60, 0.92},
    {LANDSCAPE_TIGHT, 3, 35, 0.95},  {LANDSCAPE_VAST, 3, 70, 0.82},
};

START_TEST(comes_near_the_best)
{
    const floor_row *row = &floors[_i];
    double score = 0;
    for (uint64_t seed = 1; seed <= row->seeds; seed++) {
        const landscape *land = landscape_new(test_arena(), row->kind, seed);
        score += landscape_search(land, row->trials, false).score / (double)row->seeds;
    }
    ck_assert_msg(score >= row->score, "%s scores %.3f", landscape_name(row->kind), score);
}
END_TEST

START_TEST(settles_on_a_pipeline_soon_and_near_its_best)
{
    const landscape *land = landscape_new(test_arena(), LANDSCAPE_PIPELINE, (uint64_t)_i);
    const landscape_outcome outcome = landscape_search(land, 250, true);
    ck_assert_uint_gt(outcome.trials, 60);
    ck_assert_uint_lt(outcome.trials, 250);
    ck_assert_double_gt(outcome.score, 0.93);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, comes_near_the_best, 0, GT_COUNT(floors));
    tcase_add_loop_test(tests, settles_on_a_pipeline_soon_and_near_its_best, 1, 3);
    return "search quality";
}
