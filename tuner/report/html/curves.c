/* Latency against rate, for the winner and the baseline. */
#include <math.h>

#include "report/html/axes.h"

static void widen(const gt_curve *curve, double rates[2], double times_ns[2])
{
    for (const gt_metrics *point = curve->points; point < curve->points + curve->count; point++) {
        rates[0] = fmin(rates[0], gt_metrics_get(point, GT_THROUGHPUT));
        rates[1] = fmax(rates[1], fmax(gt_metrics_get(point, GT_THROUGHPUT), curve->capacity));
        times_ns[0] = fmin(times_ns[0], gt_metrics_get(point, GT_LATENCY_P50));
        times_ns[1] = fmax(times_ns[1], gt_metrics_get(point, GT_LATENCY_P99));
    }
}

static gt_plot plot_of(const gt_evidence *run)
{
    const double limit_ns = gt_goal_latency_limit_ns(&run->goal);
    double rates[] = {run->load.rate > 0 ? run->load.rate : INFINITY, run->load.rate};
    double times_ns[] = {limit_ns, limit_ns};
    widen(&run->winner_curve, rates, times_ns);
    widen(&run->baseline_curve, rates, times_ns);
    const bool median = gt_goal_most(&run->goal, GT_LATENCY_P50) == limit_ns;
    return (gt_plot){run, GT_THROUGHPUT, median ? GT_LATENCY_P50 : GT_LATENCY_P99,
                     .x = gt_scale_around(rates[0], rates[1], GT_UNIT_NONE),
                     .y = gt_scale_around(times_ns[0], times_ns[1], GT_UNIT_TIME)};
}

static double x_of(const gt_plot *plot, const gt_metrics *point)
{
    return gt_axes_across(plot, gt_metrics_get(point, GT_THROUGHPUT));
}

static void add_quantile(gt_text *svg, const gt_plot *plot, const gt_curve *curve,
                         const gt_measured *measured, const char *metric)
{
    gt_text_format(svg, "<g class=\"%s\">", metric);
    for (const gt_metrics *point = curve->points; point < curve->points + curve->count; point++) {
        const double y = gt_axes_down(plot, gt_metrics_get(point, metric));
        if (point > curve->points)
            gt_axes_add_line(svg, x_of(plot, point - 1),
                             gt_axes_down(plot, gt_metrics_get(point - 1, metric)),
                             x_of(plot, point), y);
        gt_text_format(svg, "<circle cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"3.5\">", x_of(plot, point), y);
        gt_axes_add_tooltip(svg, metric, point, &measured->setting);
        gt_text_add(svg, "</circle>\n");
    }
    gt_text_add(svg, "</g>\n");
}

static void add_curve(gt_text *svg, const gt_plot *plot, bool winner)
{
    const gt_evidence *run = plot->run;
    const gt_curve *curve = winner ? &run->winner_curve : &run->baseline_curve;
    const gt_measured *measured = winner ? &run->verdict.winner : &run->verdict.baseline;
    if (curve->count == 0)
        return;
    gt_text_format(svg, "<g class=\"curve %s\">", winner ? "winner" : "baseline");
    add_quantile(svg, plot, curve, measured, GT_LATENCY_P50);
    add_quantile(svg, plot, curve, measured, GT_LATENCY_P99);
    const double x = gt_axes_across(plot, curve->capacity);
    gt_text_add(svg, "<g class=\"capacity\">");
    gt_axes_add_line(svg, x, 0, x, 100);
    gt_text_add(svg, "</g></g>\n");
}

static void add_legend(gt_text *html, const gt_evidence *run)
{
    gt_text_add(html, "<div class=\"legend\"><span><i class=\"winner\"></i>this setting</span>");
    if (run->baseline_curve.count > 0)
        gt_text_add(html, "<span><i class=\"baseline\"></i>baseline</span>");
    gt_text_add(html, "<span><i class=\"stroke\"></i>99th percentile</span>"
                      "<span><i class=\"stroke dashed\"></i>median</span>"
                      "<span><i class=\"stroke dotted\"></i>capacity</span></div>\n");
}

void gt_sheet_curves(gt_sheet *sheet)
{
    const gt_evidence *run = sheet->run;
    if (run->winner_curve.count + run->baseline_curve.count == 0)
        return;
    const gt_plot plot = plot_of(run);
    gt_text *html = gt_sheet_begin(sheet);
    gt_axes_begin(html, &plot, "arrivals, items/s (log scale)", "latency (log scale)");
    add_curve(html, &plot, false);
    add_curve(html, &plot, true);
    gt_axes_add_marks(html, &plot);
    gt_text_add(html, "</svg></div>\n");
    add_legend(html, run);
    gt_text_add(html, "<figcaption>From an item's arrival to its result. The rings mark the "
                      "reported figures; other points rest on fewer timings. Beyond its capacity "
                      "a setting is overloaded.</figcaption></figure>\n");
}
