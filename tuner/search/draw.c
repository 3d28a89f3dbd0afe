#include "search/draw.h"

enum {
    TRIES = 16,
    ROUNDS_BEFORE_WALKING = 1 << 8,
    ROUNDS_IF_UNWALKABLE = 1 << 15,
    LARGEST_WALKED = 1 << 24,
    LARGEST_STOCK = 1 << 16,
};

static size_t below(gt_draw *draw, size_t bound)
{
    return gt_pcg32_below(&draw->random, (uint32_t)bound);
}

bool gt_draw_is_open(const gt_draw *draw, const gt_point *point)
{
    return gt_point_set_find(&draw->taken, point) == draw->taken.count &&
           gt_space_allows(draw->space, point);
}

void gt_draw_stock(gt_draw *draw, const gt_point *point)
{
    *GT_PUSH(draw->taken.arena, draw->stock, draw->stock_count) = *point;
}

static bool from_stock(gt_draw *draw, gt_point *point)
{
    while (draw->stock_count > 0) {
        gt_point *stocked = &draw->stock[below(draw, draw->stock_count)];
        *point = *stocked;
        if (gt_draw_is_open(draw, point))
            return true;
        *stocked = draw->stock[--draw->stock_count];
    }
    return false;
}

bool gt_draw_anywhere(gt_draw *draw, gt_point *point)
{
    *point = (gt_point){0};
    for (int i = 0; i < TRIES; i++) {
        for (size_t axis = 0; axis < draw->space->axis_count; axis++)
            point->at[axis] = (uint16_t)below(draw, draw->space->axes[axis].values.count);
        if (gt_draw_is_open(draw, point))
            return true;
    }
    return from_stock(draw, point);
}

/* A jump to any value, or a step whose length is as likely to be short as long. */
static void move(gt_draw *draw, gt_point *point, size_t axis)
{
    const size_t count = draw->space->axes[axis].values.count;
    const size_t at = point->at[axis];
    if (count < 4 || below(draw, 2) == 0) {
        point->at[axis] = (uint16_t)below(draw, count);
        return;
    }
    const size_t doublings = (size_t)(63 - __builtin_clzll(count));
    const size_t step = 1 + below(draw, (size_t)1 << below(draw, doublings));
    if (below(draw, 2) == 0)
        point->at[axis] = (uint16_t)(at + step < count ? at + step : count - 1);
    else
        point->at[axis] = (uint16_t)(at > step ? at - step : 0);
}

bool gt_draw_near(gt_draw *draw, const gt_point *from, gt_point *point)
{
    for (int i = 0; i < TRIES && draw->space->axis_count > 0; i++) {
        *point = *from;
        do
            move(draw, point, below(draw, draw->space->axis_count));
        while (below(draw, 2) == 0);
        if (!gt_point_equal(point, from) && gt_draw_is_open(draw, point))
            return true;
    }
    return false;
}

/* No point opens again, so one pass over the space serves the whole search. */
static void walk(gt_draw *draw)
{
    while (!draw->walked && draw->stock_count < LARGEST_STOCK) {
        if (gt_draw_is_open(draw, &draw->cursor))
            gt_draw_stock(draw, &draw->cursor);
        draw->walked = !gt_space_next(draw->space, &draw->cursor);
    }
}

bool gt_draw_insist(gt_draw *draw, gt_point *point)
{
    const bool walkable = gt_space_size(draw->space) <= LARGEST_WALKED;
    const int rounds = walkable ? ROUNDS_BEFORE_WALKING : ROUNDS_IF_UNWALKABLE;
    const gt_point_set *taken = &draw->taken;
    for (int i = 0; i < rounds; i++) {
        if (gt_draw_anywhere(draw, point))
            return true;
        if (taken->count > 0 && i > ROUNDS_BEFORE_WALKING &&
            gt_draw_near(draw, &taken->points[below(draw, taken->count)], point))
            return true;
    }
    if (walkable)
        walk(draw);
    return from_stock(draw, point);
}
