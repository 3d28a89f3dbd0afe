/* Proposes settings and is told what they gave. It measures nothing. */
#ifndef GT_SEARCH_SEARCH_H
#define GT_SEARCH_SEARCH_H

#include "model/space.h"

typedef struct gt_search gt_search;

/* The space must outlive the search. The same seed and answers give the same proposals. */
gt_search *gt_search_new(const gt_space *space, uint64_t seed);
void gt_search_free(gt_search *search);

/* An allowed point that it has neither proposed nor been told of. False if it finds none, which in
 * a space of up to 2^24 combinations means that there is none. */
bool gt_search_ask(gt_search *search, gt_point *point);

/* Names an allowed point, for a space where they are too rare to be found by chance. */
void gt_search_offer(gt_search *search, const gt_point *point);

/* `loss` is positive and lower is better, like a time; NaN means that the setting failed. The point
 * needn't be one that was asked for, and telling it again replaces the earlier loss. */
void gt_search_tell(gt_search *search, const gt_point *point, double loss);

/* Whether further trials are unlikely to gain more than about 2%. */
bool gt_search_settled(const gt_search *search);

#endif
