#include "report/watch/trace.h"

#include <stdlib.h>

#include "base/clock.h"
#include "report/trace_writer.h"

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_tracks(const gt_moment *a, const gt_moment *b)
{
    return a->process != b->process       ? compare(a->process, b->process)
           : a->on_device != b->on_device ? compare(a->on_device, b->on_device)
                                          : compare(a->track, b->track);
}

static int by_track_and_start(const void *left, const void *right)
{
    const gt_moment *a = left;
    const gt_moment *b = right;
    return compare_tracks(a, b) != 0 ? compare_tracks(a, b) : compare(a->start_ns, b->start_ns);
}

/* A call from a callback lies within another. Whatever else reaches the next slice is cut there. */
static int64_t shown_end_ns(const gt_moment *moment, const gt_moment *next)
{
    if (next == NULL || compare_tracks(moment, next) != 0 ||
        (!moment->on_device && next->end_ns < moment->end_ns))
        return moment->end_ns;
    return gt_max_ns(moment->start_ns, gt_min_ns(moment->end_ns, next->start_ns - 1));
}

const char *gt_watch_trace(gt_arena *arena, const gt_facts *facts)
{
    const size_t count = facts->moment_count;
    gt_moment *moments = GT_NEW(arena, gt_moment, count + 1);
    for (size_t i = 0; i < count; i++)
        moments[i] = facts->moments[i];
    qsort(moments, count, sizeof *moments, by_track_and_start);
    gt_trace trace = gt_trace_begin(arena);
    for (size_t i = 0, processes = 0; i < count; i++) {
        const gt_moment *moment = &moments[i];
        if (i == 0 || compare_tracks(moment - 1, moment) != 0) {
            const char *name = gt_moment_track_name(arena, moment);
            if (i == 0 || moment[-1].process != moment->process)
                gt_trace_begin_group(&trace, gt_arena_format(arena, "process %zu", ++processes),
                                     name);
            else
                gt_trace_begin_track(&trace, name);
        }
        gt_trace_add_slice(
            &trace, trace.track, moment->name, gt_use_name(moment->use), moment->start_ns,
            shown_end_ns(moment, i + 1 < count ? moment + 1 : NULL),
            moment->bytes > 0 ? json_pack("{sI}", "bytes", (json_int_t)(moment->bytes & INT64_MAX))
                              : json_object());
    }
    return gt_trace_end(&trace);
}
