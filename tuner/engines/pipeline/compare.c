#include "engines/pipeline/compare.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "engines/pipeline/poison.h"

enum {
    BLOCK_BYTES = 1024, /* passed over at once where they are the same */
    NUMBER_BYTES = 32,
};

static bool is_padding(const gt_expected *expected, size_t offset)
{
    return expected->padded && offset / expected->scalar_bytes % 4 == 3;
}

/* With its sign extended, if it has one. */
static uint64_t load_whole(gt_scalar scalar, const uint8_t *from)
{
    uint64_t whole = 0;
    if (gt_scalar_bytes(scalar) < sizeof whole)
        return (uint64_t)(int64_t)gt_scalar_load(scalar, from);
    memcpy(&whole, from, sizeof whole);
    return whole;
}

static void add_item(const gt_expected *expected, const uint8_t *item, size_t bytes, gt_sum *sum)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    const size_t size = expected->scalar_bytes;
    const bool real = gt_scalar_is_real(scalar);
    for (size_t at = 0; at < bytes; at += size) {
        if (is_padding(expected, at))
            continue;
        if (item[at] == item[at + size - 1] && item[at] != 0 &&
            gt_looks_unwritten(scalar, item + at)) {
            sum->has_unwritten = true;
            continue;
        }
        const double value = gt_scalar_load(scalar, item + at);
        sum->real += value;
        sum->squares += value * value;
        if (!real)
            sum->whole +=
                size < sizeof sum->whole ? (uint64_t)(int64_t)value : load_whole(scalar, item + at);
    }
}

static gt_sum table_sum(const gt_expected *expected, uint64_t variant)
{
    const gt_table *table = &expected->table;
    gt_sum sum = {0};
    for (uint64_t place = 0; place < table->places; place++)
        add_item(expected, gt_table_item(table, variant, place), table->item_bytes, &sum);
    return sum;
}

bool gt_buffer_is_padded(const gt_workload *workload, const gt_buffer *buffer)
{
    return gt_type_stored_lanes(buffer->type, workload->engine == GT_ENGINE_CUDA) !=
           buffer->type.lanes;
}

bool gt_buffer_needs_allowances(const gt_buffer *buffer, gt_magnitudes magnitudes)
{
    return magnitudes.mixed && isnan(buffer->verify.atol) && !buffer->verify.by_sum;
}

/* Halves come in steps of the first figure near zero, and devices may flush what is below the
 * others. */
static const double resolutions[GT_SCALAR_COUNT] = {
    [GT_HALF] = 0x1p-24, [GT_FLOAT] = FLT_MIN, [GT_DOUBLE] = DBL_MIN};

static double default_atol(const gt_buffer *buffer, gt_magnitudes magnitudes)
{
    const double share = buffer->verify.rms_share;
    return fmin(fmax(share * magnitudes.least_scale, resolutions[buffer->type.scalar]),
                share * magnitudes.rms);
}

gt_expected gt_expected_make(const gt_workload *workload, const gt_buffer *buffer,
                             const gt_table *table, size_t item_bytes, gt_magnitudes magnitudes)
{
    const gt_verify *verify = &buffer->verify;
    gt_expected expected = {
        .buffer = buffer,
        .table = *table,
        .item_bytes = item_bytes,
        .scalar_bytes = gt_scalar_bytes(buffer->type.scalar),
        .padded = gt_buffer_is_padded(workload, buffer),
        .magnitudes = magnitudes,
        .atol = isnan(verify->atol) ? default_atol(buffer, magnitudes) : verify->atol,
    };
    for (size_t i = 0; verify->by_sum && i < GT_FEW_VARIANTS; i++)
        expected.sums[i] = table_sum(&expected, i);
    return expected;
}

static const uint8_t *scalar_at(const gt_table *table, gt_spot spot)
{
    return gt_table_item(table, spot.variant, spot.place) + spot.offset;
}

static double real_excess(const gt_expected *expected, double got, double wanted)
{
    if (got == wanted || (isnan(got) && isnan(wanted)))
        return 0;
    if (!isfinite(got) || !isfinite(wanted))
        return INFINITY;
    return fabs(got - wanted) - expected->buffer->verify.rtol * fabs(wanted);
}

