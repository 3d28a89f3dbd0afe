#include "program/screen.h"

#include "base/clock.h"
#include "program/loop.h"

enum {
    /* One may be under way, and a fix needs up to three more to fill what it keeps. */
    SETTLING_ITERATIONS = 4,
    LEAST_ITERATIONS = 2,
};
static const int64_t least_turn_ns = 8 * GT_MS;

static void begin_turn(gt_screen *screen, size_t set, const gt_loop *loop)
{
    screen->current = set;
    screen->settled_at = loop->iterations + SETTLING_ITERATIONS;
    screen->timing = false;
}

gt_fixes gt_screen_step(gt_screen *screen, const gt_loop *loop)
{
    const uint64_t iterations = loop->iterations - screen->first_iteration;
    const double seen_ns = (double)loop->to.at_ns - loop->to.unseen_ns;
    const double ns = seen_ns - screen->first_ns;
    if (screen->turns == NULL || loop->marker != screen->marker) {
        screen->turns = GT_NEW(screen->arena, gt_turns, screen->set_count);
        screen->marker = loop->marker;
        begin_turn(screen, 0, loop);
    } else if (!screen->timing && loop->iterations >= screen->settled_at) {
        screen->timing = true;
        screen->first_iteration = loop->iterations;
        screen->first_ns = seen_ns;
    } else if (screen->timing && iterations >= LEAST_ITERATIONS && ns >= (double)least_turn_ns) {
        gt_turns *turns = &screen->turns[screen->current];
        *GT_PUSH(screen->arena, turns->rates, turns->count) = (double)iterations * GT_SECOND / ns;
        begin_turn(screen, (screen->current + 1) % screen->set_count, loop);
    }
    return screen->sets[screen->current];
}
