/* When each item arrives. The times are fixed before a trial starts, so nothing that happens in it
 * can delay or drop one. */
#ifndef GT_ENGINES_PIPELINE_ARRIVALS_H
#define GT_ENGINES_PIPELINE_ARRIVALS_H

#include "base/arena.h"
#include "base/stats.h"
#include "model/load.h"

typedef struct gt_arrivals {
    const double *times; /* in mean gaps, rising from 0; they repeat every `count` gaps */
    uint64_t count;
    uint64_t first; /* the place of item 0 among them */
    double gap_ns;
    int64_t start_ns; /* when item 0 arrives */
} gt_arrivals;

/* The caller sets the gap and the start. Equal seeds give equal times. */
gt_arrivals gt_arrivals_make(gt_arena *arena, const gt_load *load, uint64_t seed);

/* Starts where most items arrive within that time. */
void gt_arrivals_start_at_busiest(gt_arrivals *arrivals, int64_t length_ns);

int64_t gt_arrivals_time_ns(const gt_arrivals *arrivals, uint64_t item);

/* How many have arrived by then. */
uint64_t gt_arrivals_count(const gt_arrivals *arrivals, int64_t now_ns);

/* Adds how long ago each of those items arrived. */
void gt_arrivals_add_ages(const gt_arrivals *arrivals, uint64_t first, uint64_t count,
                          int64_t now_ns, gt_histogram *ages);

#endif
