#include "search/search.h"

#include <math.h>

#include "search/draw.h"
#include "search/history.h"
#include "search/pool.h"
#include "search/settle.h"

enum {
    OPENING_TRIALS = 6, /* told before the model takes over */
    OPENING_CHOICES = 8,
    /* New candidates for each trial: */
    FROM_ANYWHERE = 48,
    FROM_LEADERS = 64,
    LEADERS = 8,
    CLIMBS = 4,
    FROM_CLIMB = 16,
    /* On an axis of up to this many values, each gets a trial before the search is settled. */
    SHORT_AXIS = 32,
    FOR_UNTRIED_VALUE = 256,
    RESTLESS_AFTER = 6, /* trials with no gain */
};

#define RESTLESS_GAIN 1.01
#define FAR_SHARE 0.6 /* of the axes that have a choice */

typedef struct tactic {
    float boldness;
    bool far; /* from the best so far */
} tactic;

/* The first serves while there is progress. A restless search takes them in turn, since a model
 * that has learnt one region is too sure that the others are worse. */
static const tactic tactics[] = {{1, false}, {1, true}, {3, false}, {1, true}};

struct gt_search {
    gt_arena arena;
    const gt_space *space;
    gt_draw draw;
    gt_history history;
    gt_pool pool;
    uint32_t untried[GT_MAX_KNOBS]; /* a bit for each value of a short axis */
    size_t far_changes;
    bool exhausted;
};

gt_search *gt_search_new(const gt_space *space, uint64_t seed)
{
    gt_arena arena = {0};
    gt_search *search = GT_NEW(&arena, gt_search, 1);
    search->arena = arena;
    search->space = space;
    search->draw = (gt_draw){
        .space = space, .taken = {.arena = &search->arena}, .random = gt_pcg32_seeded(seed, 0)};
    search->history.told.arena = &search->arena;
    gt_gp_init(&search->history.gp, &search->arena, space);
    double choices = 0;
    for (size_t axis = 0; axis < space->axis_count; axis++) {
        const size_t count = space->axes[axis].values.count;
        search->untried[axis] = count <= SHORT_AXIS ? (uint32_t)((UINT64_C(1) << count) - 1) : 0;
        choices += count > 1;
    }
    search->far_changes = (size_t)(FAR_SHARE * choices) + 1;
    return search;
}

void gt_search_free(gt_search *search)
{
    if (search == NULL)
        return;
    gt_arena arena = search->arena; /* it holds the search itself */
    gt_arena_release(&arena);
}

void gt_search_offer(gt_search *search, const gt_point *point)
{
    gt_draw_stock(&search->draw, point);
    search->exhausted = false;
}

static void take(gt_search *search, const gt_point *point)
{
    gt_point_set_add(&search->draw.taken, point);
    gt_pool_remove(&search->pool, point);
    for (size_t axis = 0; axis < search->space->axis_count; axis++) {
        if (point->at[axis] < SHORT_AXIS)
            search->untried[axis] &= ~(UINT32_C(1) << point->at[axis]);
    }
}

void gt_search_tell(gt_search *search, const gt_point *point, double loss)
{
    take(search, point);
    gt_history_tell(&search->history, point, loss);
}

/* How many values the point shares with the latest points taken. */
static size_t shared_values(const gt_search *search, const gt_point *point)
{
    const gt_point_set *taken = &search->draw.taken;
    size_t shared = 0;
    for (size_t i = 1; i <= taken->count && i <= OPENING_TRIALS; i++) {
        for (size_t axis = 0; axis < search->space->axis_count; axis++)
            shared += taken->points[taken->count - i].at[axis] == point->at[axis];
    }
    return shared;
}

/* The most novel of a few random points, which spreads the opening over each axis. */
static bool propose_at_random(gt_search *search, gt_point *point)
{
    if (!gt_draw_insist(&search->draw, point))
        return false;
    for (int i = 1; i < OPENING_CHOICES; i++) {
        gt_point other;
        if (gt_draw_anywhere(&search->draw, &other) &&
            shared_values(search, &other) < shared_values(search, point))
            *point = other;
    }
    return true;
}

