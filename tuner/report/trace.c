#include "report/trace.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "profile/fields.h"
#include "report/trace_writer.h"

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
static void add_span(gt_trace *self, const gt_span *span, int64_t next_ns)
{
    gt_trace_add_slice(self, self->track, span->name, gt_stage_name(span->stage), span->start_ns,
                       gt_min_ns(span->end_ns, next_ns - 1),
                       json_pack("{sI}", "request", (json_int_t)span->request));
}

/* Slices of one track may not overlap, so this takes those that don't and marks them as done. */
static void fill_track(gt_trace *self, const gt_result *timeline, size_t first, bool *done)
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

static void add_stage(gt_trace *self, const gt_result *timeline, uint32_t queue, gt_stage stage,
                      bool *done)
{
    bool further = false;
    for (size_t i = 0; i < timeline->span_count; i++) {
        if (done[i] || timeline->spans[i].queue != queue || timeline->spans[i].stage != stage)
            continue;
        gt_trace_begin_track(self, gt_arena_format(self->text.arena, "queue %" PRIu32 " %s%s",
                                                   queue, gt_stage_name(stage),
                                                   further ? " (overlapping)" : ""));
        fill_track(self, timeline, i, done);
        further = true;
    }
}

static void add_timeline(gt_trace *self, const char *name, const gt_result *timeline,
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
    const int whole = gt_trace_begin_group(self, name, "timeline");
    gt_trace_add_slice(self, whole, name, "timeline", 0, end_ns, args_new(setting));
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
static void add_trials(gt_trace *self, const gt_trials *trials)
{
    const int first = gt_trace_begin_group(self, "trials", gt_phase_name(0));
    for (gt_phase phase = 1; phase < GT_PHASE_COUNT; phase++)
        gt_trace_begin_track(self, gt_phase_name(phase));
    int64_t start_ns = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const gt_trial *trial = trials->items[i];
        const gt_status status = trial->result.status;
        const int64_t end_ns = start_ns + gt_max_ns(1, trial->cost_ns / 1000) * 1000;
        gt_trace_add_slice(self, first + (int)trial->request.phase,
                           status == GT_STATUS_OK ? gt_trial_kind_name(trial->request.kind)
                                                  : gt_status_name(status),
                           "trial", start_ns, end_ns, trial_args_new(trial, i));
        start_ns = end_ns;
    }
}

const char *gt_report_trace(gt_arena *arena, const gt_evidence *run)
{
    gt_trace self = gt_trace_begin(arena);
    const bool same = run->baseline_timeline == run->winner_timeline;
    if (!same)
        add_timeline(&self, "baseline", run->baseline_timeline, &run->verdict.baseline.setting);
    add_timeline(&self, same ? "winner and baseline" : "winner", run->winner_timeline,
                 &run->verdict.winner.setting);
    add_trials(&self, &run->trials);
    return gt_trace_end(&self);
}
