/* Latency against rate, and the trade-offs that were seen. */
#include <math.h>
#include <string.h>

#include "profile/fields.h"
#include "report/sections.h"

enum {
    BAR_COLUMNS = 30,
    FIGURE_COLUMNS = 11,
    MOST_COLUMNS = 4,
};

/* The bars' scale, which is logarithmic. The shortest has one mark. */
typedef struct bar_scale {
    double least_ns;
    double most_ns;
} bar_scale;

static const json_t *load_of(const gt_page *page)
{
    return json_object_get(page->evidence, "load");
}

static const json_t *points_of(const gt_page *page, const char *whose)
{
    return json_object_get(json_object_get(load_of(page), whose), "rates");
}

static void widen(const gt_page *page, const json_t *points, bar_scale *scale)
{
    for (size_t i = 0; i < json_array_size(points); i++) {
        const gt_metrics point = gt_field_metrics(page->arena, json_array_get(points, i));
        scale->least_ns = fmin(scale->least_ns, gt_metrics_get(&point, GT_LATENCY_P50));
        scale->most_ns = fmax(scale->most_ns, gt_metrics_get(&point, GT_LATENCY_P99));
    }
}

static size_t bar_length(const bar_scale *scale, double time_ns)
{
    const double share = log(time_ns / scale->least_ns) / log(scale->most_ns / scale->least_ns);
    return 1 + (size_t)round((BAR_COLUMNS - 1) * fmin(fmax(share, 0), 1));
}

static const char *figure(const gt_page *page, const gt_metrics *metrics, const char *name)
{
    const gt_metric *metric = gt_metrics_find(metrics, name);
    return metric != NULL ? gt_format_quantity(page->arena, metric->value, metric->unit) : "-";
}

static bool is_over_limit(const gt_page *page, const gt_metrics *point)
{
    return gt_metrics_get(point, GT_LATENCY_P50) > gt_goal_most(&page->goal, GT_LATENCY_P50) ||
           gt_metrics_get(point, GT_LATENCY_P99) > gt_goal_most(&page->goal, GT_LATENCY_P99);
}

static void draw_point(gt_page *page, const bar_scale *scale, const gt_metrics *point, double own)
{
    char bar[BAR_COLUMNS + 1] = "";
    memset(bar, ' ', BAR_COLUMNS);
    memset(bar, '-', bar_length(scale, gt_metrics_get(point, GT_LATENCY_P99)));
    memset(bar, '#', bar_length(scale, gt_metrics_get(point, GT_LATENCY_P50)));
    gt_page_verbatim(
        page, gt_arena_format(
                  page->arena, "%13.13s |%s %8.8s %8.8s%s", figure(page, point, GT_THROUGHPUT), bar,
                  figure(page, point, GT_LATENCY_P50), figure(page, point, GT_LATENCY_P99),
                  is_over_limit(page, point)                    ? " over the limit"
                  : gt_metrics_get(point, GT_THROUGHPUT) == own ? " reported"
                                                                : ""));
}

static bool draw_curve(gt_page *page, const bar_scale *scale, bool winner)
{
    const char *whose = winner ? "winner" : "baseline";
    const json_t *points = points_of(page, whose);
    const json_t *result = winner ? page->result : json_object_get(page->baseline, "result");
    if (json_array_size(points) == 0)
        return false;
    gt_page_verbatim(page, gt_arena_format(page->arena, "%-45s %8s %8s",
                                           winner ? "This setting, by items/s" : "Baseline", "p50",
                                           "p99"));
    for (size_t i = 0; i < json_array_size(points); i++) {
        const gt_metrics point = gt_field_metrics(page->arena, json_array_get(points, i));
        draw_point(page, scale, &point, gt_field_number(result, GT_THROUGHPUT));
    }
    const double capacity = gt_field_number(json_object_get(load_of(page), whose), GT_CAPACITY);
    if (capacity > 0)
        gt_page_verbatim(page, gt_arena_format(page->arena,
                                               "%13.13s |its capacity: overloaded from about here",
                                               gt_format_number(page->arena, capacity)));
    return true;
}

void gt_section_rates(gt_page *page)
{
    bar_scale scale = {INFINITY, 0};
    widen(page, points_of(page, "winner"), &scale);
    widen(page, points_of(page, "baseline"), &scale);
    const bool winner = draw_curve(page, &scale, true);
    if (draw_curve(page, &scale, false) || winner)
        gt_page_verbatim(page, "# up to the median  - up to the 99th percentile, on a log scale");
}

/* Spaces that the page won't fold. */
static void add_cell(const gt_page *page, gt_text *row, const char *name, const char *text)
{
    const int columns = (int)fmax(FIGURE_COLUMNS, fmin((double)strlen(name), 16));
    gt_text_add(row, gt_page_unbroken(page, gt_arena_format(page->arena, "%s%*.*s",
                                                            row->length > 0 ? " " : "", columns,
                                                            columns, text)));
}

/* With no `result`, the columns' names. */
static void draw_row(gt_page *page, const gt_metrics *columns, const json_t *result,
                     const char *text)
{
    const gt_metrics metrics = gt_field_metrics(page->arena, result);
    gt_text row = {.arena = page->arena};
    size_t width = 0;
    for (size_t i = 0; i < columns->count && i < MOST_COLUMNS; i++) {
        const char *name = columns->items[i].name;
        add_cell(page, &row, name, result != NULL ? figure(page, &metrics, name) : name);
        width += 1 + (size_t)fmax(FIGURE_COLUMNS, fmin((double)strlen(name), 16));
    }
    gt_page_row(page, gt_text_string(&row), width, text);
}

const char *gt_section_trade_off_changes(const gt_page *page, const json_t *trade_off)
{
    gt_text text = {.arena = page->arena};
    gt_section_settings(page, json_object_get(trade_off, "changes"), NULL, &text);
    return text.length > 0 ? gt_text_string(&text) : "this setting";
}

void gt_section_trade_offs(gt_page *page)
{
    const json_t *list = json_object_get(page->evidence, "trade_offs");
    const gt_metrics columns =
        gt_field_metrics(page->arena, json_object_get(json_array_get(list, 0), "result"));
    if (columns.count == 0)
        return;
    draw_row(page, &columns, NULL, "with");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *other = json_array_get(list, i);
        if (json_object_get(other, "result") != NULL)
            draw_row(page, &columns, json_object_get(other, "result"),
                     gt_section_trade_off_changes(page, other));
    }
}
