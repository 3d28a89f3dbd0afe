#include "profile/strips.h"

#include <math.h>

#include "model/excerpt.h"
#include "profile/fields.h"

/* Spans come by their starts, so what two of them share is counted once. */
static json_t *strip_new(const gt_result *timeline, const gt_excerpt *excerpt, gt_stage stage)
{
    double filled[GT_STRIP_COLUMNS] = {0};
    double reached = 0;
    for (size_t i = 0; i < timeline->span_count; i++) {
        double from = 0;
        double to = 0;
        if (timeline->spans[i].stage != stage ||
            !gt_excerpt_place(excerpt, &timeline->spans[i], &from, &to))
            continue;
        from = fmax(reached, from * GT_STRIP_COLUMNS);
        reached = fmax(reached, to * GT_STRIP_COLUMNS);
        for (int column = (int)from; column < reached; column++)
            filled[column] += fmin(reached, column + 1) - fmax(from, column);
    }
    char strip[GT_STRIP_COLUMNS];
    for (size_t i = 0; i < GT_STRIP_COLUMNS; i++)
        strip[i] = GT_STRIP_MARKS[(filled[i] > 1e-9) + (filled[i] >= 0.5)];
    return json_stringn(strip, sizeof strip);
}

static void put_timeline(json_t *timelines, const char *key, const gt_result *timeline,
                         const gt_setting *setting)
{
    gt_excerpt excerpt;
    if (!gt_excerpt_of(timeline, setting, 1, &excerpt))
        return;
    json_t *busy = json_object();
    json_t *strips = json_pack("{sI so so}", "requests", (json_int_t)excerpt.requests, "time_us",
                               gt_field_figure_new(excerpt.length_ns / 1e3, 3), "busy", busy);
    for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++) {
        gt_field_put(busy, gt_stage_name(stage),
                     gt_field_figure_new(excerpt.activity.busy[stage], 2));
        gt_field_put(strips, gt_stage_name(stage), strip_new(timeline, &excerpt, stage));
    }
    gt_field_put(timelines, key, strips);
}

void gt_strips_put(json_t *evidence, const gt_evidence *run)
{
    json_t *timelines = json_object();
    if (run->baseline_timeline != run->winner_timeline)
        put_timeline(timelines, "baseline", run->baseline_timeline, &run->verdict.baseline.setting);
    put_timeline(timelines, "winner", run->winner_timeline, &run->verdict.winner.setting);
    if (json_object_size(timelines) > 0)
        json_object_set(evidence, "timelines", timelines);
    json_decref(timelines);
}