/* The distance is taken first, since two 64-bit integers can be one double. */
static double whole_excess(const gt_expected *expected, const uint8_t *got, const uint8_t *wanted)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    const uint64_t a = load_whole(scalar, got);
    const uint64_t b = load_whole(scalar, wanted);
    const bool above = scalar == GT_ULONG ? a > b : (int64_t)a > (int64_t)b;
    return (double)(above ? a - b : b - a) -
           expected->buffer->verify.rtol * fabs(gt_scalar_load(scalar, wanted));
}

double gt_scalar_excess(const gt_expected *expected, gt_spot spot, const uint8_t *got)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    const size_t size = expected->scalar_bytes;
    const uint8_t *wanted = scalar_at(&expected->table, spot);
    if (memcmp(got, wanted, size) == 0 || is_padding(expected, spot.offset) ||
        (expected->has_unwritten && gt_is_poison(GT_POISON_FIRST, scalar, wanted, size)))
        return 0;
    if (!gt_scalar_is_real(scalar))
        return whole_excess(expected, got, wanted);
    return real_excess(expected, gt_scalar_load(scalar, got), gt_scalar_load(scalar, wanted));
}

/* A value that has been tried, and shows next to no cancellation, is held to its own size alone.
 * Halves are too coarse for that to be told. */
double gt_scalar_atol(const gt_expected *expected, gt_spot spot)
{
    if (expected->allowances.bytes == NULL)
        return expected->atol;
    const gt_scalar scalar = expected->buffer->type.scalar;
    const double share = expected->buffer->verify.rms_share;
    const double own = gt_scalar_load(scalar, scalar_at(&expected->allowances, spot));
    const double size = fabs(gt_scalar_load(scalar, scalar_at(&expected->table, spot)));
    const bool alone = own > 0 && own <= GT_LITTLE_CANCELLATION * share * size && scalar != GT_HALF;
    const double shared = alone ? fmin(resolutions[scalar], expected->atol) : expected->atol;
    return fmin(shared + own + expected->magnitudes.noise, share * expected->magnitudes.rms);
}

static bool scalar_agrees(const gt_expected *expected, gt_spot spot, const uint8_t *got)
{
    const double excess = gt_scalar_excess(expected, spot, got);
    return excess <= 0 || excess <= gt_scalar_atol(expected, spot);
}

/* A quick way past most floats that differ by rounding. */
static bool floats_are_near(const gt_expected *expected, const uint8_t *got, const uint8_t *wanted)
{
    float a = 0;
    float b = 0;
    memcpy(&a, got, sizeof a);
    memcpy(&b, wanted, sizeof b);
    return fabs((double)a - b) - expected->buffer->verify.rtol * fabsf(b) <=
           (expected->allowances.bytes == NULL ? expected->atol : 0);
}

size_t gt_compared_bytes(const gt_expected *expected)
{
    return expected->item_bytes < expected->table.item_bytes ? expected->item_bytes
                                                             : expected->table.item_bytes;
}

bool gt_find_mismatch(const gt_expected *expected, const uint8_t *item, gt_spot *spot)
{
    const uint8_t *wanted = gt_table_item(&expected->table, spot->variant, spot->place);
    const size_t bytes = gt_compared_bytes(expected);
    const bool floats = expected->buffer->type.scalar == GT_FLOAT;
    size_t at = spot->offset;
    while (at < bytes) {
        const size_t end = bytes - at > BLOCK_BYTES ? at + BLOCK_BYTES : bytes;
        gt_expected_pass(expected, at);
        if (memcmp(item + at, wanted + at, end - at) == 0)
            at = end;
        for (; at < end; at += expected->scalar_bytes) {
            if (floats && floats_are_near(expected, item + at, wanted + at))
                continue;
            spot->offset = at;
            if (!scalar_agrees(expected, *spot, item + at))
                return true;
        }
    }
    return false;
}

typedef struct number_pair {
    char got[NUMBER_BYTES];
    char wanted[NUMBER_BYTES];
} number_pair;

/* With as many digits as it takes to tell them apart. */
static number_pair show_reals(double got, double wanted)
{
    number_pair pair = {"", ""};
    for (int digits = FLT_DIG + 1; digits <= DBL_DECIMAL_DIG && strcmp(pair.got, pair.wanted) == 0;
         digits++) {
        snprintf(pair.got, sizeof pair.got, "%.*g", digits, got);
        snprintf(pair.wanted, sizeof pair.wanted, "%.*g", digits, wanted);
    }
    return pair;
}

