/* Every trial as a dot: throughput against latency, or the goal's metric as the run went on. */
#include <math.h>
#include <string.h>

#include "report/html/plot.h"
#include "report/html/sheet.h"

enum {
    COLOURS = 4, /* the last stands for every further device */
    CROWD = 1000,
};

static double across(const gt_plot *plot, double x)
{
    return gt_scale_percent(&plot->x, x);
}

static double down(const gt_plot *plot, double y)
{
    return 100 - gt_scale_percent(&plot->y, y);
}

static void add_tooltip(gt_text *svg, const char *name, const gt_metrics *metrics,
                        const gt_setting *setting)
{
    gt_arena scratch = {0};
    gt_text tip = {.arena = &scratch};
    gt_text_format(&tip, "%s\n%s", name, gt_setting_text(&scratch, setting));
    for (size_t i = 0; i < metrics->count; i++) {
        const gt_metric *metric = &metrics->items[i];
        gt_text_format(&tip, "\n%s %s", metric->name,
                       gt_format_quantity(&scratch, metric->value, metric->unit));
    }
    gt_text_format(svg, "<title>%s</title>", gt_html_escape(&scratch, gt_text_string(&tip)));
    gt_arena_release(&scratch);
}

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
                       dot->breaks_limit ? " over" : "", across(plot, dot->x), down(plot, dot->y),
                       plot->count > CROWD ? 2 : 4);
        add_tooltip(svg,
                    gt_arena_format(svg->arena, "trial %zu (%s)", dot->number,
                                    gt_phase_name(request->phase)),
                    &dot->trial->result.metrics, &request->setting);
        gt_text_add(svg, "</circle>\n");
    }
    gt_text_add(svg, "</g>\n");
}

static void add_line(gt_text *svg, double x1, double y1, double x2, double y2)
{
    gt_text_format(svg, "<line x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f%%\"/>\n", x1, y1,
                   x2, y2);
}

/* In steps: a slope would pass through figures that no setting gave. False if there is none. */
static bool add_front(gt_text *svg, const gt_plot *plot)
{
    const gt_plot front = gt_plot_front(svg->arena, plot);
    gt_text_add(svg, "<g class=\"front\">\n");
    for (size_t i = 0; i < front.count; i++) {
        const gt_dot *dot = &front.dots[i];
        const double x = across(plot, dot->x);
        const double y = down(plot, dot->y);
        if (i + 1 < front.count) {
            add_line(svg, x, y, across(plot, dot[1].x), y);
            add_line(svg, across(plot, dot[1].x), y, across(plot, dot[1].x), down(plot, dot[1].y));
        } else if (plot->x_metric == NULL) {
            add_line(svg, x, y, 100, y);
        }
    }
    gt_text_add(svg, "</g>\n");
    return front.count > (plot->x_metric != NULL ? 1 : 0);
}

/* On the side of the point that has more room. */
static void add_label(gt_text *svg, double x, double y, int rise, const char *label)
{
    gt_text_format(svg, "<text x=\"%.2f%%\" y=\"%.2f%%\" dx=\"%d\" dy=\"%d\"%s>%s</text>", x, y,
                   x > 50 ? -10 : 10, -rise, x > 50 ? " text-anchor=\"end\"" : "", label);
}

static void add_limit(gt_text *svg, const gt_plot *plot, bool on_x)
{
    const gt_goal *goal = &plot->run->goal;
    const char *metric = on_x ? plot->x_metric : plot->y_metric;
    const gt_metric *limit = metric != NULL ? gt_metrics_find(&goal->limits, metric) : NULL;
    if (limit == NULL)
        return;
    const double at = on_x ? across(plot, limit->value) : down(plot, limit->value);
    const bool before = gt_goal_is_floor(goal, limit) == on_x;
    gt_text_format(svg, "<g class=\"limit\"><rect %s=\"%.2f%%\" %s=\"%.2f%%\" %s=\"100%%\"/>",
                   on_x ? "x" : "y", before ? 0 : at, on_x ? "width" : "height",
                   before ? at : 100 - at, on_x ? "height" : "width");
    add_line(svg, on_x ? at : 0, on_x ? 0 : at, on_x ? at : 100, on_x ? 100 : at);
    add_label(svg, on_x ? at : 100, on_x ? 100 : at, 6,
              gt_arena_format(svg->arena, "limit %s",
                              gt_format_quantity(svg->arena, limit->value, limit->unit)));
    gt_text_add(svg, "</g>\n");
}

