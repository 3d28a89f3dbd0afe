#include "base/stats.h"

#include <math.h>
#include <stdlib.h>

#include "base/arena.h"

void gt_moments_add(gt_moments *moments, double value)
{
    const double distance = value - moments->mean;
    moments->count++;
    moments->mean += distance / (double)moments->count;
    moments->squares += distance * (value - moments->mean);
}

double gt_moments_error(const gt_moments *moments)
{
    const double count = (double)moments->count;
    return count < 2 ? NAN : sqrt(moments->squares / (count - 1) / count);
}

/* Past the table, a series in 1/n is right to 0.1%. */
double gt_student_t(size_t freedom)
{
    static const double exact[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    const double count = (double)freedom;
    return freedom <= GT_COUNT(exact) ? exact[freedom - 1]
                                      : 1.96 + 2.372 / count + 3.0 / (count * count);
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

/* Times under two rows of steps have a bucket each; every later row is twice as coarse. */
void gt_histogram_add_many(gt_histogram *histogram, int64_t time_ns, uint32_t count)
{
    const uint64_t time = time_ns > 0 ? (uint64_t)time_ns : 0;
    const int bits = 64 - __builtin_clzll(time | GT_HISTOGRAM_STEPS);
    const int shift = bits - 1 - __builtin_ctz(GT_HISTOGRAM_STEPS);
    const uint64_t bucket = (uint64_t)shift * GT_HISTOGRAM_STEPS + (time >> shift);
    histogram->counts[bucket < GT_HISTOGRAM_BUCKETS ? bucket : GT_HISTOGRAM_BUCKETS - 1] += count;
    histogram->total += count;
}

double gt_histogram_bucket_ns(size_t bucket)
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
            return gt_histogram_bucket_ns(i);
    }
    return NAN;
}
