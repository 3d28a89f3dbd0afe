/* Every trial as a dot: throughput against latency, or the goal's metric as the run went on. */
#include <string.h>

#include "profile/fields.h"
#include "report/html/axes.h"
#include "report/sections.h"

enum {
    COLOURS = 4, /* the last stands for every further device */
    CROWD = 1000,
};

static size_t colour_of(gt_arena *arena, gt_values *devices, const gt_setting *setting)
{
    const gt_value *device = gt_setting_get(setting, gt_knobs[GT_KNOB_DEVICE].name);
    if (device == NULL)
        return 0;
    gt_values_add(arena, devices, *device);
    const size_t index = gt_values_find(devices, *device);
    return index < COLOURS ? index : COLOURS - 1;
}

static void add_dots(gt_text *svg, const gt_plot *plot, gt_values *devices)
{
    gt_text_add(svg, "<g class=\"dots\">\n");
    for (const gt_dot *dot = plot->dots; dot < plot->dots + plot->count; dot++) {
        const gt_request *request = &dot->trial->request;
        gt_text_format(svg, "<circle class=\"c%zu%s\" cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"%d\">",
                       colour_of(svg->arena, devices, &request->setting),
                       dot->breaks_limit ? " over" : "", gt_axes_across(plot, dot->x),
                       gt_axes_down(plot, dot->y), plot->count > CROWD ? 2 : 4);
        gt_axes_add_tooltip(svg,
                            gt_arena_format(svg->arena, "trial %zu (%s)", dot->number,
                                            gt_phase_name(request->phase)),
                            &dot->trial->result.metrics, &request->setting);
        gt_text_add(svg, "</circle>\n");
    }
    gt_text_add(svg, "</g>\n");
}

/* In steps: a slope would pass through figures that no setting gave. False if there is none. */
static bool add_front(gt_text *svg, const gt_plot *plot)
{
    const gt_plot front = gt_plot_front(svg->arena, plot);
    gt_text_add(svg, "<g class=\"front\">\n");
    for (size_t i = 0; i < front.count; i++) {
        const gt_dot *dot = &front.dots[i];
        const double x = gt_axes_across(plot, dot->x);
        const double y = gt_axes_down(plot, dot->y);
        if (i + 1 < front.count) {
            gt_axes_add_line(svg, x, y, gt_axes_across(plot, dot[1].x), y);
            gt_axes_add_line(svg, gt_axes_across(plot, dot[1].x), y, gt_axes_across(plot, dot[1].x),
                             gt_axes_down(plot, dot[1].y));
        } else if (plot->x_metric == NULL) {
            gt_axes_add_line(svg, x, y, 100, y);
        }
    }
    gt_text_add(svg, "</g>\n");
    return front.count > (plot->x_metric != NULL ? 1 : 0);
}

static void add_legend(gt_text *html, const gt_plot *plot, const gt_values *devices, bool front)
{
    gt_text_add(html, "<div class=\"legend\">");
    if (devices->count < 2)
        gt_text_add(html, "<span><i class=\"c0\"></i>a trial</span>");
    for (size_t i = 0; devices->count > 1 && i < devices->count && i < COLOURS; i++) {
        const bool rest = i == COLOURS - 1 && devices->count > COLOURS;
        const char *name = rest ? "other devices" : gt_value_text(html->arena, devices->items[i]);
        gt_text_format(html, "<span><i class=\"c%zu\"></i>%s</span>", i,
                       gt_html_escape(html->arena, name));
    }
    if (plot->run->goal.limits.count > 0)
        gt_text_add(html, "<span><i class=\"over\"></i>breaks a limit</span>");
    if (front)
        gt_text_format(html, "<span><i class=\"front\"></i>%s</span>",
                       plot->x_metric != NULL ? "Pareto front: no trial is better in both"
                                              : "the best so far");
    gt_text_add(html, "</div>\n");
}

static const char *title_of(gt_arena *arena, const char *metric, const gt_scale *scale)
{
    if (metric == NULL)
        return "trial";
    return gt_arena_format(
        arena, "%s%s%s", gt_html_escape(arena, metric),
        strcmp(metric, GT_THROUGHPUT) == 0 || strcmp(metric, GT_CAPACITY) == 0 ? ", items/s" : "",
        scale->logarithmic ? " (log scale)" : "");
}

