/* The few requests of a timeline that a picture has room for. */
#ifndef GT_MODEL_EXCERPT_H
#define GT_MODEL_EXCERPT_H

#include "model/timeline.h"

typedef struct gt_excerpt {
    gt_activity activity; /* of the whole timeline; the excerpt starts where this does */
    double requests;
    double length_ns; /* what that many take on average */
} gt_excerpt;

/* `rounds` times the requests in flight, or times 4 if they are fewer, as far as the timeline has
 * them. False if it has none. */
bool gt_excerpt_of(const gt_result *timeline, const gt_setting *setting, int rounds,
                   gt_excerpt *excerpt);

/* Where the span lies in the excerpt, from 0 to 1. False if it is outside. */
bool gt_excerpt_place(const gt_excerpt *excerpt, const gt_span *span, double *from, double *to);

#endif
