/* A run's trials as points on two scales. */
#ifndef GT_REPORT_HTML_PLOT_H
#define GT_REPORT_HTML_PLOT_H

#include "model/evidence.h"
#include "report/html/scale.h"

typedef struct gt_dot {
    double x;
    double y;
    size_t number; /* of the trial, as in the CSV */
    const gt_trial *trial;
    bool breaks_limit;
} gt_dot;

typedef struct gt_plot {
    const gt_evidence *run;
    const char *x_metric; /* NULL: the trial's number */
    const char *y_metric;
    gt_scale x;
    gt_scale y;
    gt_dot *dots; /* the throughput trials that gave both figures, in their order */
    size_t count;
} gt_plot;

/* The scales also hold the winner, the baseline and the goal's limits. */
gt_plot gt_plot_make(gt_arena *arena, const gt_evidence *run, const char *x_metric,
                     const char *y_metric);
void gt_plot_fit_scales(gt_plot *plot);

/* A copy of the plot with only the dots that no other beats on both scales, best `x` first. Against
 * the trial's number that is the best so far, and dots that break a limit don't count. */
gt_plot gt_plot_front(gt_arena *arena, const gt_plot *plot);

#endif