static void draw(gt_sheet *sheet, const gt_plot *plot)
{
    gt_text *html = gt_sheet_begin(sheet);
    const char *x_title = title_of(html->arena, plot->x_metric, &plot->x);
    const char *y_title = title_of(html->arena, plot->y_metric, &plot->y);
    gt_values devices = {0};
    gt_axes_begin(html, plot, x_title, y_title);
    add_dots(html, plot, &devices);
    const bool front = add_front(html, plot);
    gt_axes_add_marks(html, plot);
    gt_text_add(html, "</svg></div>\n");
    add_legend(html, plot, &devices, front);
    gt_text_format(html,
                   "<figcaption>%zu trial%s; point at one for its setting. A dot is one timing and "
                   "may be lucky; the rings mark the reported figures.</figcaption></figure>\n",
                   plot->count, plot->count > 1 ? "s" : "");
}

static const char *first_time(const gt_metrics *metrics)
{
    for (size_t i = 0; i < metrics->count; i++) {
        if (metrics->items[i].unit == GT_UNIT_TIME)
            return metrics->items[i].name;
    }
    return NULL;
}

/* The time that the goal cares about, or else the one at hand. */
static const char *latency_metric(const gt_evidence *run)
{
    const gt_metrics *found = &run->verdict.winner.result.metrics;
    if (run->goal.unit == GT_UNIT_TIME)
        return run->goal.metric;
    if (first_time(&run->goal.limits) != NULL)
        return first_time(&run->goal.limits);
    return gt_metrics_find(found, GT_LATENCY_P50) != NULL ? GT_LATENCY_P50 : first_time(found);
}

void gt_sheet_trials(gt_sheet *sheet)
{
    gt_arena *arena = sheet->page.arena;
    const gt_evidence *run = sheet->run;
    const char *latency = latency_metric(run);
    const char *goal = run->goal.metric;
    sheet->page.heading = "Every trial";
    gt_plot plot = {0};
    if (latency != NULL)
        plot = gt_plot_make(arena, run, latency, run->load.rate > 0 ? GT_CAPACITY : GT_THROUGHPUT);
    if (plot.count > 0) {
        draw(sheet, &plot);
        if (gt_text_equal(goal, latency) || gt_text_equal(goal, GT_THROUGHPUT))
            return;
    }
    plot = gt_plot_make(arena, run, NULL, goal);
    if (plot.count > 0)
        draw(sheet, &plot);
}

static void list_trade_offs(gt_page *page)
{
    const json_t *list = json_object_get(page->evidence, "trade_offs");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *other = json_array_get(list, i);
        const gt_metrics metrics = gt_field_metrics(page->arena, json_object_get(other, "result"));
        gt_text text = {.arena = page->arena};
        gt_text_add(&text, gt_section_trade_off_changes(page, other));
        for (size_t k = 0; k < metrics.count; k++)
            gt_text_format(&text, "%s %s", k > 0 ? "," : ":",
                           gt_section_metric(page, &metrics.items[k]));
        gt_page_bullet(page, gt_text_string(&text));
    }
}

/* Every trial has been drawn against latency already, and these have only the front. */
void gt_sheet_trade_offs(gt_sheet *sheet)
{
    gt_arena *arena = sheet->page.arena;
    const gt_evidence *run = sheet->run;
    const gt_values *metrics = &run->trade_offs.metrics;
    list_trade_offs(&sheet->page);
    for (size_t i = 1; run->trade_offs.count > 0 && i < metrics->count; i++) {
        const char *metric = metrics->items[i].string;
        const gt_plot all = gt_plot_make(arena, run, metric, run->goal.metric);
        gt_plot front = gt_plot_front(arena, &all);
        gt_plot_fit_scales(&front);
        if (front.count > 1 && all.x.unit != GT_UNIT_TIME &&
            !gt_goal_prefers_more(&run->goal, metric))
            draw(sheet, &front);
    }
}
