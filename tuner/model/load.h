/* The traffic that a workload is to serve. */
#ifndef GT_MODEL_LOAD_H
#define GT_MODEL_LOAD_H

#include <stdbool.h>
#include <stddef.h>

typedef enum gt_arrival_kind {
    GT_ARRIVALS_NONE, /* there is always work, and every request is full */
    GT_ARRIVALS_POISSON,
    GT_ARRIVALS_CONSTANT,
    GT_ARRIVALS_RECORDED,
} gt_arrival_kind;

typedef struct gt_load {
    gt_arrival_kind arrivals;
    double rate;      /* items a second; 0 for the highest that keeps the goal's limits */
    const char *path; /* of a recording */
    /* Its times, in mean gaps from the first. It starts again at `count`. */
    const double *times;
    size_t count;
} gt_load;

static inline bool gt_load_is_given(const gt_load *load)
{
    return load->arrivals != GT_ARRIVALS_NONE;
}

static inline bool gt_load_seeks_rate(const gt_load *load)
{
    return gt_load_is_given(load) && load->rate == 0;
}

static inline const char *gt_arrival_kind_name(gt_arrival_kind kind)
{
    static const char *const names[] = {"", "poisson", "constant", "recorded"};
    return names[kind];
}

#endif
