#include "engines/pipeline/looser.h"

#include <math.h>

#include "engines/pipeline/poison.h"

/* Both are shares of the values' own size. */
static const double most_offered = 0.1;
static const double most_rounding = 0.01;

/* What each key would have to be, if it alone were changed. */
typedef struct needs {
    double atol;
    double rtol;
    double scale; /* of the smallest values that the `atol` would apply to */
} needs;

static needs needs_of_sum(const gt_expected *expected, uint64_t variant, const uint8_t *output)
{
    const double wanted = gt_wanted_sum(expected, variant).real;
    const double error = fabs(gt_output_sum(expected, output).real - wanted);
    return (needs){isnan(error) ? INFINITY : error, INFINITY, fabs(wanted)};
}

static void meet_need(const gt_expected *expected, gt_spot spot, const uint8_t *got, needs *need)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    const double excess = gt_scalar_excess(expected, spot, got);
    const double beyond = excess - gt_scalar_atol(expected, spot);
    const uint8_t *wanted = gt_table_item(&expected->table, spot.variant, spot.place) + spot.offset;
    need->atol =
        fmax(need->atol, beyond > 0 && gt_looks_unwritten(scalar, got) ? INFINITY : excess);
    if (beyond > 0)
        need->rtol = fmax(need->rtol, expected->buffer->verify.rtol +
                                          beyond / fabs(gt_scalar_load(scalar, wanted)));
}

static needs needs_of_elements(const gt_expected *expected, uint64_t variant, const uint8_t *output)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    const size_t bytes = gt_compared_bytes(expected);
    gt_value_counts wholes = {0};
    needs need = {0};
    for (gt_spot spot = {.variant = variant}; spot.place < gt_table_used_places(&expected->table);
         spot.place++) {
        const uint8_t *item = output + spot.place * expected->item_bytes;
        for (spot.offset = 0; spot.offset < bytes && isfinite(need.atol);
             spot.offset += expected->scalar_bytes) {
            gt_expected_pass(expected, spot.offset);
            meet_need(expected, spot, item + spot.offset, &need);
        }
        if (!gt_scalar_is_real(scalar))
            gt_value_counts_add(&wholes, scalar, expected->padded,
                                gt_table_item(&expected->table, variant, spot.place), bytes);
    }
    need.scale = gt_scalar_is_real(scalar) ? expected->magnitudes.least_scale
                                           : gt_magnitudes_of(&wholes).least_scale;
    return need;
}

static double rounded_up(double needed)
{
    return pow(10, ceil(log10(4 * needed)));
}

gt_looser gt_looser_tolerance(const gt_expected *expected, uint64_t variant, const uint8_t *output)
{
    const needs need = expected->buffer->verify.by_sum
                           ? needs_of_sum(expected, variant, output)
                           : needs_of_elements(expected, variant, output);
    const bool real = gt_scalar_is_real(expected->buffer->type.scalar);
    if (!isfinite(need.atol))
        return (gt_looser){0};
    if (need.atol > 0 && rounded_up(need.atol) <= most_offered * need.scale)
        return (gt_looser){"atol", rounded_up(need.atol),
                           real && need.atol <= most_rounding * need.scale, true};
    if (need.rtol > 0 && rounded_up(need.rtol) <= most_offered)
        return (gt_looser){"rtol", rounded_up(need.rtol), real && need.rtol <= most_rounding, true};
    return (gt_looser){.finite = true};
}
