/* A few requests of the baseline and of the winner, with a lane for each stage. */
#include <inttypes.h>
#include <math.h>

#include "model/excerpt.h"
#include "report/html/scale.h"
#include "report/html/sheet.h"
#include "report/sections.h"

static void add_span(gt_text *svg, const gt_excerpt *excerpt, const gt_span *span, double queues)
{
    /* Wide enough to be seen, as a share of the lane. */
    static const double narrowest = 0.001;
    double from = 0;
    double to = 0;
    if (!gt_excerpt_place(excerpt, span, &from, &to))
        return;
    gt_text_format(
        svg,
        "<rect%s x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.2f%%\" height=\"%.2f%%\">"
        "<title>%s: %s\nrequest %" PRIu32 ", queue %" PRIu32 "</title></rect>\n",
        span->request % 2 != 0 ? " class=\"odd\"" : "", 100 * from,
        100 * fmax(to - from, narrowest), 100 * span->queue / queues, 100 / queues,
        gt_html_escape(svg->arena, span->name),
        gt_format_quantity(svg->arena, (double)(span->end_ns - span->start_ns), GT_UNIT_TIME),
        span->request, span->queue);
}

static bool draw(gt_sheet *sheet, bool winner)
{
    const gt_page *page = &sheet->page;
    const gt_evidence *run = sheet->run;
    const gt_result *timeline = winner ? run->winner_timeline : run->baseline_timeline;
    const gt_setting *setting =
        winner ? &run->verdict.winner.setting : &run->verdict.baseline.setting;
    const double queues = (double)gt_setting_count(setting, GT_KNOB_QUEUES);
    gt_excerpt excerpt;
    if (!gt_excerpt_of(timeline, setting, 2, &excerpt))
        return false;
    gt_text *html = gt_sheet_begin(sheet);
    gt_text_format(html, "<figure><h3>%s</h3><div class=\"lanes\">\n",
                   gt_section_timeline_title(page, winner, excerpt.requests, excerpt.length_ns));
    for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++) {
        gt_text_format(html, "<span>%s</span><svg class=\"lane c%d\" height=\"%.0f\">\n",
                       gt_stage_name(stage), (int)stage, fmin(64, fmax(24, 8 * queues)));
        for (size_t i = 0; i < timeline->span_count; i++) {
            if (timeline->spans[i].stage == stage)
                add_span(html, &excerpt, &timeline->spans[i], queues);
        }
        gt_text_format(
            html, "</svg><small>%s</small>\n",
            gt_html_escape(page->arena, gt_section_busy_share(page, excerpt.activity.busy[stage])));
    }
    gt_text_add(html, "<span></span><svg height=\"5\" style=\"margin-bottom:1.2rem\">\n");
    gt_scale_draw(html, &(gt_scale){.unit = GT_UNIT_TIME, .high = excerpt.length_ns}, false);
    gt_text_add(html, "</svg></div></figure>\n");
    return true;
}

void gt_sheet_timelines(gt_sheet *sheet)
{
    const bool baseline =
        sheet->run->baseline_timeline != sheet->run->winner_timeline && draw(sheet, false);
    if (draw(sheet, true) || baseline)
        gt_text_add(&sheet->page.text,
                    "<p><small>Each queue has a row within a lane, and successive requests "
                    "alternate in shade. On the right is the share of the time that the stage is "
                    "busy. Profiling slows requests, so these times are not the reported "
                    "ones.</small></p>\n");
}
