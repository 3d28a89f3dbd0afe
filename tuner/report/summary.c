/* The setting, its figures and what limits it, and how far they can be trusted. */
#include <math.h>
#include <string.h>

#include "model/evidence.h"
#include "profile/fields.h"
#include "report/sections.h"

enum {
    LABEL_COLUMNS = 11
};

/* Below this share of its ceiling, a part is only the nearest limit, not shown to be the cause. */
static const double binding_share = 0.7;
/* A part this many times as fast as the bottleneck does next to no work, and its figure is noise.
 */
static const double no_limit_factor = 100;

static const struct {
    const char *name;
    const char *alone;
} parts[GT_CEILING_COUNT] = {
    [GT_CEILING_HOST] = {"the host", "the host's own work allows"},
    [GT_CEILING_LAUNCHES] = {"launches", "the same calls allow with empty kernels"},
    [GT_CEILING_LINK] = {"the link", "bare copies allow"},
    [GT_CEILING_KERNELS] = {"the kernels", "the kernels alone allow"},
};

const char *gt_section_metric(const gt_page *page, const gt_metric *metric)
{
    const char *value = gt_format_quantity(page->arena, metric->value, metric->unit);
    if (strcmp(metric->name, GT_ENERGY_PER_ITEM) == 0 &&
        json_object_get(page->entry, "command") == NULL) /* which may print any unit */
        value = gt_arena_format(page->arena, "%s J", value);
    return gt_page_unbroken(page, strcmp(metric->name, GT_THROUGHPUT) == 0
                                      ? gt_arena_format(page->arena, "%s items/s", value)
                                      : gt_arena_format(page->arena, "%s %s", metric->name, value));
}

bool gt_section_has_figures(const gt_page *page)
{
    return gt_field_string(page->result, "status") == NULL &&
           gt_field_metrics(page->arena, page->result).count > 0;
}

static void add_row(gt_page *page, const char *label, const gt_text *text)
{
    if (text->length > 0)
        gt_page_row(page, label, LABEL_COLUMNS, gt_text_string(text));
}

void gt_section_settings(const gt_page *page, const json_t *settings, const json_t *other,
                         gt_text *text)
{
    const char *knob = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)settings, knob, value) {
        if (!json_equal(value, json_object_get(other, knob)))
            gt_text_format(text, "%s%s=%s", text->length > 0 ? " " : "", knob,
                           gt_page_value(page, value));
    }
}

static void add_figures(const gt_page *page, const json_t *result, gt_text *text)
{
    const gt_metrics metrics = gt_field_metrics(page->arena, result);
    for (size_t i = 0; i < metrics.count; i++) {
        const gt_metric *metric = &metrics.items[i];
        gt_text_format(text, "%s%s", i > 0 ? ", " : "", gt_section_metric(page, metric));
        double low = 0;
        double high = 0;
        if (strcmp(metric->name, GT_THROUGHPUT) == 0 && metric->value > 0 &&
            gt_field_interval(result, "throughput_ci", &low, &high)) {
            const double percent = gt_round_digits(50 * (high - low) / metric->value, 2);
            gt_text_format(text, "\u00a0+/-%s%%",
                           gt_format_number(page->arena, fmax(percent, 0.1)));
        }
    }
}

static void draw_baseline(gt_page *page)
{
    const json_t *result = json_object_get(page->baseline, "result");
    const char *status = gt_field_string(result, "status");
    const bool assumed = json_is_true(json_object_get(page->baseline, "assumed"));
    gt_text text = {.arena = page->arena};
    gt_section_settings(page, json_object_get(page->baseline, "settings"),
                        json_object_get(page->entry, "settings"), &text);
    if (text.length == 0)
        return;
    gt_text_add(&text, ": ");
    if (status != NULL)
        gt_text_format(&text, "%s%s", gt_page_status(status, false),
                       json_object_get(result, GT_CAPACITY) != NULL ? ", with " : "");
    add_figures(page, result, &text);
    if (assumed)
        gt_text_add(&text, ". Assumed: give yours as 'baseline' in the workload.");
    add_row(page, "Baseline", &text);
}

