/* Means with their uncertainty, and a histogram of times. */
#ifndef GT_BASE_STATS_H
#define GT_BASE_STATS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A running mean and variance. Start with {0}. */
typedef struct gt_samples {
    uint32_t count;
    double mean;
    double squares;      /* of the distances from the mean */
    double gap;          /* from lowest to highest, of its own mean and those joined; or 0 */
    double joint_margin; /* of the joined mean; or 0 */
} gt_samples;

void gt_samples_add(gt_samples *samples, double value);

/* Half the width of the mean's 95% interval (Student's t); NaN with fewer than two samples. */
double gt_samples_margin(const gt_samples *samples);

/* The same as it is reported: the joint one if there is one, and at least 2% of the mean. */
double gt_samples_reported_margin(const gt_samples *samples);

/* Replaces the mean by that of `means`, which were taken apart and count alike. Together they are
 * worth `weight` of the samples, whose count and scatter stay. */
gt_samples gt_samples_join(const gt_samples *samples, const double *means, size_t count,
                           double weight);

/* One sample's standard deviation, as a share of the mean; likewise NaN. */
double gt_samples_spread(const gt_samples *samples);

/* One more value differs from their mean by less than this share 19 times in 20. */
double gt_samples_noise(const gt_samples *samples);

/* Whether Welch's test tells the two means apart at 95%. */
bool gt_samples_differ(const gt_samples *a, const gt_samples *b);

/* Sorts `values`. NaN if there are none. */
double gt_median(double *values, size_t count);

/* The values without the few, if any, that stand far from the rest: over six median deviations and
 * over 6% from the median. Of fewer than five none is left out, and never more than a quarter. */
enum {
    GT_MOST_USUAL_VALUES = 64
};
gt_samples gt_samples_of_usual(const double *values, size_t count);

/* Times from 1 ns to about 20 hours, each kept to within 1%. Start with {0}. */
enum {
    GT_HISTOGRAM_STEPS = 64, /* buckets for each doubling */
    GT_HISTOGRAM_BUCKETS = 41 * GT_HISTOGRAM_STEPS,
};

typedef struct gt_histogram {
    uint64_t total;
    uint32_t counts[GT_HISTOGRAM_BUCKETS];
} gt_histogram;

void gt_histogram_add(gt_histogram *histogram, int64_t time_ns);
void gt_histogram_merge(gt_histogram *into, const gt_histogram *from);

/* The least time that `fraction` of all times don't exceed; NaN if it is empty. */
double gt_histogram_quantile_ns(const gt_histogram *histogram, double fraction);

#endif
