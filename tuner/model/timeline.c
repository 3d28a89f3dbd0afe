#include "model/timeline.h"

#include <stdlib.h>

#include "base/clock.h"

typedef struct extent {
    int64_t start_ns;
    int64_t end_ns; /* 0 for a request without spans */
} extent;

typedef struct edge {
    int64_t time_ns;
    gt_stage stage;
    int step;
} edge;

static extent *request_extents(gt_arena *arena, const gt_result *timeline, size_t *count)
{
    const gt_span *end = timeline->spans + timeline->span_count;
    *count = 0;
    for (const gt_span *span = timeline->spans; span < end; span++)
        *count = span->request >= *count ? (size_t)span->request + 1 : *count;
    extent *extents = GT_NEW(arena, extent, *count);
    for (const gt_span *span = timeline->spans; span < end; span++) {
        extent *request = &extents[span->request];
        request->start_ns =
            request->end_ns == 0 ? span->start_ns : gt_min_ns(request->start_ns, span->start_ns);
        request->end_ns = gt_max_ns(request->end_ns, span->end_ns);
    }
    return extents;
}

static void take_requests(const extent *extents, size_t count, int64_t until_ns,
                          gt_activity *activity)
{
    for (const extent *request = extents; request < extents + count; request++) {
        if (request->end_ns > activity->start_ns && request->end_ns <= until_ns) {
            activity->end_ns = gt_max_ns(activity->end_ns, request->end_ns);
            activity->requests++;
        }
    }
}

/* Earlier requests are over when the first recorded one ends, and later ones begin after the last
 * recorded one does. From one request's end to another's is a whole number of cycles. */
static void choose_stretch(gt_arena *arena, const gt_result *timeline, gt_activity *activity)
{
    size_t count;
    const extent *extents = request_extents(arena, timeline, &count);
    extent all = {GT_FOREVER, 0};
    extent inner = {GT_FOREVER, 0};
    for (const extent *request = extents; request < extents + count; request++) {
        if (request->end_ns == 0)
            continue;
        all = (extent){gt_min_ns(all.start_ns, request->start_ns),
                       gt_max_ns(all.end_ns, request->end_ns)};
        inner = (extent){gt_min_ns(inner.start_ns, request->end_ns),
                         gt_max_ns(inner.end_ns, request->start_ns)};
    }
    activity->start_ns = inner.start_ns;
    take_requests(extents, count, inner.end_ns, activity);
    if (activity->requests > 0)
        return;
    activity->start_ns = all.start_ns;
    take_requests(extents, count, all.end_ns, activity);
}

static int compare_edges(const void *left, const void *right)
{
    const edge *a = left;
    const edge *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void add_moment(gt_activity *activity, const int *running, int64_t from_ns, int64_t to_ns)
{
    const int64_t length_ns =
        gt_min_ns(to_ns, activity->end_ns) - gt_max_ns(from_ns, activity->start_ns);
    if (length_ns <= 0)
        return;
    const double share = (double)length_ns / (double)(activity->end_ns - activity->start_ns);
    int stages = 0;
    for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++) {
        stages += running[stage] > 0;
        activity->busy[stage] += running[stage] > 0 ? share : 0;
    }
    activity->copying += running[GT_STAGE_UPLOAD] + running[GT_STAGE_DOWNLOAD] > 0 ? share : 0;
    activity->overlap += stages > 1 ? share : 0;
    activity->idle += stages == 0 ? share : 0;
}

bool gt_activity_of(const gt_result *timeline, gt_activity *activity)
{
    *activity = (gt_activity){0};
    if (timeline == NULL || timeline->status != GT_STATUS_OK || timeline->span_count == 0)
        return false;
    gt_arena arena = {0};
    choose_stretch(&arena, timeline, activity);
    const size_t count = 2 * timeline->span_count;
    edge *edges = GT_NEW(&arena, edge, count);
    for (size_t i = 0; i < timeline->span_count; i++) {
        const gt_span *span = &timeline->spans[i];
        edges[2 * i] = (edge){span->start_ns, span->stage, 1};
        edges[2 * i + 1] = (edge){span->end_ns, span->stage, -1};
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    int running[GT_STAGE_COUNT] = {0};
    for (size_t i = 0; i + 1 < count; i++) {
        running[edges[i].stage] += edges[i].step;
        add_moment(activity, running, edges[i].time_ns, edges[i + 1].time_ns);
    }
    gt_arena_release(&arena);
    return activity->requests > 0;
}

double gt_activity_stage_ns(const gt_activity *activity, gt_stage stage)
{
    return activity->busy[stage] * (double)(activity->end_ns - activity->start_ns) /
           activity->requests;
}