static void draw_goal(gt_page *page)
{
    const gt_goal *goal = &page->goal;
    if (goal->limits.count == 0 && strcmp(goal->metric, GT_THROUGHPUT) == 0)
        return;
    gt_text text = {.arena = page->arena};
    gt_text_format(&text, "the %s %s", goal->maximize ? "highest" : "lowest", goal->metric);
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        gt_text_format(
            &text, "%s %s at %s %s", i > 0 ? " and" : ", with", limit->name,
            gt_goal_is_floor(goal, limit) ? "least" : "most",
            gt_page_unbroken(page, gt_format_quantity(page->arena, limit->value, limit->unit)));
    }
    add_row(page, "Goal", &text);
}

static const char *rate(const gt_page *page, double throughput)
{
    return gt_section_metric(page, &(gt_metric){GT_THROUGHPUT, GT_UNIT_NONE, .value = throughput});
}

/* NULL if the workload has none. */
static const char *describe_load(const gt_page *page)
{
    const json_t *load = json_object_get(page->evidence, "load");
    const char *arrivals = gt_field_string(load, "arrivals");
    const double given = gt_field_number(load, "rate");
    if (arrivals == NULL)
        return NULL;
    if (isnan(given))
        return gt_arena_format(page->arena, "%s arrivals, at the highest rate within the limits",
                               arrivals);
    return gt_arena_format(page->arena, "%s arrivals at %s", arrivals, rate(page, given));
}

static void draw_bottleneck(gt_page *page)
{
    const char *bottleneck = gt_field_string(page->evidence, "bottleneck");
    const json_t *ceilings = json_object_get(page->evidence, "ceilings");
    const double share = gt_field_number(page->evidence, "share");
    const bool loose = share < binding_share;
    const double far_off =
        no_limit_factor * gt_field_number(ceilings, bottleneck ? bottleneck : "");
    gt_text text = {.arena = page->arena};
    gt_text others = {.arena = page->arena};
    const char *far[GT_CEILING_COUNT];
    size_t far_count = 0;
    for (gt_ceiling part = GT_CEILING_HOST; part < GT_CEILING_COUNT; part++) {
        const char *name = gt_ceiling_name(part);
        const double ceiling = gt_field_number(ceilings, name);
        if (isnan(ceiling))
            continue;
        if (ceiling > far_off) {
            far[far_count++] = name;
            continue;
        }
        if (!gt_text_equal(bottleneck, name) || isnan(share)) {
            gt_text_format(&others, "%s%s\u00a0%s", others.length > 0 ? ", " : "", name,
                           rate(page, ceiling));
            continue;
        }
        gt_text_format(&text, "%s: this setting reaches %s%.0f%% of the %s that %s.",
                       loose ? "no one part" : parts[part].name, loose ? "only " : "", 100 * share,
                       rate(page, ceiling), parts[part].alone);
        if (share > 1)
            gt_text_add(&text, " The two were timed apart.");
    }
    if (far_count > 0)
        gt_text_add(&others, others.length > 0 ? "; far from a limit: " : "far from a limit: ");
    for (size_t i = 0; i < far_count; i++)
        gt_text_add_listed(&others, far[i], i, far_count, "and");
    add_row(page, "Limited by", &text);
    add_row(page, text.length > 0 ? "Other parts" : "Ceilings", &others);
}

static void draw_link(gt_page *page)
{
    static const char *const ways[][2] = {
        {"up", "up"}, {"down", "down"}, {"both", "each way at once"}};
    const json_t *link = json_object_get(page->evidence, "link_bytes_per_second");
    gt_text text = {.arena = page->arena};
    for (size_t i = 0; i < GT_COUNT(ways); i++) {
        const double speed = gt_field_number(link, ways[i][0]);
        if (!isnan(speed))
            gt_text_format(&text, "%s%s %s", text.length > 0 ? ", " : "",
                           gt_format_bandwidth(page->arena, speed), ways[i][1]);
    }
    add_row(page, "Link", &text);
}

