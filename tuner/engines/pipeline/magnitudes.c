#include "engines/pipeline/magnitudes.h"

#include <math.h>
#include <string.h>

#include "engines/pipeline/poison.h"

enum {
    EXPONENT_BIAS = 1023,
    FRACTION_BITS = 52,
    /* Fewer values than this lie near zero, or apart from the rest, too often by chance. */
    LEAST_WITNESSES = 3,
    GAP_BINADES = 8, /* empty ones, which part two scales */
    LEAST_BINADES_OF_SUMS = 4,
};

/* How often values of one scale may be taken for mixed, which only costs time. */
static const double mixed_by_chance = 0.01;

static size_t binade_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> FRACTION_BITS & (GT_BINADES - 1);
}

static void count_value(gt_value_counts *counts, double value)
{
    if (isfinite(value)) {
        counts->binades[binade_of(value)] += value != 0;
        return;
    }
    counts->nans += isnan(value) != 0;
    counts->infinities += isinf(value) != 0;
    counts->has_plus_infinity = counts->has_plus_infinity || value > 0;
}

static inline double load(gt_scalar scalar, const uint8_t *from)
{
    float value = 0;
    if (scalar != GT_FLOAT)
        return gt_scalar_load(scalar, from);
    memcpy(&value, from, sizeof value);
    return value;
}

void gt_value_counts_add(gt_value_counts *counts, gt_scalar scalar, bool padded,
                         const uint8_t *bytes, size_t length)
{
    const size_t size = gt_scalar_bytes(scalar);
    uint64_t all = 0;
    for (size_t at = 0, lane = 0; at < length; at += size, lane++) {
        const uint8_t *value = bytes + at;
        if ((padded && lane % 4 == 3) ||
            (value[0] == value[size - 1] && gt_looks_unwritten(scalar, value)))
            continue;
        count_value(counts, load(scalar, value));
        all++;
    }
    counts->all += all;
}

/* Every value of the binade is below this. */
static double upper_edge(size_t binade)
{
    return nextafter(ldexp(2, (int)binade - EXPONENT_BIAS), 0);
}

static double count_below(const gt_value_counts *counts, size_t end)
{
    uint64_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += counts->binades[i];
    return (double)count;
}

/* Of the binades below `end`. No value is squared, since a double's square may be out of range. */
static double rms_below(const gt_value_counts *counts, size_t end)
{
    const double count = count_below(counts, end);
    double rms = 0;
    for (size_t i = 0; i < end; i++) {
        if (counts->binades[i] > 0)
            rms = hypot(rms, 0.75 * upper_edge(i) * sqrt((double)counts->binades[i] / count));
    }
    return rms;
}

/* Cancellation puts about the share x / RMS of the values below x. The chance of finding more is
 * Chernoff's bound on a Poisson count. */
static bool has_too_many_small(const gt_value_counts *counts, double rms)
{
    const double count = count_below(counts, GT_BINADES);
    double found = 0;
    for (size_t i = 0; i < GT_BINADES; i++) {
        if (counts->binades[i] == 0)
            continue;
        found += (double)counts->binades[i];
        const double explained = upper_edge(i) / rms * count;
        if (pow(M_E * explained / found, found) < mixed_by_chance)
            return true;
    }
    return false;
}

/* The binade after the smallest values and those that follow them without a gap. */
static size_t end_of_least_scale(const gt_value_counts *counts)
{
    uint64_t found = 0;
    size_t empty = 0;
    size_t end = 0;
    for (; end < GT_BINADES && (found < LEAST_WITNESSES || empty < GAP_BINADES); end++) {
        found += counts->binades[end];
        empty = counts->binades[end] == 0 ? empty + 1 : 0;
    }
    return end;
}

/* The largest RMS at which cancellation would still explain all the small values. */
static double least_scale(const gt_value_counts *counts)
{
    const size_t end = end_of_least_scale(counts);
    const double count = count_below(counts, end);
    double scale = rms_below(counts, end);
    double found = 0;
    for (size_t i = 0; i < end; i++) {
        found += (double)counts->binades[i];
        if (counts->binades[i] > 0 && found >= fmin(LEAST_WITNESSES, count - 1))
            scale = fmin(scale, upper_edge(i) * count / found);
    }
    return scale;
}

gt_magnitudes gt_magnitudes_of(const gt_value_counts *counts)
{
    const double rms = rms_below(counts, GT_BINADES);
    const bool mixed = has_too_many_small(counts, rms);
    size_t least = 0;
    while (least + 1 < GT_BINADES && counts->binades[least] == 0)
        least++;
    return (gt_magnitudes){rms, mixed, mixed ? least_scale(counts) : rms,
                           rms > 0 ? upper_edge(least) : 0,
                           .least_rms = rms_below(counts, end_of_least_scale(counts))};
}

static bool is_mostly_rounding(const gt_value_counts *counts, const gt_value_counts *rounding,
                               size_t binade)
{
    return 2 * rounding->binades[binade] > counts->binades[binade];
}

bool gt_is_among_rounding(const gt_value_counts *counts, const gt_value_counts *rounding,
                          double value)
{
    return is_mostly_rounding(counts, rounding, binade_of(value));
}

/* Sums that cancel take many sizes. If what is left takes hardly any, it is a mask, which the
 * inputs turn on and off, and the rest was no rounding. */
gt_magnitudes gt_magnitudes_less_rounding(const gt_value_counts *counts,
                                          const gt_value_counts *rounding)
{
    gt_value_counts left = *counts;
    size_t binades = 0;
    for (size_t i = 0; i < GT_BINADES; i++) {
        if (is_mostly_rounding(counts, rounding, i))
            left.binades[i] = 0;
        binades += left.binades[i] > 0;
    }
    return gt_magnitudes_of(binades >= LEAST_BINADES_OF_SUMS ? &left : counts);
}
