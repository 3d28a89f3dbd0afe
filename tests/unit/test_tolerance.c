/* What passes for rounding in an output, and which looser tolerance is offered. */
#include <math.h>
#include <string.h>

#include "base/pcg32.h"
#include "engines/pipeline/looser.h"
#include "suite.h"

enum {
    COUNT = 4096
};

/* Evenly between -size and size. */
static double drawn(gt_pcg32 *random, double size)
{
    return size * (2 * gt_pcg32_unit(random) - 1);
}

/* Every `period`th value is of the size `small`, and the rest are of `large`. */
static const struct {
    double small;
    double large;
    size_t period;
    bool mixed;
} shapes[] = {
    {1, 1, 1, false},   {1e-300, 1e-300, 1, false}, {1e300, 1e300, 1, false},
    {1, 0, 2, false},   {1, 1e9, 2, true},          {1, 1e9, 512, true},
    {1e-3, 1, 2, true}, {1e-200, 1e200, 8, true},
};

static gt_expected expected_of(size_t shape)
{
    static const gt_workload workload = {0};
    static const gt_buffer buffer = {.name = "out",
                                     .type = {GT_DOUBLE, 1},
                                     .verify = {.rtol = 1e-9, .atol = NAN, .rms_share = 1e-9}};
    gt_pcg32 random = gt_pcg32_seeded(1, shape);
    double *values = GT_NEW(test_arena(), double, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = drawn(&random, i % shapes[shape].period == 0 ? shapes[shape].small
                                                                 : shapes[shape].large);
    const gt_table table = {(const uint8_t *)values, COUNT * sizeof *values, 1, 1, .places = 1};
    gt_value_counts counts = {0};
    gt_value_counts_add(&counts, GT_DOUBLE, false, table.bytes, table.item_bytes);
    return gt_expected_make(&workload, &buffer, &table, table.item_bytes,
                            gt_magnitudes_of(&counts));
}

/* The expected values, with the small ones multiplied by `factor` and moved by `shift` of their
 * size. */
static const uint8_t *changed(const gt_expected *expected, size_t shape, double factor,
                              double shift)
{
    double *values = GT_NEW(test_arena(), double, COUNT);
    memcpy(values, expected->table.bytes, expected->item_bytes);
    for (size_t i = 0; i < COUNT; i += shapes[shape].period)
        values[i] = factor * values[i] + shift * shapes[shape].small;
    return (const uint8_t *)values;
}

START_TEST(the_least_values_set_the_tolerance)
{
    const size_t shape = (size_t)_i;
    const gt_expected expected = expected_of(shape);
    gt_error error;
    ck_assert(expected.magnitudes.mixed == shapes[shape].mixed);
    ck_assert(gt_compare_output(&expected, 0, changed(&expected, shape, 1, 1e-12), &error));
    ck_assert(!gt_compare_output(&expected, 0, changed(&expected, shape, 1, 1e-7), &error));
}
END_TEST

START_TEST(no_tolerance_is_offered_that_would_pass_zeros)
{
    const size_t shape = (size_t)_i;
    const gt_expected expected = expected_of(shape);
    ck_assert_ptr_null(gt_looser_tolerance(&expected, 0, changed(&expected, shape, 0, 0)).key);
    const gt_looser looser = gt_looser_tolerance(&expected, 0, changed(&expected, shape, 1, 1e-4));
    ck_assert_str_eq(looser.key, "atol");
    ck_assert(looser.rounding && looser.value >= 1e-4 * shapes[shape].small &&
              looser.value <= 0.01 * shapes[shape].small);
}
END_TEST

START_TEST(values_of_one_scale_are_seldom_taken_for_mixed)
{
    size_t mixed = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        gt_pcg32 random = gt_pcg32_seeded(seed, 0);
        gt_value_counts counts = {0};
        for (size_t i = 0; i < 5 + seed * seed / 8; i++) {
            const float sum = (float)(drawn(&random, 1) + drawn(&random, 1) + drawn(&random, 1));
            gt_value_counts_add(&counts, GT_FLOAT, false, (const uint8_t *)&sum, sizeof sum);
        }
        mixed += gt_magnitudes_of(&counts).mixed;
    }
    ck_assert_uint_le(mixed, 4);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_least_values_set_the_tolerance, 0, GT_COUNT(shapes));
    tcase_add_loop_test(tests, no_tolerance_is_offered_that_would_pass_zeros, 0, GT_COUNT(shapes));
    tcase_add_test(tests, values_of_one_scale_are_seldom_taken_for_mixed);
    return "tolerance";
}
