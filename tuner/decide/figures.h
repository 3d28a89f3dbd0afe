/* The figure that several samples amount to. */
#ifndef GT_DECIDE_FIGURES_H
#define GT_DECIDE_FIGURES_H

#include "decide/samples.h"

/* 0.99 for a name that ends in "p99"; NaN for a metric that is no quantile. */
double gt_metric_quantile(const char *name);

/* A sample's requests, where they were kept and the metric is their latency. Otherwise its one
 * figure, which is put in `own`. */
const gt_tally *gt_sample_tallies(const gt_sample *sample, const char *metric, gt_tally *own,
                                  size_t *count);

typedef struct gt_pooled {
    double value; /* NaN if no sample has the metric */
    /* The standard error of its mean, and whether that is of the logarithm or, for a metric that
     * isn't always positive, of the value. */
    double error;
    bool logarithmic;
    size_t count;
} gt_pooled;

/* A quantile is that of all requests, or of the runs' own figures. A rate is that of the mean cost
 * of an item, so that a stall weighs what it costs. Anything else is the mean. */
gt_pooled gt_samples_pool(gt_samples samples, const gt_goal *goal, const char *metric);

/* From that round on. A series with nothing since then has the figures of what it does have. */
gt_measured gt_series_figures(const gt_series *series, const gt_goal *goal, uint32_t from_round);

#endif
