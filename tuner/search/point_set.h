/* Distinct points, numbered in the order that they were added. */
#ifndef GT_SEARCH_POINT_SET_H
#define GT_SEARCH_POINT_SET_H

#include "model/space.h"

/* Start with `gt_point_set set = {.arena = arena};`. */
typedef struct gt_point_set {
    gt_arena *arena;
    gt_point *points;
    size_t count;
    uint32_t *slots; /* a point's number plus one, or 0 */
    size_t slot_count;
} gt_point_set;

uint64_t gt_point_hash(const gt_point *point);

/* The point's number, or `set->count` if it isn't there. */
size_t gt_point_set_find(const gt_point_set *set, const gt_point *point);

/* The point's number, whether it is new or not. */
size_t gt_point_set_add(gt_point_set *set, const gt_point *point);

#endif