static number_pair show_wholes(gt_scalar scalar, uint64_t got, uint64_t wanted)
{
    const char *format = scalar == GT_ULONG ? "%" PRIu64 : "%" PRId64;
    number_pair pair;
    snprintf(pair.got, sizeof pair.got, format, got);
    snprintf(pair.wanted, sizeof pair.wanted, format, wanted);
    return pair;
}

static void describe_mismatch(const gt_expected *expected, gt_spot spot, const uint8_t *got,
                              gt_error *error)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    const uint8_t *wanted = scalar_at(&expected->table, spot);
    const number_pair pair =
        gt_scalar_is_real(scalar)
            ? show_reals(gt_scalar_load(scalar, got), gt_scalar_load(scalar, wanted))
            : show_wholes(scalar, load_whole(scalar, got), load_whole(scalar, wanted));
    const bool unwritten = gt_looks_unwritten(scalar, got);
    gt_error_set(error, GT_ERROR_WRONG, "%s[%" PRIu64 "] %s%s, but should be %s",
                 expected->buffer->name,
                 (spot.place * expected->item_bytes + spot.offset) / expected->scalar_bytes,
                 unwritten ? "was never written" : "is ", unwritten ? "" : pair.got, pair.wanted);
    if (expected->item_bytes != expected->table.item_bytes)
        gt_error_append(error, ". Its size differs from the reference's: if it holds partial sums, "
                               "give it `verify: {by: sum}`");
}

bool gt_compare_scalar(const gt_expected *expected, gt_spot spot, const uint8_t *output,
                       gt_error *error)
{
    const uint8_t *got = output + spot.place * expected->item_bytes + spot.offset;
    if (scalar_agrees(expected, spot, got))
        return true;
    describe_mismatch(expected, spot, got, error);
    return false;
}

gt_sum gt_output_sum(const gt_expected *expected, const uint8_t *output)
{
    gt_sum sum = {0};
    add_item(expected, output, expected->table.places * expected->item_bytes, &sum);
    return sum;
}

gt_sum gt_wanted_sum(const gt_expected *expected, uint64_t variant)
{
    return expected->buffer->verify.by_sum && variant < GT_FEW_VARIANTS
               ? expected->sums[variant]
               : table_sum(expected, variant);
}

bool gt_compare_sum(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                    gt_error *error)
{
    const gt_verify *verify = &expected->buffer->verify;
    const gt_scalar scalar = expected->buffer->type.scalar;
    const gt_sum got = gt_output_sum(expected, output);
    const gt_sum wanted = gt_wanted_sum(expected, variant);
    const bool real = gt_scalar_is_real(scalar);
    const double atol = isnan(verify->atol)
                            ? fmax(verify->rms_share * sqrt(wanted.squares), expected->atol)
                            : verify->atol;
    const uint64_t mask = expected->scalar_bytes == 4 ? UINT32_MAX : UINT64_MAX;
    if (!real && ((got.whole - wanted.whole) & mask) == 0)
        return true;
    if ((real || atol > 0 || verify->rtol > 0) &&
        real_excess(expected, got.real, wanted.real) <= atol)
        return true;
    const number_pair pair =
        real ? show_reals(got.real, wanted.real) : show_wholes(scalar, got.whole, wanted.whole);
    return GT_FAIL(error, GT_ERROR_WRONG, "the sum of %s is %s, but should be %s",
                   expected->buffer->name, pair.got, pair.wanted);
}

bool gt_compare_output(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                       gt_error *error)
{
    const gt_buffer *buffer = expected->buffer;
    if (buffer->verify.by_sum)
        return gt_compare_sum(expected, variant, output, error);
    const size_t bytes = gt_compared_bytes(expected);
    const size_t lacking = expected->table.item_bytes - bytes;
    for (uint64_t place = 0; place < gt_table_used_places(&expected->table); place++) {
        gt_spot spot = {variant, place, 0};
        if (lacking > 0 && !gt_is_poison(GT_POISON_FIRST, buffer->type.scalar,
                                         scalar_at(&expected->table, spot) + bytes, lacking))
            return GT_FAIL(error, GT_ERROR_WRONG,
                           "%s is shorter than the reference's. If it holds partial sums, give it "
                           "`verify: {by: sum}`",
                           buffer->name);
        if (gt_find_mismatch(expected, output + place * expected->item_bytes, &spot))
            return gt_compare_scalar(expected, spot, output, error);
    }
    return true;
}
