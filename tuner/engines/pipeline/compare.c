#include "engines/pipeline/compare.h"

#include <math.h>
#include <string.h>

#include "engines/pipeline/resources.h"

/* Fewer bytes than this equal the poison too often by chance. */
enum {
    LEAST_POISON_BYTES = 4
};

/* One FLT_MAX that stands for "none" would make the tolerance pass anything. */
static const double least_sentinel = 1e30;

bool gt_is_poison(const uint8_t *bytes, size_t length)
{
    return length >= LEAST_POISON_BYTES && bytes[0] == GT_POISON_BYTE &&
           memcmp(bytes, bytes + 1, length - 1) == 0;
}

static bool is_padding(const gt_expected *expected, size_t offset)
{
    return expected->padded && offset / expected->scalar_bytes % 4 == 3;
}

double gt_table_rms(const gt_table *table, gt_scalar scalar)
{
    const size_t size = gt_scalar_bytes(scalar);
    double squares = 0;
    double count = 0;
    for (size_t at = 0; gt_scalar_is_real(scalar) && at < table->period * table->item_bytes;
         at += size) {
        const double value = gt_scalar_load(scalar, table->bytes + at);
        if (fabs(value) < least_sentinel && !gt_is_poison(table->bytes + at, size)) {
            squares += value * value;
            count++;
        }
    }
    return count > 0 ? sqrt(squares / count) : 0;
}

static void add_item(const gt_expected *expected, const uint8_t *item, size_t bytes, gt_sum *sum)
{
    const size_t size = expected->scalar_bytes;
    for (size_t at = 0; at < bytes; at += size) {
        if (is_padding(expected, at) || gt_is_poison(item + at, size))
            continue;
        const double value = gt_scalar_load(expected->buffer->type.scalar, item + at);
        uint64_t whole = 0;
        if (size == sizeof whole)
            memcpy(&whole, item + at, size);
        else if (!gt_scalar_is_real(expected->buffer->type.scalar))
            whole = (uint64_t)(int64_t)value;
        sum->real += value;
        sum->squares += value * value;
        sum->whole += whole;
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

gt_expected gt_expected_make(const gt_workload *workload, const gt_buffer *buffer,
                             const gt_table *table, size_t item_bytes, double rms)
{
    const gt_verify *verify = &buffer->verify;
    gt_expected expected = {
        .buffer = buffer,
        .table = *table,
        .item_bytes = item_bytes,
        .scalar_bytes = gt_scalar_bytes(buffer->type.scalar),
        .padded = gt_type_stored_lanes(buffer->type, workload->engine == GT_ENGINE_CUDA) !=
                  buffer->type.lanes,
        .atol = isnan(verify->atol) ? verify->rms_share * rms : verify->atol,
    };
    for (size_t i = 0; verify->by_sum && i < GT_FEW_VARIANTS; i++)
        expected.sums[i] = table_sum(&expected, i);
    return expected;
}

/* By how much two values differ beyond what `rtol` allows. */
static double excess(const gt_expected *expected, double got, double wanted)
{
    if (got == wanted || (isnan(got) && isnan(wanted)))
        return 0;
    if (!isfinite(got) || !isfinite(wanted))
        return INFINITY;
    return fabs(got - wanted) - expected->buffer->verify.rtol * fabs(wanted);
}

static double scalar_excess(const gt_expected *expected, size_t offset, const uint8_t *got,
                            const uint8_t *wanted)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    if (memcmp(got, wanted, expected->scalar_bytes) == 0 || is_padding(expected, offset))
        return 0;
    if (gt_is_poison(got, expected->scalar_bytes))
        return INFINITY;
    const double beyond =
        excess(expected, gt_scalar_load(scalar, got), gt_scalar_load(scalar, wanted));
    /* Two 64-bit integers can be one double. */
    const bool exact = !gt_scalar_is_real(scalar) && expected->buffer->verify.rtol == 0;
    return exact ? fmax(beyond, 1) : beyond;
}

bool gt_scalars_agree(const gt_expected *expected, size_t offset, const uint8_t *got,
                      const uint8_t *wanted)
{
    return scalar_excess(expected, offset, got, wanted) <= expected->atol;
}

static int digits_shown(gt_scalar scalar)
{
    return scalar == GT_FLOAT || scalar == GT_HALF ? 7 : 17;
}

bool gt_compare_scalar(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                       uint64_t place, size_t offset, gt_error *error)
{
    const size_t at = place * expected->item_bytes + offset;
    const uint8_t *wanted = gt_table_item(&expected->table, variant, place) + offset;
    if (gt_scalars_agree(expected, offset, output + at, wanted))
        return true;
    const gt_scalar scalar = expected->buffer->type.scalar;
    gt_error_set(error, GT_ERROR_WRONG, "%s[%zu] ", expected->buffer->name,
                 at / expected->scalar_bytes);
    if (gt_is_poison(output + at, expected->scalar_bytes))
        gt_error_append(error, "was never written");
    else
        gt_error_append(error, "is %.*g", digits_shown(scalar),
                        gt_scalar_load(scalar, output + at));
    if (gt_is_poison(wanted, expected->scalar_bytes))
        gt_error_append(error, ", where the reference writes nothing");
    else
        gt_error_append(error, ", but should be %.*g", digits_shown(scalar),
                        gt_scalar_load(scalar, wanted));
    if (expected->item_bytes != expected->table.item_bytes)
        gt_error_append(error, ". Its size differs from the reference's: if it holds partial sums, "
                               "give it `verify: {by: sum}`");
    return false;
}

static gt_sum output_sum(const gt_expected *expected, const uint8_t *output)
{
    gt_sum sum = {0};
    add_item(expected, output, expected->table.places * expected->item_bytes, &sum);
    return sum;
}

static gt_sum wanted_sum(const gt_expected *expected, uint64_t variant)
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
    const gt_sum got = output_sum(expected, output);
    const gt_sum wanted = wanted_sum(expected, variant);
    const bool real = gt_scalar_is_real(scalar);
    const double share = real ? verify->rms_share * sqrt(wanted.squares) : 0;
    const double atol = isnan(verify->atol) ? share : verify->atol;
    const uint64_t mask = expected->scalar_bytes == 4 ? UINT32_MAX : UINT64_MAX;
    if (!real && ((got.whole - wanted.whole) & mask) == 0)
        return true;
    if ((real || atol > 0 || verify->rtol > 0) && excess(expected, got.real, wanted.real) <= atol)
        return true;
    return GT_FAIL(error, GT_ERROR_WRONG, "the sum of %s is %.*g, but should be %.*g",
                   expected->buffer->name, digits_shown(scalar), got.real, digits_shown(scalar),
                   wanted.real);
}

