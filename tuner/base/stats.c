#include "base/stats.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

void gt_samples_add(gt_samples *samples, double value)
{
    const double distance = value - samples->mean;
    samples->count++;
    samples->mean += distance / samples->count;
    samples->squares += distance * (value - samples->mean);
}

/* The 97.5th percentile of Student's t. Past the table, a series in 1/n is right to 0.1%. */
static double student_t(double freedom)
{
    static const double exact[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    const size_t whole = (size_t)fmax(freedom, 1);
    if (whole <= GT_COUNT(exact))
        return exact[whole - 1];
    return 1.96 + 2.372 / freedom + 3.0 / (freedom * freedom);
}

static double variance_of_mean(const gt_samples *samples)
{
    return samples->squares / (samples->count - 1) / samples->count;
}

double gt_samples_margin(const gt_samples *samples)
{
    if (samples->count < 2)
        return NAN;
    return student_t(samples->count - 1) * sqrt(variance_of_mean(samples));
}

double gt_samples_reported_margin(const gt_samples *samples)
{
    const double margin =
        samples->joint_margin > 0 ? samples->joint_margin : gt_samples_margin(samples);
    return isnan(margin) ? margin : fmax(margin, 0.02 * fabs(samples->mean));
}

/* The means' differences hold the samples' scatter too, so the two margins aren't added: the second
 * only keeps means that agree by luck from narrowing the first.
 * Student's margin of two means is too wide to be of use. For three that nearly agree, their gap
 * with the 2% floor holds the true mean as often, and is narrower.
 * The samples' own mean may be lucky, but if it is far off, the machine changes over time. */
gt_samples gt_samples_join(const gt_samples *samples, const double *means, size_t count,
                           double weight)
{
    static const double nearly = 0.03;
    static const double far_off = 0.08;
    gt_samples all = {0};
    double lowest = means[0];
    double highest = means[0];
    for (size_t i = 0; i < count; i++) {
        gt_samples_add(&all, means[i]);
        lowest = fmin(lowest, means[i]);
        highest = fmax(highest, means[i]);
    }
    gt_samples joined = *samples;
    joined.mean = all.mean;
    const double gap = highest - lowest;
    joined.gap = fmax(highest, samples->mean) - fmin(lowest, samples->mean);
    const double between =
        count < 3 || gap <= nearly * fabs(all.mean) ? gap : gt_samples_margin(&all);
    joined.joint_margin = fmax(between, gt_samples_margin(samples) * sqrt(samples->count / weight));
    const double shift = fabs(samples->mean - all.mean);
    if (shift > far_off * fabs(all.mean))
        joined.joint_margin = fmax(joined.joint_margin, shift);
    return joined;
}

double gt_samples_spread(const gt_samples *samples)
{
    if (samples->count < 2)
        return NAN;
    return sqrt(samples->squares / (samples->count - 1)) / fabs(samples->mean);
}

double gt_samples_noise(const gt_samples *samples)
{
    return 2.2 * gt_samples_spread(samples);
}

bool gt_samples_differ(const gt_samples *a, const gt_samples *b)
{
    if (a->count < 2 || b->count < 2)
        return false;
    const double of_a = variance_of_mean(a);
    const double of_b = variance_of_mean(b);
    const double both = of_a + of_b;
    if (both <= 0)
        return a->mean != b->mean;
    const double freedom =
        both * both / (of_a * of_a / (a->count - 1) + of_b * of_b / (b->count - 1));
    return fabs(a->mean - b->mean) > student_t(freedom) * sqrt(both);
}

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

double gt_median(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

gt_samples gt_samples_of_usual(const double *values, size_t count)
{
    assert(count <= GT_MOST_USUAL_VALUES);
    double sorted[GT_MOST_USUAL_VALUES];
    memcpy(sorted, values, count * sizeof *values);
    const double median = gt_median(sorted, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = fabs(values[i] - median);
    double reach = fmax(6 * gt_median(sorted, count), 0.06 * fabs(median));
    if (count > 0)
        reach = fmax(reach, sorted[count - 1 - (count < 5 ? 0 : count / 4)]);
    gt_samples samples = {0};
    for (size_t i = 0; i < count; i++) {
        if (fabs(values[i] - median) <= reach)
            gt_samples_add(&samples, values[i]);
    }
    return samples;
}

/* Times under two rows of steps have a bucket each; every later row is twice as coarse. */
void gt_histogram_add(gt_histogram *histogram, int64_t time_ns)
{
    const uint64_t time = time_ns > 0 ? (uint64_t)time_ns : 0;
    const int bits = 64 - __builtin_clzll(time | GT_HISTOGRAM_STEPS);
    const int shift = bits - 1 - __builtin_ctz(GT_HISTOGRAM_STEPS);
    const uint64_t bucket = (uint64_t)shift * GT_HISTOGRAM_STEPS + (time >> shift);
    histogram->counts[bucket < GT_HISTOGRAM_BUCKETS ? bucket : GT_HISTOGRAM_BUCKETS - 1]++;
    histogram->total++;
}

static double bucket_middle_ns(size_t bucket)
{
    const size_t row = bucket / GT_HISTOGRAM_STEPS;
    if (row < 2)
        return (double)bucket;
    const size_t step = GT_HISTOGRAM_STEPS + bucket % GT_HISTOGRAM_STEPS;
    return ldexp((double)step + 0.5, (int)row - 1);
}

void gt_histogram_merge(gt_histogram *into, const gt_histogram *from)
{
    for (size_t i = 0; i < GT_HISTOGRAM_BUCKETS; i++)
        into->counts[i] += from->counts[i];
    into->total += from->total;
}

double gt_histogram_quantile_ns(const gt_histogram *histogram, double fraction)
{
    const double wanted = fmax(1, ceil(fraction * (double)histogram->total));
    double seen = 0;
    for (size_t i = 0; i < GT_HISTOGRAM_BUCKETS; i++) {
        seen += histogram->counts[i];
        if (seen >= wanted)
            return bucket_middle_ns(i);
    }
    return NAN;
}
