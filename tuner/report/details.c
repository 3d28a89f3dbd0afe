/* What follows the first screen: each knob, the failures, and the gaps. */
#include <math.h>
#include <string.h>

#include "profile/fields.h"
#include "report/sections.h"

enum {
    WIDEST_LABEL = 20,
    MOST_VALUES = 8,
};

static const char *knob_label(const gt_page *page, const char *knob)
{
    const json_t *value = json_object_get(json_object_get(page->entry, "settings"), knob);
    if (value == NULL)
        return knob;
    return gt_arena_format(page->arena, "%s=%s", knob, gt_page_value(page, value));
}

void gt_section_explanations(gt_page *page)
{
    json_t *explanations = json_object_get(page->entry, "explanations");
    const char *knob = NULL;
    const json_t *explanation = NULL;
    size_t columns = 0;
    json_object_foreach (explanations, knob, explanation) {
        const size_t length = strlen(knob_label(page, knob)) + 1;
        columns = length > columns && length <= WIDEST_LABEL ? length : columns;
    }
    json_object_foreach (explanations, knob, explanation) {
        const char *why = gt_field_string(explanation, "why");
        if (why != NULL)
            gt_page_row(page, knob_label(page, knob), columns, why);
    }
}

static void add_values(const gt_page *page, const json_t *values, gt_text *text)
{
    const size_t count = json_array_size(values);
    const size_t shown = count <= MOST_VALUES ? count : MOST_VALUES - 1;
    for (size_t i = 0; i < shown; i++)
        gt_text_add_listed(text, gt_page_value(page, json_array_get(values, i)), i, count, "and");
    if (shown < count)
        gt_text_format(text, " and %zu more", count - shown);
}

/* "variant=3 crashed: ..." */
static void draw_failure(gt_page *page, const json_t *failure)
{
    gt_text text = {.arena = page->arena};
    bool several = false;
    const char *knob = NULL;
    const json_t *values = NULL;
    json_object_foreach (json_object_get(failure, "when"), knob, values) {
        gt_text_format(&text, "%s%s=", text.length > 0 ? " with " : "", knob);
        add_values(page, values, &text);
        several = several || json_array_size(values) > 1;
    }
    const bool sometimes = json_is_true(json_object_get(failure, "sometimes"));
    const double trials = gt_field_number(failure, "trials");
    const char *detail = gt_field_string(failure, "detail");
    if (text.length == 0)
        gt_text_add(&text, trials > 1 && !sometimes ? "Every setting" : "The setting");
    gt_text_format(&text, " %s", gt_page_status(gt_field_string(failure, "status"), several));
    if (trials > 1 || sometimes)
        gt_text_format(&text, " (%.0f trial%s%s)", trials, trials > 1 ? "s" : "",
                       sometimes ? "; at other times it worked" : "");
    if (detail != NULL)
        gt_text_format(&text, ": %s", detail);
    gt_page_bullet(page, gt_text_string(&text));
}

void gt_section_failures(gt_page *page)
{
    const json_t *failures = json_object_get(page->evidence, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++)
        draw_failure(page, json_array_get(failures, i));
    const double more = gt_field_number(page->evidence, "more_failures");
    if (more > 0)
        gt_page_bullet(page, gt_arena_format(page->arena,
                                             "%.0f more trial%s failed. 'gputune run --csv FILE' "
                                             "lists every trial.",
                                             more, more > 1 ? "s" : ""));
}

void gt_section_unmeasured(gt_page *page)
{
    gt_arena *arena = page->arena;
    const double cut_off = gt_field_number(page->evidence, "cut_off");
    if (cut_off > 0)
        gt_page_bullet(page, gt_arena_format(arena,
                                             "%.0f setting%s cut off for lack of time, which is no "
                                             "fault of %s.",
                                             cut_off, cut_off > 1 ? "s were" : " was",
                                             cut_off > 1 ? "theirs" : "its own"));
    const double requests = gt_field_number(page->result, "latency_p99_requests");
    if (requests > 0 && isnan(gt_field_number(page->result, "latency_p99_us")))
        gt_page_bullet(
            page,
            gt_arena_format(arena, "latency_p99: too few requests were timed (%.0f).", requests));
    if (gt_section_has_figures(page) && json_object_get(page->evidence, "bottleneck") == NULL &&
        !json_is_true(json_object_get(page->evidence, "watched")))
        gt_page_bullet(page, json_object_get(page->entry, "command") != NULL
                                 ? "What limits it: a command is timed only from outside."
                                 : "What limits it: the parts were not timed alone.");
    gt_section_remarks(page, "unmeasured");
    const char *knob = NULL;
    const json_t *reason = NULL;
    json_object_foreach (json_object_get(page->evidence, "fixed"), knob, reason) {
        gt_page_bullet(
            page, gt_arena_format(arena, "%s was not swept: %s", knob, json_string_value(reason)));
    }
}
