#include "model/excerpt.h"

#include <math.h>

/* The activity's start, then the end of each of its requests, in order. */
static double *request_ends(gt_arena *arena, const gt_result *timeline, const gt_activity *activity)
{
    const gt_span *last = timeline->spans + timeline->span_count;
    size_t count = 0;
    for (const gt_span *span = timeline->spans; span < last; span++)
        count = span->request >= count ? (size_t)span->request + 1 : count;
    double *ends = GT_NEW(arena, double, count + 1);
    for (const gt_span *span = timeline->spans; span < last; span++)
        ends[span->request + 1] = fmax(ends[span->request + 1], (double)span->end_ns);
    gt_median(ends, count + 1); /* sorts them */
    while (ends[1] <= (double)activity->start_ns)
        ends++;
    ends[0] = (double)activity->start_ns;
    return ends;
}

static void choose_stretch(const gt_result *timeline, gt_excerpt *excerpt)
{
    gt_arena arena = {0};
    const double *ends = request_ends(&arena, timeline, &excerpt->activity);
    const size_t requests = (size_t)excerpt->requests;
    const size_t count = (size_t)excerpt->activity.requests - requests + 1;
    double *lengths = GT_NEW(&arena, double, count);
    for (size_t i = 0; i < count; i++)
        lengths[i] = ends[i + requests] - ends[i];
    gt_median(lengths, count);
    excerpt->length_ns = lengths[count / 2];
    size_t first = 0;
    while (ends[first + requests] - ends[first] != excerpt->length_ns)
        first++;
    excerpt->start_ns = ends[first];
    gt_arena_release(&arena);
}

bool gt_excerpt_of(const gt_result *timeline, const gt_setting *setting, int rounds,
                   gt_excerpt *excerpt)
{
    const gt_activity *activity = &excerpt->activity;
    if (!gt_activity_of(timeline, &excerpt->activity))
        return false;
    const double in_flight = (double)gt_setting_count(setting, GT_KNOB_IN_FLIGHT);
    excerpt->requests = fmin(activity->requests, rounds * fmax(4, in_flight));
    choose_stretch(timeline, excerpt);
    return excerpt->length_ns > 0;
}

bool gt_excerpt_place(const gt_excerpt *excerpt, const gt_span *span, double *from, double *to)
{
    *from = fmax(0, ((double)span->start_ns - excerpt->start_ns) / excerpt->length_ns);
    *to = fmin(1, ((double)span->end_ns - excerpt->start_ns) / excerpt->length_ns);
    return *from < 1 && *to > 0;
}