/* Against the trial's number, a setting is marked where it was first tried. */
static double x_of(const gt_plot *plot, const gt_measured *measured)
{
    if (plot->x_metric != NULL)
        return gt_metrics_get(&measured->result.metrics, plot->x_metric);
    for (size_t i = 0; i < plot->count; i++) {
        if (gt_setting_equal(&plot->dots[i].trial->request.setting, &measured->setting))
            return plot->dots[i].x;
    }
    return NAN;
}

static void add_mark(gt_text *svg, const gt_plot *plot, bool winner, const char *label)
{
    const gt_measured *measured =
        winner ? &plot->run->verdict.winner : &plot->run->verdict.baseline;
    const double x = x_of(plot, measured);
    const double y = gt_metrics_get(&measured->result.metrics, plot->y_metric);
    if (measured->result.status != GT_STATUS_OK || isnan(x) || isnan(y))
        return;
    gt_text_format(svg, "<g class=\"mark %s\">", winner ? "winner" : "baseline");
    add_tooltip(svg, label, &measured->result.metrics, &measured->setting);
    gt_text_format(svg, "<circle cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"8\"/>", across(plot, x),
                   down(plot, y));
    add_label(svg, across(plot, x), down(plot, y), winner ? 10 : -19, label);
    gt_text_add(svg, "</g>\n");
}

static void add_marks(gt_text *svg, const gt_plot *plot)
{
    const gt_evidence *run = plot->run;
    const bool same =
        gt_setting_equal(&run->verdict.winner.setting, &run->verdict.baseline.setting);
    if (!same)
        add_mark(svg, plot, false, "baseline");
    add_mark(svg, plot, true,
             gt_arena_format(svg->arena, "%s%s", run->verdict.goal_met ? "winner" : "nearest miss",
                             same ? " and baseline" : ""));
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
    return gt_arena_format(arena, "%s%s%s", gt_html_escape(arena, metric),
                           strcmp(metric, GT_THROUGHPUT) == 0 ? ", items/s" : "",
                           scale->logarithmic ? " (log scale)" : "");
}

static void draw(gt_sheet *sheet, const gt_plot *plot)
{
    gt_text *html = gt_sheet_begin(sheet);
    const char *x_title = title_of(html->arena, plot->x_metric, &plot->x);
    const char *y_title = title_of(html->arena, plot->y_metric, &plot->y);
    gt_values devices = {0};
    gt_text_format(html,
                   "<figure><div class=\"plot\"><svg role=\"img\" aria-label=\"%s against %s\">\n"
                   "<rect class=\"frame\" width=\"100%%\" height=\"100%%\"/>"
                   "<text y=\"-12\">%s</text>"
                   "<text x=\"50%%\" y=\"100%%\" dy=\"36\" text-anchor=\"middle\">%s</text>\n",
                   y_title, x_title, y_title, x_title);
    gt_scale_draw(html, &plot->x, false);
    gt_scale_draw(html, &plot->y, true);
    add_limit(html, plot, true);
    add_limit(html, plot, false);
    add_dots(html, plot, &devices);
    const bool front = add_front(html, plot);
    add_marks(html, plot);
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
        plot = gt_plot_make(arena, run, latency, GT_THROUGHPUT);
    if (plot.count > 0) {
        draw(sheet, &plot);
        if (gt_text_equal(goal, latency) || gt_text_equal(goal, GT_THROUGHPUT))
            return;
    }
    plot = gt_plot_make(arena, run, NULL, goal);
    if (plot.count > 0)
        draw(sheet, &plot);
}
