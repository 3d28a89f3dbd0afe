#include "report/trace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "profile/fields.h"

/* The format knows only processes and threads: here they are groups of tracks, and tracks. */
typedef struct trace {
    gt_text text;
    size_t events;
    int group;
    int track; /* the last one named; no two groups share a number */
} trace;

/* Takes the reference. One event a line, so that a large run is never held as one tree. */
static void add_event(trace *self, int track, json_t *event)
{
    json_object_set_new(event, "pid", json_integer(self->group));
    json_object_set_new(event, "tid", json_integer(track));
    const size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    char *line = json_dumps(event, flags);
    if (line == NULL)
        abort();
    gt_text_format(&self->text, "%s\n%s", self->events++ > 0 ? "," : "", line);
    free(line);
    json_decref(event);
}

/* `kind` is "process" or "thread". */
static void add_name(trace *self, const char *kind, const char *name, int rank)
{
    add_event(self, self->track,
              json_pack("{ss ss+ s{ss}}", "ph", "M", "name", kind, "_name", "args", "name", name));
    add_event(self, self->track,
              json_pack("{ss ss+ s{si}}", "ph", "M", "name", kind, "_sort_index", "args",
                        "sort_index", rank));
}

static int begin_track(trace *self, const char *name)
{
    self->track++;
    add_name(self, "thread", name, self->track);
    return self->track;
}

/* A viewer takes the track whose number is its group's for the main one, so that is the first. */
static int begin_group(trace *self, const char *name, const char *first_track)
{
    self->group = self->track + 1;
    begin_track(self, first_track);
    add_name(self, "process", name, self->group);
    return self->track;
}

static json_t *slice_new(const char *name, const char *category, int64_t start_ns, int64_t end_ns,
                         json_t *args)
{
    return json_pack("{ss so ss sf sf so}", "ph", "X", "name", gt_field_string_new(name), "cat",
                     category, "ts", (double)start_ns / 1e3, "dur",
                     (double)(end_ns - start_ns) / 1e3, "args", args);
}

static json_t *args_new(const gt_setting *setting)
{
    gt_arena scratch = {0};
    json_t *args =
        json_pack("{so}", "setting", gt_field_string_new(gt_setting_text(&scratch, setting)));
    gt_arena_release(&scratch);
    return args;
}

/* A slice that touches the next ends a nanosecond early: a viewer adds microseconds as floating
 * point numbers, and could take the two for overlapping. */
static void add_span(trace *self, const gt_span *span, int64_t next_ns)
{
    add_event(self, self->track,
              slice_new(span->name, gt_stage_name(span->stage), span->start_ns,
                        gt_min_ns(span->end_ns, next_ns - 1),
                        json_pack("{sI}", "request", (json_int_t)span->request)));
}

/* Slices of one track may not overlap, so this takes those that don't and marks them as done. */
static void fill_track(trace *self, const gt_result *timeline, size_t first, bool *done)
{
    const gt_span *last = &timeline->spans[first];
    done[first] = true;
    for (size_t i = first + 1; i < timeline->span_count; i++) {
        const gt_span *span = &timeline->spans[i];
        if (done[i] || span->queue != last->queue || span->stage != last->stage ||
            span->start_ns < last->end_ns || span->start_ns <= last->start_ns)
            continue;
        add_span(self, last, span->start_ns);
        done[i] = true;
        last = span;
    }
    add_span(self, last, GT_FOREVER);
}

static void add_stage(trace *self, const gt_result *timeline, uint32_t queue, gt_stage stage,
                      bool *done)
{
    bool further = false;
    for (size_t i = 0; i < timeline->span_count; i++) {
        if (done[i] || timeline->spans[i].queue != queue || timeline->spans[i].stage != stage)
            continue;
        begin_track(self, gt_arena_format(self->text.arena, "queue %" PRIu32 " %s%s", queue,
                                          gt_stage_name(stage), further ? " (overlapping)" : ""));
        fill_track(self, timeline, i, done);
        further = true;
    }
}

static void add_timeline(trace *self, const char *name, const gt_result *timeline,
                         const gt_setting *setting)
{
    if (timeline == NULL || timeline->span_count == 0)
        return;
    int64_t end_ns = 0;
    uint32_t last_queue = 0;
    for (const gt_span *span = timeline->spans; span < timeline->spans + timeline->span_count;
         span++) {
        end_ns = gt_max_ns(end_ns, span->end_ns);
        last_queue = span->queue > last_queue ? span->queue : last_queue;
    }
    const int whole = begin_group(self, name, "timeline");
    add_event(self, whole, slice_new(name, "timeline", 0, end_ns, args_new(setting)));
    bool *done = GT_NEW(self->text.arena, bool, timeline->span_count);
    for (uint64_t queue = 0; queue <= last_queue; queue++) {
        for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++)
            add_stage(self, timeline, (uint32_t)queue, stage, done);
    }
}

static json_t *trial_args_new(const gt_trial *trial, size_t number)
{
    const gt_result *result = &trial->result;
    json_t *args = args_new(&trial->request.setting);
    json_t *metrics = json_object();
    for (size_t i = 0; i < result->metrics.count; i++)
        gt_field_put_metric(metrics, &result->metrics.items[i], 6);
    json_object_update_new(args, json_pack("{sI ss so}", "trial", (json_int_t)number, "status",
                                           gt_status_name(result->status), "metrics", metrics));
    if (result->detail != NULL)
        gt_field_put(args, "detail", gt_field_string_new(result->detail));
    return args;
}

/* A trial has a cost but no time of day, so they are laid end to end, in whole microseconds. */
static void add_trials(trace *self, const gt_trials *trials)
{
    const int first = begin_group(self, "trials", gt_phase_name(0));
    for (gt_phase phase = 1; phase < GT_PHASE_COUNT; phase++)
        begin_track(self, gt_phase_name(phase));
    int64_t start_ns = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const gt_trial *trial = trials->items[i];
        const gt_status status = trial->result.status;
        const int64_t end_ns = start_ns + gt_max_ns(1, trial->cost_ns / 1000) * 1000;
        add_event(self, first + (int)trial->request.phase,
                  slice_new(status == GT_STATUS_OK ? gt_trial_kind_name(trial->request.kind)
                                                   : gt_status_name(status),
                            "trial", start_ns, end_ns, trial_args_new(trial, i)));
        start_ns = end_ns;
    }
}

const char *gt_report_trace(gt_arena *arena, const gt_evidence *run)
{
    trace self = {.text = {.arena = arena}};
    gt_text_add(&self.text, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    const bool same = run->baseline_timeline == run->winner_timeline;
    if (!same)
        add_timeline(&self, "baseline", run->baseline_timeline, &run->verdict.baseline.setting);
    add_timeline(&self, same ? "winner and baseline" : "winner", run->winner_timeline,
                 &run->verdict.winner.setting);
    add_trials(&self, &run->trials);
    gt_text_add(&self.text, "\n]}\n");
    return gt_text_string(&self.text);
}
