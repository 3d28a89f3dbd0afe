/* The report's opening: which run this is, and its answer in a sentence or two. */
#include <math.h>
#include <string.h>

#include "profile/fields.h"
#include "report/sections.h"

static const char *figure(const gt_page *page, const gt_metric *metric)
{
    return gt_page_unbroken(page, gt_format_quantity(page->arena, metric->value, metric->unit));
}

/* "latency_p99 is 7.1 ms, over the limit of 5 ms", or NULL if the result breaks none. */
static const char *broken_limit(const gt_page *page, const json_t *result)
{
    const char *name = gt_field_string(result, "broken_limit");
    if (name == NULL)
        return NULL;
    const gt_metrics metrics = gt_field_metrics(page->arena, result);
    const gt_metric *metric = gt_metrics_find(&metrics, name);
    const gt_metric *limit =
        gt_goal_nearest_limit(&page->goal, name, gt_metrics_get(&metrics, name));
    if (limit == NULL)
        return gt_arena_format(page->arena, "%s breaks its limit", name);
    if (metric == NULL)
        return gt_arena_format(page->arena, "%s, which has a limit, was not measured", name);
    const bool close = strcmp(figure(page, metric), figure(page, limit)) == 0;
    return gt_arena_format(page->arena, "%s is %s, %s%s the limit of %s", name,
                           figure(page, metric), close ? "just " : "",
                           gt_goal_is_floor(&page->goal, limit) ? "under" : "over",
                           figure(page, limit));
}

static const char *goal_figure(const gt_page *page)
{
    const gt_metrics metrics = gt_field_metrics(page->arena, page->result);
    const gt_metric *metric = gt_metrics_find(&metrics, page->goal.metric);
    return metric != NULL ? gt_section_metric(page, metric)
                          : gt_arena_format(page->arena, "no figure for %s", page->goal.metric);
}

/* "2.4 times the baseline's throughput (95% interval: 2.3 to 2.5)". */
static void add_gain(const gt_page *page, double gain, gt_text *text)
{
    gt_arena *arena = page->arena;
    const bool inverse = !page->goal.maximize && gain < 1;
    const char *times = gt_format_number(arena, inverse ? 1 / gain : gain);
    if (page->goal.maximize || inverse)
        gt_text_format(text, "%s times the baseline's %s", times, page->goal.metric);
    else
        gt_text_format(text, "%s times lower %s than the baseline", times, page->goal.metric);
    double low = 0;
    double high = 0;
    if (gt_field_interval(page->result, "speedup_ci", &low, &high))
        gt_text_format(
            text, " %s",
            gt_page_unbroken(page,
                             gt_arena_format(arena, "(95%% interval: %s to %s)",
                                             gt_format_number(arena, inverse ? 1 / high : low),
                                             gt_format_number(arena, inverse ? 1 / low : high))));
}

/* What the run could not confirm comes first, and is no advice. */
static void add_doubt(const gt_page *page, gt_text *text)
{
    const json_t *contender = json_object_get(page->evidence, "contender");
    const char *limit = gt_field_string(page->result, "undecided_limit");
    const double budget = gt_field_number(page->evidence, "budget_needed_seconds");
    gt_text changes = {.arena = page->arena};
    gt_section_settings(page, json_object_get(contender, "settings"), NULL, &changes);
    if (changes.length > 0)
        gt_text_format(
            text,
            "Unconfirmed: %s measured %s times better than the baseline, but was not timed "
            "enough to be advised. ",
            gt_text_string(&changes),
            gt_format_number(page->arena, gt_field_number(contender, "ratio")));
    else if (limit != NULL)
        gt_text_format(text, "Unconfirmed: the limit on %s is not shown to hold. ", limit);
    else
        gt_text_add(text, "Unconfirmed: the run ended before it had timed enough. ");
    if (budget > 0)
        gt_text_format(text, "--budget\u00a0%.0fs would do. ", budget);
}

