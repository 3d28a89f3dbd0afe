#include "landscape.h"

#include <math.h>

#include "base/clock.h"
#include "base/pcg32.h"

/* A number in [0, 1) that the seed and the two keys fix. */
static double fixed(const landscape *land, uint64_t key, uint64_t index)
{
    gt_pcg32 random = gt_pcg32_seeded(land->seed * 1000003 + index * 7919, key);
    gt_pcg32_next(&random);
    return gt_pcg32_unit(&random);
}

/* How far the point is from the value that this landscape favours on an axis, from -1 to 1. */
static double offset(const landscape *land, const gt_point *point, size_t axis)
{
    const double count = (double)land->space.axes[axis].values.count;
    return (point->at[axis] - floor(fixed(land, 0, axis) * count)) / (count - 1);
}

static double bowl(const landscape *land, const gt_point *point, size_t first_axis)
{
    double height = 0;
    for (size_t axis = first_axis; axis < land->space.axis_count; axis++)
        height += pow(offset(land, point, axis), 2) * 3 / (double)(1 + axis - first_axis);
    return exp(height);
}

enum {
    DEVICE,
    AFFINITY,
    BATCH,
    IN_FLIGHT,
    QUEUES,
    THREADS,
    TRANSFER,
    TRANSFER_OUT,
    WAIT,
    FLUSH
};

static double pipeline_loss(const landscape *land, const gt_point *point)
{
    static const double copy_cost[] = {4, 1, 1.2, 1.25, 1.5};
    const uint16_t *at = point->at;
    const double batch = exp2(at[BATCH]);
    const double in_flight = exp2(at[IN_FLIGHT]);
    const double threads = at[AFFINITY] == 1 ? 1 : exp2(at[THREADS]);
    const size_t out = at[TRANSFER_OUT] == 0 ? at[TRANSFER] : at[TRANSFER_OUT] - 1U;
    const double link = (copy_cost[at[TRANSFER]] + copy_cost[out]) / 2 + 60 / batch;
    const double kernel = (at[DEVICE] == 0 ? 0.6 : 12) + 30 / batch;
    const double lanes = at[TRANSFER] == 0 ? 1 : exp2(at[QUEUES]);
    const double device = fmax(link, kernel) + (fmin(link, kernel) + link) / (lanes * lanes);
    const double spill = batch * in_flight > exp2(10 + 4 * fixed(land, 1, 0)) ? 1.5 : 1;
    const double host = ((1 + 4 * fixed(land, 1, 1)) * spill + 200 / batch) / pow(threads, 0.8);
    const double both = fmax(host, device) + fmin(host, device) / (in_flight * in_flight);
    return both * (1 + 0.02 * at[THREADS]) * (1 + 0.03 * at[FLUSH]) * (at[AFFINITY] ? 1.04 : 1) +
           (at[WAIT] == 2 ? 600 / batch / in_flight : 0);
}

static bool pipeline_allows(void *context, const gt_point *point)
{
    (void)context;
    return point->at[QUEUES] <= point->at[IN_FLIGHT] && point->at[THREADS] <= point->at[IN_FLIGHT];
}

static double paired_loss(const landscape *land, const gt_point *point)
{
    const int raised = (point->at[0] >= 6) + (point->at[1] >= 6);
    return bowl(land, point, 2) * (raised == 2 ? 1 : raised == 1 ? 2.4 : 2);
}

static double rugged_loss(const landscape *land, const gt_point *point)
{
    double height = 0;
    for (size_t axis = 0; axis < land->space.axis_count; axis++) {
        const size_t next = (axis + 1) % land->space.axis_count;
        height += fixed(land, 10 + axis, point->at[axis]) / (double)(1 + axis);
        height += 0.1 * fixed(land, 20 + axis, point->at[axis] * 100U + point->at[next]);
    }
    return exp(height);
}

static double failing_loss(const landscape *land, const gt_point *point)
{
    const double tile = (point->at[0] + 1) * (point->at[1] + 1);
    if (tile > 36 || point->at[2] == (offset(land, &(gt_point){0}, 2) == 0))
        return NAN;
    return bowl(land, point, 2) * (1 + 36 / tile) / 2;
}

static double bowl_loss(const landscape *land, const gt_point *point)
{
    return bowl(land, point, 0);
}

