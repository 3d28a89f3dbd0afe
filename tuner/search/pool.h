/* The candidates for the next trial: a cache of probes, from which the least promising drop out. */
#ifndef GT_SEARCH_POOL_H
#define GT_SEARCH_POOL_H

#include "search/gp.h"

enum {
    GT_POOL_PLACES = 2048
};

/* Start with all zeros. */
typedef struct gt_pool {
    double gains[GT_POOL_PLACES]; /* above 0, or 0 for an empty place */
    gt_probe probes[GT_POOL_PLACES];
} gt_pool;

/* Needed whenever the model has changed. */
void gt_pool_rescore(gt_pool *pool, const gt_gp *gp);

/* Returns the point's expected gain, which is above 0. */
double gt_pool_add(gt_pool *pool, const gt_gp *gp, const gt_point *point);

void gt_pool_remove(gt_pool *pool, const gt_point *point);

/* The candidate of the highest expected gain, among those that differ from `from` on `changes` axes
 * or more. False if there is none. */
bool gt_pool_best(const gt_pool *pool, const gt_point *from, size_t changes, gt_point *point);

#endif
