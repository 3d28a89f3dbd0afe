/* A final: final.c times its entrants, and referee.c judges them by their figures. */
#ifndef GT_TUNE_CONTEST_H
#define GT_TUNE_CONTEST_H

#include "tune/tuner.h"

typedef struct gt_entrant {
    gt_candidate *candidate;
    gt_pooled *pooled; /* the candidate's `final` */
    bool contends;     /* the baseline may be here only to be compared with */
    bool resting;      /* it is out of the running, and is timed no more */
} gt_entrant;

typedef struct gt_contest {
    gt_tuner *tuner;
    gt_entrant entrants[GT_MOST_FINALISTS + 1];
    size_t count;
    const gt_pooled *baseline; /* NULL if it doesn't work */
    int64_t window_ns;
} gt_contest;

/* How a setting stands to the limits, best first. */
typedef enum gt_standing {
    GT_SURELY_WITHIN,
    GT_WITHIN,
    GT_DOUBTFUL, /* it broke one when it was timed alone */
    GT_BEYOND,
    GT_OUT
} gt_standing;

gt_standing gt_contest_standing(const gt_contest *final, const gt_entrant *entry);

/* NULL if all are out. One that is beyond the limits is the nearest miss. */
const gt_entrant *gt_contest_winner(const gt_contest *final);

/* Rests those that have lost, and returns whether the others' figures are precise enough. */
bool gt_contest_review(gt_contest *final);

#endif
