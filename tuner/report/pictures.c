/* The text report's pictures. A profile may have been edited, so nothing in it sets a width. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "profile/fields.h"
#include "profile/strips.h"
#include "report/sections.h"

enum {
    BAR_COLUMNS = 36,
    MOST_BARS = 12,
};

typedef struct bar {
    double batch;
    double figure;
    bool chosen;
} bar;

typedef struct chart {
    bar *bars;
    size_t count;
    double longest;
    bool beaten; /* some batch did better than the chosen one */
} chart;

static int compare_batches(const void *left, const void *right)
{
    const bar *a = left;
    const bar *b = right;
    return (a->batch > b->batch) - (a->batch < b->batch);
}

static chart chart_of(const gt_page *page, const gt_metric *metric)
{
    const char *knob = gt_knobs[GT_KNOB_BATCH].name;
    const json_t *explanation = json_object_get(json_object_get(page->entry, "explanations"), knob);
    const double chosen = gt_field_number(json_object_get(page->entry, "settings"), knob);
    chart all = {0};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(explanation, "relative"), key, value) {
        const double gain = json_number_value(value);
        bar next = {.figure = page->goal.maximize ? metric->value * gain : metric->value / gain};
        if (!gt_parse_real(key, &next.batch) || !isnormal(next.figure) || next.figure < 0 ||
            gain < 0)
            continue;
        next.chosen = next.batch == chosen;
        /* A ratio under 1 is stored to two digits. */
        next.figure = gain < 1 ? gt_round_digits(next.figure, 2) : next.figure;
        all.longest = fmax(all.longest, next.figure);
        all.beaten = all.beaten || gain > 1;
        *GT_PUSH(page->arena, all.bars, all.count) = next;
    }
    if (all.count > 0)
        qsort(all.bars, all.count, sizeof(bar), compare_batches);
    return all;
}

void gt_section_batch_chart(gt_page *page)
{
    const gt_metrics metrics = gt_field_metrics(page->arena, page->result);
    const gt_metric *metric = gt_metrics_find(&metrics, page->goal.metric);
    const chart all = metric != NULL ? chart_of(page, metric) : (chart){0};
    if (metric == NULL || all.count < 2)
        return;
    const bool rate = strcmp(metric->name, GT_THROUGHPUT) == 0;
    page->heading = NULL;
    gt_page_blank_line(page);
    gt_page_paragraph(page, gt_arena_format(page->arena, "%s against batch%s",
                                            rate ? "Throughput (items/s)" : metric->name,
                                            page->goal.maximize ? "" : " (lower is better)"));
    const size_t stride = (all.count + MOST_BARS - 1) / MOST_BARS;
    char full[BAR_COLUMNS];
    memset(full, '#', sizeof full);
    for (size_t i = 0; i < all.count; i++) {
        const bar *row = &all.bars[i];
        if (i % stride == 0 || i + 1 == all.count || row->chosen)
            gt_page_verbatim(
                page, gt_arena_format(
                          page->arena, "%8.7g |%-*.*s %.19s%s", row->batch, BAR_COLUMNS,
                          (int)fmin(BAR_COLUMNS, round(row->figure / all.longest * BAR_COLUMNS)),
                          full, gt_format_quantity(page->arena, row->figure, metric->unit),
                          row->chosen ? " chosen" : ""));
    }
    if (all.beaten && page->goal.limits.count > 0)
        gt_page_verbatim(page, "A batch that does better than the chosen one may break a limit.");
}

const char *gt_section_timeline_title(const gt_page *page, bool winner, double requests,
                                      double length_ns)
{
    const bool same = json_equal(json_object_get(page->entry, "settings"),
                                 json_object_get(page->baseline, "settings"));
    return gt_arena_format(page->arena, "%s: %s request%s in %s",
                           !winner ? "Baseline"
                           : same  ? "This setting, which is the baseline"
                                   : "This setting",
                           gt_format_number(page->arena, requests), requests > 1 ? "s" : "",
                           gt_format_quantity(page->arena, length_ns, GT_UNIT_TIME));
}

const char *gt_section_busy_share(const gt_page *page, double share)
{
    if (!(share >= 0))
        return "";
    return share > 0 && share < 0.005
               ? "<1%"
               : gt_arena_format(page->arena, "%.0f%%", 100 * fmin(share, 1));
}

static bool draw_timeline(gt_page *page, bool winner)
{
    const json_t *timeline = json_object_get(json_object_get(page->evidence, "timelines"),
                                             winner ? "winner" : "baseline");
    const double requests = gt_field_number(timeline, "requests");
    const double length_ns = 1e3 * gt_field_number(timeline, "time_us");
    if (!(requests > 0 && length_ns > 0))
        return false;
    gt_page_verbatim(page,
                     gt_arena_format(page->arena, "%.78s",
                                     gt_section_timeline_title(page, winner, requests, length_ns)));
    for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++) {
        const char *name = gt_stage_name(stage);
        const char *strip = gt_field_string(timeline, name);
        if (strip == NULL)
            continue;
        const size_t length = strspn(strip, GT_STRIP_MARKS);
        const double share = gt_field_number(json_object_get(timeline, "busy"), name);
        gt_page_verbatim(page,
                         gt_arena_format(page->arena, "  %-8s |%-*.*s| %4s", name, GT_STRIP_COLUMNS,
                                         length < GT_STRIP_COLUMNS ? (int)length : GT_STRIP_COLUMNS,
                                         strip, gt_section_busy_share(page, share)));
    }
    return true;
}

void gt_section_timelines(gt_page *page)
{
    const bool baseline = draw_timeline(page, false);
    if (draw_timeline(page, true) || baseline)
        gt_page_verbatim(page, "# busy  + partly busy  . idle  % of the time busy. Profiling slows "
                               "requests.");
}
