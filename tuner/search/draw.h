/* Finds open points, which are allowed and not yet taken, without listing the space. */
#ifndef GT_SEARCH_DRAW_H
#define GT_SEARCH_DRAW_H

#include "base/pcg32.h"
#include "search/point_set.h"

/* Start with the first three members set and the rest zeroed. */
typedef struct gt_draw {
    const gt_space *space;
    gt_point_set taken;
    gt_pcg32 random;
    gt_point *stock; /* points that were open once, for when chance can't find any */
    size_t stock_count;
    gt_point cursor; /* how far the walk that fills the list has come */
    bool walked;
} gt_draw;

bool gt_draw_is_open(const gt_draw *draw, const gt_point *point);

/* These give up after a few tries. The second changes a few of `from`'s values. */
bool gt_draw_anywhere(gt_draw *draw, gt_point *point);
bool gt_draw_near(gt_draw *draw, const gt_point *from, gt_point *point);

/* Tries hard. In a space of up to 2^24 combinations, false means that no point is open. */
bool gt_draw_insist(gt_draw *draw, gt_point *point);

void gt_draw_stock(gt_draw *draw, const gt_point *point);

#endif
