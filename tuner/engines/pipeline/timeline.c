#include "engines/pipeline/timeline.h"

#include <stdlib.h>

enum {
    MOST_SPANS = 8192,
    LEAST_REQUESTS = 16,
    ROUNDS = 4
};

void gt_timeline_init(gt_timeline *timeline, const gt_plan *plan)
{
    const size_t requests = ROUNDS * plan->in_flight + LEAST_REQUESTS;
    const size_t capacity = MOST_SPANS / plan->threads + 1;
    *timeline = (gt_timeline){
        .spans = GT_NEW(plan->arena, gt_span, capacity),
        .capacity = capacity,
        .most_requests = (uint32_t)(requests / plan->threads),
        .times = GT_NEW(plan->arena, gt_interval, GT_MOST_TIMED_COMMANDS),
    };
}

bool gt_timeline_take(gt_timeline *timeline, gt_slot *slot, bool wanted, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const bool kept = wanted && timeline->requests < timeline->most_requests &&
                      timeline->count + slot->command_count <= timeline->capacity;
    const size_t count = kept ? slot->command_count : 0;
    if (!resources->ops->take_times(slot->lane, timeline->times, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        gt_span span = slot->commands[i];
        span.request = timeline->requests;
        span.queue = (uint32_t)(slot->index % resources->plan->queues);
        span.start_ns = timeline->times[i].start_ns;
        span.end_ns = timeline->times[i].end_ns;
        /* A map or unmap that carries no data has no name, and some drivers give it no time. */
        if (span.name != NULL && span.start_ns != 0 && span.end_ns >= span.start_ns)
            timeline->spans[timeline->count++] = span;
    }
    timeline->requests += kept;
    return true;
}

void gt_timeline_collect(const gt_timeline *timeline, gt_arena *arena, gt_result *result)
{
    const uint32_t first =
        result->span_count > 0 ? result->spans[result->span_count - 1].request + 1 : 0;
    for (size_t i = 0; i < timeline->count; i++) {
        gt_span *span = GT_PUSH(arena, result->spans, result->span_count);
        *span = timeline->spans[i];
        span->request += first;
    }
}

static int compare_starts(const void *left, const void *right)
{
    const gt_span *a = left;
    const gt_span *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void gt_timeline_finish(gt_result *result)
{
    if (result->span_count == 0)
        return;
    qsort(result->spans, result->span_count, sizeof(gt_span), compare_starts);
    const int64_t origin_ns = result->spans[0].start_ns;
    for (size_t i = 0; i < result->span_count; i++) {
        result->spans[i].start_ns -= origin_ns;
        result->spans[i].end_ns -= origin_ns;
    }
}
