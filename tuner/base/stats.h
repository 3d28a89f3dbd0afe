/* Means with their uncertainty, and a histogram of times. */
#ifndef GT_BASE_STATS_H
#define GT_BASE_STATS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A running mean and variance. Start with {0}. */
typedef struct gt_moments {
    size_t count;
    double mean;
    double squares; /* of the distances from the mean */
} gt_moments;

void gt_moments_add(gt_moments *moments, double value);

/* The standard error of the mean; NaN with fewer than two values. */
double gt_moments_error(const gt_moments *moments);

/* The 97.5th percentile of Student's t. */
double gt_student_t(size_t freedom);

/* Sorts `values`. NaN if there are none. */
double gt_median(double *values, size_t count);

/* Times from 1 ns to about 20 hours, each kept to within 1%. Start with {0}. */
enum {
    GT_HISTOGRAM_STEPS = 64, /* buckets for each doubling */
    GT_HISTOGRAM_BUCKETS = 41 * GT_HISTOGRAM_STEPS,
};

typedef struct gt_histogram {
    uint64_t total;
    uint32_t counts[GT_HISTOGRAM_BUCKETS];
} gt_histogram;

void gt_histogram_add_many(gt_histogram *histogram, int64_t time_ns, uint32_t count);

static inline void gt_histogram_add(gt_histogram *histogram, int64_t time_ns)
{
    gt_histogram_add_many(histogram, time_ns, 1);
}

void gt_histogram_merge(gt_histogram *into, const gt_histogram *from);

/* The time that a bucket stands for. */
double gt_histogram_bucket_ns(size_t bucket);

/* The least time that `fraction` of all times don't exceed; NaN if it is empty. */
double gt_histogram_quantile_ns(const gt_histogram *histogram, double fraction);

#endif