size_t gt_compared_bytes(const gt_expected *expected)
{
    return expected->item_bytes < expected->table.item_bytes ? expected->item_bytes
                                                             : expected->table.item_bytes;
}

bool gt_compare_output(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                       gt_error *error)
{
    if (expected->buffer->verify.by_sum)
        return gt_compare_sum(expected, variant, output, error);
    const size_t bytes = gt_compared_bytes(expected);
    for (uint64_t place = 0; place < expected->table.places; place++) {
        const uint8_t *got = output + place * expected->item_bytes;
        const uint8_t *wanted = gt_table_item(&expected->table, variant, place);
        const size_t lacking = expected->table.item_bytes - bytes;
        if (lacking > 0 && !gt_is_poison(wanted + bytes, lacking))
            return GT_FAIL(error, GT_ERROR_WRONG,
                           "%s is shorter than the reference's. If it holds partial sums, give it "
                           "`verify: {by: sum}`",
                           expected->buffer->name);
        if (memcmp(got, wanted, bytes) == 0)
            continue;
        for (size_t at = 0; at < bytes; at += expected->scalar_bytes) {
            if (!gt_scalars_agree(expected, at, got + at, wanted + at))
                return gt_compare_scalar(expected, variant, output, place, at, error);
        }
    }
    return true;
}

double gt_atol_needed(const gt_expected *expected, uint64_t variant, const uint8_t *output)
{
    if (expected->buffer->verify.by_sum)
        return excess(expected, output_sum(expected, output).real,
                      wanted_sum(expected, variant).real);
    double needed = 0;
    for (uint64_t place = 0; place < expected->table.places; place++) {
        const uint8_t *got = output + place * expected->item_bytes;
        const uint8_t *wanted = gt_table_item(&expected->table, variant, place);
        for (size_t at = 0; at < gt_compared_bytes(expected); at += expected->scalar_bytes)
            needed = fmax(needed, scalar_excess(expected, at, got + at, wanted + at));
    }
    return needed;
}

double gt_atol_suggested(double needed)
{
    return pow(10, ceil(log10(4 * needed)));
}
