/* The few requests of a timeline that a picture has room for. */
#ifndef GT_MODEL_EXCERPT_H
#define GT_MODEL_EXCERPT_H

#include "model/timeline.h"

typedef struct gt_excerpt {
    gt_activity activity; /* of the whole timeline */
    double requests;
    double start_ns;
    double length_ns; /* from one request's end until that many more have ended */
} gt_excerpt;

/* `rounds` times the requests in flight, or times 4 if they are fewer, as far as the timeline has
 * them. Of all such stretches it is one of median length, so that a stall isn't shown as the rule.
 * False if there are no requests. */
bool gt_excerpt_of(const gt_result *timeline, const gt_setting *setting, int rounds,
                   gt_excerpt *excerpt);

/* Where the span lies in the excerpt, from 0 to 1. False if it is outside. */
bool gt_excerpt_place(const gt_excerpt *excerpt, const gt_span *span, double *from, double *to);

#endif