static void add_advice(const gt_page *page, bool baseline_misses, gt_text *text)
{
    const double gain = gt_field_number(page->result, "speedup");
    const bool assumed = json_is_true(json_object_get(page->baseline, "assumed"));
    const bool same = json_equal(json_object_get(page->entry, "settings"),
                                 json_object_get(page->baseline, "settings"));
    const char *found = goal_figure(page);
    double low = 0;
    double high = 0;
    if (!json_is_true(json_object_get(page->result, "confirmed"))) {
        add_doubt(page, text);
        gt_text_format(text,
                       same && !assumed ? "Until then, keep what you have. It gives %s."
                                        : "The setting below gives %s.",
                       found);
    } else if (same && !assumed) {
        gt_text_format(text, "Keep what you have: nothing swept is measurably better. It gives %s.",
                       found);
    } else if (gt_field_interval(page->result, "speedup_ci", &low, &high) && low >= 1 && gain > 1) {
        gt_text_format(text,
                       assumed ? "Use the setting below: it gives %s. That is "
                               : "Use the setting below: it gives %.0s",
                       found);
        add_gain(page, gain, text);
        gt_text_add(text, assumed ? ", but the baseline is only assumed." : ".");
    } else if (!same && (baseline_misses || isnan(gain))) {
        gt_text_format(text, "Use the setting below: it gives %s.", found);
    } else {
        gt_text_format(
            text,
            "The setting below gives %s. Nothing swept is measurably better than the %sbaseline.",
            found, assumed ? "assumed " : "");
    }
}

static void add_choice(const gt_page *page, gt_text *text)
{
    const json_t *before = json_object_get(page->baseline, "result");
    const char *status = gt_field_string(before, "status");
    const char *broken = broken_limit(page, before);
    const char *open = gt_field_string(before, "undecided_limit");
    add_advice(page, broken != NULL || open != NULL, text);
    if (status != NULL)
        gt_text_format(text, " No gain can be stated: the baseline %s.",
                       gt_page_status(status, false));
    else if (broken != NULL)
        gt_text_format(text, " The baseline misses the goal: its %s.", broken);
    else if (open != NULL && json_is_true(json_object_get(page->result, "confirmed")))
        gt_text_format(text, " The baseline is not shown to hold the limit on %s.", open);
}

static void add_overload(const gt_page *page, gt_text *text)
{
    const gt_metric capacity = {GT_THROUGHPUT, GT_UNIT_NONE,
                                .value = gt_field_number(page->result, GT_CAPACITY)};
    gt_text setting = {.arena = page->arena};
    gt_section_settings(page, json_object_get(page->entry, "settings"), NULL, &setting);
    gt_text_format(
        text, "No setting that was tried keeps up with the load. The fastest serves about %s: %s.",
        gt_section_metric(page, &capacity), gt_text_string(&setting));
}

static void add_miss(const gt_page *page, gt_text *text)
{
    const char *broken = broken_limit(page, page->result);
    const bool failures = json_array_size(json_object_get(page->evidence, "failures")) > 0;
    const double budget = gt_field_number(page->evidence, "budget_needed_seconds");
    const bool cut_off = gt_field_number(page->evidence, "cut_off") > 0;
    if (!gt_section_has_figures(page) && gt_field_number(page->result, GT_CAPACITY) > 0)
        add_overload(page, text);
    else if (!gt_section_has_figures(page) && failures)
        gt_text_format(text, "Every setting that was %s failed.", cut_off ? "measured" : "tried");
    else if (!gt_section_has_figures(page))
        gt_text_format(
            text,
            budget > 0 ? "The run ended before any setting was measured. Try --budget\u00a0%.0fs."
                       : "The run ended before any setting was measured.",
            budget);
    else if (broken != NULL)
        gt_text_format(text, "No setting met the goal. The nearest miss is below: its %s.", broken);
    else
        gt_text_format(text, "The run ended without a winner. The setting below gives %s.",
                       goal_figure(page));
}

void gt_section_verdict(gt_page *page)
{
    const char *machine = gt_field_string(page->entry, "id");
    gt_page_paragraph(page, gt_arena_format(page->arena, "%s on %s", page->workload_name,
                                            machine != NULL ? machine : "this machine"));
    gt_page_blank_line(page);
    gt_text text = {.arena = page->arena};
    if (json_is_false(json_object_get(page->evidence, "goal_met")) || !gt_section_has_figures(page))
        add_miss(page, &text);
    else
        add_choice(page, &text);
    gt_page_paragraph(page, gt_text_string(&text));
}
