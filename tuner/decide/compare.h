/* The one comparison of two settings, and the one test of a limit.
 *
 * Both use the confidence sequence of the Gaussian mixture in H. Wang and A. Ramdas, "Anytime-valid
 * t-tests and confidence sequences for Gaussian means with unknown variance" (Sequential Analysis
 * 44, 2025; arXiv:2310.03722). It holds however often it is looked
 * at, and whenever the looking stops. Rivals share the risk, after Bonferroni. */
#ifndef GT_DECIDE_COMPARE_H
#define GT_DECIDE_COMPARE_H

#include "decide/samples.h"

/* The scatter of the ratio of two samples, in logarithms, as other samples have shown it. */
typedef struct gt_noise {
    double deviation;
    double freedom; /* 0 if nothing is known */
} gt_noise;

gt_noise gt_store_noise(const gt_store *store);

typedef struct gt_terms {
    const gt_goal *goal;
    uint32_t from_round; /* at least 1 */
    size_t rivals;       /* how many comparisons share the risk; 0 is 1 */
    gt_noise noise;      /* what a pair with few rounds may borrow */
} gt_terms;

/* `a` against `b`, by their mean cost of an item in the rounds that they shared. If they shared
 * none, it is undecided, with the ratio of whatever figures they have. */
gt_comparison gt_compare(const gt_series *a, const gt_series *b, const gt_terms *terms);

/* What a ratio and its margin amount to, also for figures that a profile holds. */
gt_order gt_order_of(double ratio, double margin);

/* Undecided, but far enough ahead to be followed up. A long race must be for a gain worth advising.
 */
bool gt_is_open_lead(gt_comparison comparison);

/* The rounds in all that would decide it, if it stays as it is. */
size_t gt_rounds_needed(gt_comparison comparison);

typedef struct gt_limit_test {
    gt_standing standing;
    const gt_metric *limit; /* the one that it stands worst to, or NULL if it keeps all */
    double miss;            /* the largest factor by which a figure misses its limit */
    size_t samples_needed;  /* in all, if it is undecided for want of them and not for scatter */
} gt_limit_test;

/* By its samples in all races. A quantile is within its limit if few enough requests are over it,
 * and there were enough to show that. */
gt_limit_test gt_test_limits(const gt_series *series, const gt_goal *goal);

#endif
