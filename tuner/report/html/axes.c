#include "report/html/axes.h"

#include <math.h>

double gt_axes_across(const gt_plot *plot, double x)
{
    return gt_scale_percent(&plot->x, x);
}

double gt_axes_down(const gt_plot *plot, double y)
{
    return 100 - gt_scale_percent(&plot->y, y);
}

void gt_axes_add_tooltip(gt_text *svg, const char *name, const gt_metrics *metrics,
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

void gt_axes_add_line(gt_text *svg, double x1, double y1, double x2, double y2)
{
    gt_text_format(svg, "<line x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f%%\"/>\n", x1, y1,
                   x2, y2);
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
    const double at = on_x ? gt_axes_across(plot, limit->value) : gt_axes_down(plot, limit->value);
    const bool before = gt_goal_is_floor(goal, limit) == on_x;
    gt_text_format(svg, "<g class=\"limit\"><rect %s=\"%.2f%%\" %s=\"%.2f%%\" %s=\"100%%\"/>",
                   on_x ? "x" : "y", before ? 0 : at, on_x ? "width" : "height",
                   before ? at : 100 - at, on_x ? "height" : "width");
    gt_axes_add_line(svg, on_x ? at : 0, on_x ? 0 : at, on_x ? at : 100, on_x ? 100 : at);
    const double end = gt_text_equal(plot->x_metric, GT_THROUGHPUT) ? 0 : 100; /* curves rise */
    add_label(svg, on_x ? at : end, on_x ? 100 : at, 6,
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
    gt_axes_add_tooltip(svg, label, &measured->result.metrics, &measured->setting);
    gt_text_format(svg, "<circle cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"8\"/>", gt_axes_across(plot, x),
                   gt_axes_down(plot, y));
    add_label(svg, gt_axes_across(plot, x), gt_axes_down(plot, y), winner ? 10 : -19, label);
    gt_text_add(svg, "</g>\n");
}

void gt_axes_add_marks(gt_text *svg, const gt_plot *plot)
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

void gt_axes_begin(gt_text *html, const gt_plot *plot, const char *x_title, const char *y_title)
{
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
}
