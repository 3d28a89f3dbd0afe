/* What the search has been told, and the model of it. */
#ifndef GT_SEARCH_HISTORY_H
#define GT_SEARCH_HISTORY_H

#include "search/gp.h"
#include "search/point_set.h"

/* Start with `told.arena` set, the rest zeroed, and gt_gp_init. */
typedef struct gt_history {
    gt_point_set told;
    double *losses; /* by number in `told`; infinite for a failure */
    gt_gp gp;
    size_t modelled[GT_GP_POINTS]; /* the numbers of the model's points */
    size_t ranking[GT_GP_POINTS];  /* the same, best first */
    size_t considered;             /* how many had been told at the last update */
    size_t fitted;                 /* and at the last fit */
} gt_history;

void gt_history_tell(gt_history *history, const gt_point *point, double loss);

/* Brings the model up to date. At least one point must have been told. */
void gt_history_model(gt_history *history);

#endif