/* One of the best points so far, the better the likelier. */
static const gt_point *pick_leader(gt_search *search)
{
    const gt_history *history = &search->history;
    const uint32_t count = history->gp.count < LEADERS ? (uint32_t)history->gp.count : LEADERS;
    gt_pcg32 *random = &search->draw.random;
    const uint32_t rank = gt_pcg32_below(random, 1 + gt_pcg32_below(random, count));
    return &history->told.points[history->ranking[rank]];
}

static void add_near(gt_search *search, const gt_point *from)
{
    gt_point point;
    if (gt_draw_near(&search->draw, from, &point))
        gt_pool_add(&search->pool, &search->history.gp, &point);
}

/* Among those that differ from the best so far on `changes` axes or more. */
static bool best_candidate(gt_search *search, size_t changes, gt_point *point)
{
    const gt_point *leader = &search->history.told.points[search->history.ranking[0]];
    while (gt_pool_best(&search->pool, leader, changes, point)) {
        if (gt_space_allows(search->space, point))
            return true;
        gt_pool_remove(&search->pool, point);
    }
    return false;
}

static bool propose_by_gain(gt_search *search, size_t changes, gt_point *point)
{
    for (int i = 0; i < FROM_ANYWHERE; i++) {
        if (gt_draw_anywhere(&search->draw, point))
            gt_pool_add(&search->pool, &search->history.gp, point);
    }
    for (int i = 0; i < FROM_LEADERS; i++)
        add_near(search, pick_leader(search));
    for (int climb = 0; climb < CLIMBS && best_candidate(search, changes, point); climb++) {
        for (int i = 0; i < FROM_CLIMB; i++)
            add_near(search, point);
    }
    return best_candidate(search, changes, point) || best_candidate(search, 0, point);
}

/* The most promising point found that has this value. */
static bool propose_value(gt_search *search, size_t axis, uint16_t value, gt_point *point)
{
    double best_gain = 0;
    for (int i = 0; i < FOR_UNTRIED_VALUE; i++) {
        const gt_point *leader = pick_leader(search);
        gt_point other = *leader;
        if (i % 4 == 1 && !gt_draw_near(&search->draw, leader, &other))
            continue;
        if (i % 4 > 1 && !gt_draw_anywhere(&search->draw, &other))
            continue;
        other.at[axis] = value;
        if (!gt_draw_is_open(&search->draw, &other))
            continue;
        const double gain = gt_pool_add(&search->pool, &search->history.gp, &other);
        if (gain > best_gain) {
            best_gain = gain;
            *point = other;
        }
    }
    return best_gain > 0;
}

/* A value for which no allowed point turns up is given up, or the search could never settle. */
static bool propose_untried_value(gt_search *search, gt_point *point)
{
    for (size_t axis = 0; axis < search->space->axis_count; axis++) {
        uint32_t *untried = &search->untried[axis];
        for (; *untried != 0; *untried &= *untried - 1) {
            if (propose_value(search, axis, (uint16_t)__builtin_ctz(*untried), point))
                return true;
        }
    }
    return false;
}

static bool is_stalled(const gt_search *search)
{
    return gt_losses_stalled(search->space, search->history.losses, search->history.told.count);
}

static bool propose_by_model(gt_search *search, gt_point *point)
{
    gt_history *history = &search->history;
    if (history->told.count < OPENING_TRIALS)
        return false;
    gt_history_model(history);
    if (isinf(history->losses[history->ranking[0]]))
        return false;
    const bool restless =
        gt_losses_idle(history->losses, history->told.count, RESTLESS_GAIN) >= RESTLESS_AFTER;
    const tactic now = tactics[restless ? search->draw.taken.count % GT_COUNT(tactics) : 0];
    history->gp.boldness = now.boldness;
    gt_pool_rescore(&search->pool, &history->gp);
    return (is_stalled(search) && propose_untried_value(search, point)) ||
           propose_by_gain(search, now.far ? search->far_changes : 0, point);
}

bool gt_search_ask(gt_search *search, gt_point *point)
{
    search->exhausted = !propose_by_model(search, point) && !propose_at_random(search, point);
    if (!search->exhausted)
        take(search, point);
    return !search->exhausted;
}

bool gt_search_settled(const gt_search *search)
{
    uint32_t untried = 0;
    for (size_t axis = 0; axis < search->space->axis_count; axis++)
        untried |= search->untried[axis];
    return search->exhausted || (untried == 0 && is_stalled(search));
}
