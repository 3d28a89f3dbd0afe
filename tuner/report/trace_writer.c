#include "report/trace_writer.h"

#include <stdlib.h>

#include "profile/fields.h"

gt_trace gt_trace_begin(gt_arena *arena)
{
    gt_trace trace = {.text = {.arena = arena}};
    gt_text_add(&trace.text, GT_TRACE_OPENING ":\"ns\",\"traceEvents\":[");
    return trace;
}

const char *gt_trace_end(gt_trace *trace)
{
    gt_text_add(&trace->text, "\n]}\n");
    return gt_text_string(&trace->text);
}

/* Takes the reference. One event a line, so that a large run is never held as one tree. */
static void add_event(gt_trace *trace, int track, json_t *event)
{
    json_object_set_new(event, "pid", json_integer(trace->group));
    json_object_set_new(event, "tid", json_integer(track));
    const size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    char *line = json_dumps(event, flags);
    if (line == NULL)
        abort();
    gt_text_format(&trace->text, "%s\n%s", trace->events++ > 0 ? "," : "", line);
    free(line);
    json_decref(event);
}

/* `kind` is "process" or "thread". */
static void add_name(gt_trace *trace, const char *kind, const char *name, int rank)
{
    add_event(trace, trace->track,
              json_pack("{ss ss+ s{ss}}", "ph", "M", "name", kind, "_name", "args", "name", name));
    add_event(trace, trace->track,
              json_pack("{ss ss+ s{si}}", "ph", "M", "name", kind, "_sort_index", "args",
                        "sort_index", rank));
}

int gt_trace_begin_track(gt_trace *trace, const char *name)
{
    trace->track++;
    add_name(trace, "thread", name, trace->track);
    return trace->track;
}

/* A viewer takes the track whose number is its group's for the main one, so that is the first. */
int gt_trace_begin_group(gt_trace *trace, const char *name, const char *first_track)
{
    trace->group = trace->track + 1;
    gt_trace_begin_track(trace, first_track);
    add_name(trace, "process", name, trace->group);
    return trace->track;
}

void gt_trace_add_slice(gt_trace *trace, int track, const char *name, const char *category,
                        int64_t start_ns, int64_t end_ns, json_t *args)
{
    add_event(trace, track,
              json_pack("{ss so ss sf sf so}", "ph", "X", "name", gt_field_string_new(name), "cat",
                        category, "ts", (double)start_ns / 1e3, "dur",
                        (double)(end_ns - start_ns) / 1e3, "args", args));
}
