#include <math.h>

#include "replay/recorded.h"
#include "search/search.h"

/* Rows may be too few among the combinations for the search to come upon them by itself. */
static bool ask(gt_search *search, const gt_point_set *rows, gt_point *point)
{
    if (gt_search_ask(search, point))
        return true;
    for (size_t row = 0; row < rows->count; row++)
        gt_search_offer(search, &rows->points[row]);
    return gt_search_ask(search, point);
}

gt_replay gt_recorded_replay(gt_arena *arena, const gt_recorded *recorded, size_t trials,
                             uint64_t seed)
{
    const gt_point_set *rows = &recorded->rows;
    gt_search *search = gt_search_new(&recorded->space, seed);
    gt_replay replay = {.best = SIZE_MAX};
    double best_ms = INFINITY;
    gt_point point;
    while (replay.count < trials && replay.count < rows->count && ask(search, rows, &point)) {
        const size_t row = gt_point_set_find(rows, &point);
        const double time_ms = recorded->times_ms[row];
        gt_search_tell(search, &point, time_ms);
        *GT_PUSH(arena, replay.rows, replay.count) = row;
        if (time_ms < best_ms) {
            best_ms = time_ms;
            replay.best = row;
        }
        if (replay.settled_after == 0 && gt_search_settled(search))
            replay.settled_after = replay.count;
    }
    gt_search_free(search);
    return replay;
}