/* The favoured point is allowed, and no change to one knob keeps a point so. */
static bool tight_allows(void *context, const gt_point *point)
{
    const landscape *land = context;
    for (size_t axis = 0; axis < 8; axis += 2) {
        const double steps = 9 * (offset(land, point, axis) + offset(land, point, axis + 1));
        if (lround(steps) % 10 != 0)
            return false;
    }
    return true;
}

typedef struct shape {
    const char *name;
    double (*loss)(const landscape *land, const gt_point *point);
    bool (*allowed)(void *context, const gt_point *point);
    bool least_is_one; /* else the space is listed to find it */
    const char *axes;  /* for each: 'n' numbers, 'p' powers of two or 's' strings */
    size_t counts[12];
} shape;

static const shape shapes[LANDSCAPE_KINDS] = {
    {"pipeline",
     pipeline_loss,
     pipeline_allows,
     false,
     "ssppppssss",
     {2, 3, 14, 4, 4, 4, 5, 6, 3, 2}},
    {"paired", paired_loss, NULL, true, "ppnnnn", {8, 8, 8, 8, 8, 8}},
    {"rugged", rugged_loss, NULL, false, "nnnss", {12, 8, 8, 6, 4}},
    {"failing", failing_loss, NULL, true, "nnnnn", {12, 12, 8, 8, 8}},
    {"tight", bowl_loss, tight_allows, true, "nnnnnnnn", {10, 10, 10, 10, 10, 10, 10, 10}},
    {"vast",
     bowl_loss,
     NULL,
     true,
     "nnnnnnnnnnnn",
     {10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10}},
};

const char *landscape_name(landscape_kind kind)
{
    return shapes[kind].name;
}

void landscape_add_axis(gt_arena *arena, gt_space *space, size_t count)
{
    gt_value *items = GT_NEW(arena, gt_value, count);
    for (size_t i = 0; i < count; i++)
        items[i] = gt_integer((int64_t)i + 1);
    const char *name = gt_arena_format(arena, "knob%zu", space->axis_count);
    space->axes[space->axis_count++] = (gt_axis){name, {items, count}};
}

landscape *landscape_new(gt_arena *arena, landscape_kind kind, uint64_t seed)
{
    const shape *plan = &shapes[kind];
    landscape *land = GT_NEW(arena, landscape, 1);
    *land = (landscape){{.allowed = plan->allowed, .context = land}, kind, seed};
    for (size_t axis = 0; plan->axes[axis] != '\0'; axis++) {
        landscape_add_axis(arena, &land->space, plan->counts[axis]);
        gt_value *items = land->space.axes[axis].values.items;
        for (size_t i = 0; i < plan->counts[axis] && plan->axes[axis] != 'n'; i++)
            items[i] = plan->axes[axis] == 'p' ? gt_integer(INT64_C(1) << i)
                                               : gt_string(gt_arena_format(arena, "mode%zu", i));
    }
    return land;
}

double landscape_loss(const landscape *land, const gt_point *point)
{
    return shapes[land->kind].loss(land, point);
}

static double least_loss(const landscape *land)
{
    if (shapes[land->kind].least_is_one)
        return 1;
    double least = INFINITY;
    gt_point point = {0};
    do {
        if (gt_space_allows(&land->space, &point))
            least = fmin(least, landscape_loss(land, &point));
    } while (gt_space_next(&land->space, &point));
    return least;
}

landscape_outcome landscape_search(const landscape *land, size_t trials, bool until_settled)
{
    const int64_t start_ns = gt_thread_cpu_ns();
    gt_search *search = gt_search_new(&land->space, land->seed);
    gt_pcg32 noise = gt_pcg32_seeded(land->seed, 1);
    double found = INFINITY;
    size_t count = 0;
    gt_point point;
    for (; count < trials && !(until_settled && gt_search_settled(search)); count++) {
        if (!gt_search_ask(search, &point))
            break;
        const double loss = landscape_loss(land, &point);
        const double first = gt_pcg32_unit(&noise);
        gt_search_tell(search, &point, loss * exp(0.1 * (first - gt_pcg32_unit(&noise))));
        found = fmin(found, loss);
    }
    gt_search_free(search);
    const int64_t cpu_ns = gt_thread_cpu_ns() - start_ns;
    return (landscape_outcome){least_loss(land) / found, count, cpu_ns};
}
