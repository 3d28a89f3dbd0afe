/* A space whose every setting was measured, read from a CSV file, and the search replayed on it. */
#ifndef GT_REPLAY_RECORDED_H
#define GT_REPLAY_RECORDED_H

#include "search/point_set.h"

typedef struct gt_recorded {
    gt_space space; /* allows the points that have a row */
    gt_point_set rows;
    double *times_ms; /* by row; NaN where the setting failed */
} gt_recorded;

const gt_recorded *gt_recorded_load(gt_arena *arena, const char *path, gt_error *error);

typedef struct gt_replay {
    size_t *rows; /* in the order tried */
    size_t count;
    size_t best;          /* a row, or SIZE_MAX if every trial failed */
    size_t settled_after; /* trials, or 0 if the search never settled */
} gt_replay;

/* Goes on for `trials` trials, settled or not, unless the rows run out. */
gt_replay gt_recorded_replay(gt_arena *arena, const gt_recorded *recorded, size_t trials,
                             uint64_t seed);

#endif
