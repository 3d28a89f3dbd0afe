#include "engines/pipeline/link.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"

/* A ceiling is the best that the link can do, so the best of several bursts counts. Copies are
 * large and queued in a row, so that the cost of a call vanishes. */
enum {
    COPY_BYTES = 16 << 20,
    COPIES_A_BURST = 8,
    LEAST_BURSTS = 3
};
enum {
    UP,
    DOWN,
    DIRECTIONS
};

typedef struct direction {
    gt_queue *queue;
    gt_lane *lane;
    gt_memory *memory;
    gt_pinned *pinned;
    void *host;
} direction;

typedef struct bench {
    const gt_device_ops *ops;
    direction ways[DIRECTIONS];
    int64_t window_ns;
} bench;

static bool open_direction(gt_pipeline *pipeline, size_t number, direction *way, gt_error *error)
{
    const gt_device_ops *ops = pipeline->ops;
    const gt_memory_spec spec = {.bytes = COPY_BYTES};
    if ((way->queue = gt_queues_take(&pipeline->queues, number, false, error)) == NULL ||
        (way->lane = ops->lane_new(way->queue, GT_WAIT_BLOCK, GT_BLOCKING_NONE, error)) == NULL ||
        (way->memory = ops->memory_new(pipeline->device, &spec, error)) == NULL ||
        (way->pinned = ops->pinned_new(pipeline->device, COPY_BYTES, &way->host, error)) == NULL)
        return false;
    memset(way->host, 1, COPY_BYTES);
    return ops->upload(way->lane, way->memory, way->host, COPY_BYTES, false, error) &&
           ops->finish(way->queue, error);
}

static void close_direction(gt_pipeline *pipeline, size_t number, direction *way)
{
    const gt_device_ops *ops = pipeline->ops;
    gt_error ignored;
    if (way->queue != NULL && !ops->finish(way->queue, &ignored))
        pipeline->spoiled = true;
    ops->lane_free(way->lane);
    ops->pinned_free(way->pinned);
    ops->memory_free(way->memory);
    gt_queues_give(&pipeline->queues, number, way->queue);
}

static bool burst(const bench *link, bool up, bool down, gt_error *error)
{
    const gt_device_ops *ops = link->ops;
    const direction *to = &link->ways[UP];
    const direction *from = &link->ways[DOWN];
    bool ok = true;
    for (size_t i = 0; ok && i < COPIES_A_BURST; i++) {
        ok = !up || (ops->upload(to->lane, to->memory, to->host, COPY_BYTES, false, error) &&
                     ops->flush(to->lane, error));
        ok = ok && (!down || (ops->download(from->lane, from->host, from->memory, COPY_BYTES, false,
                                            error) &&
                              ops->flush(from->lane, error)));
    }
    return ok && ops->finish(to->queue, error) && ops->finish(from->queue, error);
}

static bool best_rate(const bench *link, bool up, bool down, double *rate, gt_error *error)
{
    const int64_t end_ns = gt_clock_ns() + link->window_ns;
    *rate = 0;
    for (size_t i = 0; i < LEAST_BURSTS || gt_clock_ns() < end_ns; i++) {
        const int64_t start_ns = gt_clock_ns();
        if (!burst(link, up, down, error))
            return false;
        const double seconds = (double)(gt_clock_ns() - start_ns) / GT_SECOND;
        *rate = fmax(*rate, (double)COPY_BYTES * COPIES_A_BURST / seconds);
    }
    return true;
}

bool gt_link_measure(gt_pipeline *pipeline, int64_t window_ns, gt_link *link, gt_error *error)
{
    bench state = {.ops = pipeline->ops, .window_ns = window_ns};
    const bool ok = open_direction(pipeline, UP, &state.ways[UP], error) &&
                    open_direction(pipeline, DOWN, &state.ways[DOWN], error) &&
                    best_rate(&state, true, true, &link->both, error) &&
                    best_rate(&state, true, false, &link->up, error) &&
                    best_rate(&state, false, true, &link->down, error);
    for (size_t i = 0; i < DIRECTIONS; i++)
        close_direction(pipeline, i, &state.ways[i]);
    return ok;
}