void gt_section_summary(gt_page *page)
{
    if (!gt_section_has_figures(page))
        return;
    gt_text setting = {.arena = page->arena};
    gt_text figures = {.arena = page->arena};
    gt_section_settings(page, json_object_get(page->entry, "settings"), NULL, &setting);
    add_figures(page, page->result, &figures);
    gt_page_blank_line(page);
    add_row(page, "Setting", &setting);
    add_row(page, "Result", &figures);
    draw_baseline(page);
    draw_goal(page);
    if (describe_load(page) != NULL)
        gt_page_row(page, "Load", LABEL_COLUMNS, describe_load(page));
    draw_bottleneck(page);
    draw_link(page);
    const char *command = gt_field_string(page->entry, "command");
    if (command != NULL && strstr(command, "gputune watch -- ") != NULL) {
        gt_page_row(page, "To use it", LABEL_COLUMNS, "gputune exec PROFILE");
    } else if (command != NULL) {
        page->heading = "The command, to run in the workload's folder:";
        gt_page_verbatim(page, command);
    }
}

static void add_trust(const gt_page *page, gt_text *text)
{
    const char *reason = gt_field_string(page->result, "unverified_reason");
    const char *differ = gt_field_string(page->evidence, "devices_differ");
    if (json_is_true(json_object_get(page->evidence, "cut_short")))
        gt_text_add(text,
                    "The search was cut short: a larger --budget may find a better setting. ");
    if (json_is_true(json_object_get(page->result, "rough")))
        gt_text_add(text, "The setting was too slow to warm up, and was timed on its first "
                          "requests. ");
    if (!json_is_true(json_object_get(page->result, "verified")))
        gt_text_format(text, "The outputs were not verified%s%s. ", reason != NULL ? ": " : "",
                       reason != NULL ? reason : "");
    if (differ != NULL)
        gt_text_format(text, "This device and the baseline's give different results: %s. ", differ);
}

static void add_meaning_of_latency(const gt_page *page, gt_text *text)
{
    if (describe_load(page) != NULL) {
        gt_text_add(text, "Latency is an item's, from its arrival to its result, and max_wait is "
                          "in microseconds. Capacity (items/s), ceilings and timelines are with "
                          "every request full.");
        if (isnan(gt_field_number(json_object_get(page->evidence, "load"), "rate")) &&
            gt_field_number(page->result, "speedup") > 1)
            gt_text_add(text,
                        " The gain is from rounds that the two settings shared, and not from the "
                        "two rates above: each of those is only as high as time let it be shown.");
        return;
    }
    gt_text_add(text, "Latency is one request's, from fill to read, at full load; waiting for a "
                      "batch to gather is not in it.");
    if (gt_goal_latency_limit_ns(&page->goal) > 0)
        gt_text_format(text, " For what users feel, add %s to the workload.",
                       gt_page_unbroken(page, "'load: {arrivals: poisson, rate: max}'"));
}

void gt_section_caveats(gt_page *page)
{
    if (!gt_section_has_figures(page))
        return;
    gt_text text = {.arena = page->arena};
    add_trust(page, &text);
    const double requests = gt_field_number(page->result, "latency_p99_requests");
    if (requests > 0 && !isnan(gt_field_number(page->result, "latency_p99_us")))
        gt_text_format(&text, "latency_p99 rests on only %.0f request%s. ", requests,
                       requests > 1 ? "s" : "");
    const bool command =
        gt_text_equal(gt_field_string(page->evidence, "engine"), gt_engine_name(GT_ENGINE_COMMAND));
    if (!command && !isnan(gt_field_number(page->result, "latency_p50_us")))
        add_meaning_of_latency(page, &text);
    if (text.length > 0) {
        gt_page_blank_line(page);
        gt_page_paragraph(page, gt_text_string(&text));
    }
}
