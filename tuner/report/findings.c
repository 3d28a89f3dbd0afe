/* The findings, and the checks that gave none. A profile may have been edited: any key may lack. */
#include <math.h>
#include <string.h>

#include "profile/fields.h"
#include "report/sections.h"

enum {
    LABEL_COLUMNS = 7,
    MOST_STEPS = 3
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = gt_field_string(object, key);
    return text != NULL ? text : "";
}

/* "4.4 times the throughput", "5.9 times lower host_cores"; NULL if no gain is claimed. */
static const char *gain_of(const gt_page *page, const json_t *finding)
{
    const double gain = gt_field_number(finding, "gain");
    const char *own = gt_field_string(finding, "gain_in");
    if (isnan(gain))
        return NULL;
    return gt_arena_format(page->arena, "%s\u00a0times %s %s", gt_format_number(page->arena, gain),
                           own == NULL && page->goal.maximize ? "the" : "lower",
                           own != NULL ? own : page->goal.metric);
}

/* Only gains on the goal, over the baseline as it was timed. An action's first sentence says what
 * to do, and the rest how. */
void gt_section_steps(gt_page *page)
{
    const json_t *findings = json_object_get(page->entry, "advice");
    size_t steps = 0;
    for (size_t i = 0; i < json_array_size(findings) && steps < MOST_STEPS; i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *gain = gain_of(page, finding);
        if (gain == NULL || json_object_get(finding, "gain_in") != NULL ||
            json_object_get(finding, "from") != NULL)
            continue;
        const char *action = text_of(finding, "action");
        const char *stop = strstr(action, ". ");
        size_t length = stop != NULL ? (size_t)(stop - action) : strlen(action);
        length -= length > 0 && action[length - 1] == '.';
        gt_page_row(page, gt_arena_format(page->arena, "%zu.", ++steps), 2,
                    gt_arena_format(page->arena, "%.*s: %s.", (int)length, action, gain));
    }
}

static void add_changes(const gt_page *page, const char *lead, const json_t *changes, gt_text *text)
{
    const char *knob = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)changes, knob, value) {
        gt_text_format(text, "%s %s=%s", lead, knob, gt_page_value(page, value));
        lead = "";
    }
}

static void draw_gain(gt_page *page, const json_t *finding)
{
    const char *gain = gain_of(page, finding);
    const char *not_tried = gt_field_string(finding, "not_tried");
    gt_text text = {.arena = page->arena};
    if (gain != NULL) {
        gt_text_add(&text, gain);
        add_changes(page, ", with", json_object_get(finding, "to"), &text);
        add_changes(page, ", against", json_object_get(finding, "from"), &text);
        gt_text_add(&text, ".");
    } else if (not_tried != NULL) {
        gt_text_format(&text, "Not tried, so no gain is claimed. %s", not_tried);
    }
    if (text.length > 0)
        gt_page_row(page, "Gain", LABEL_COLUMNS, gt_text_string(&text));
}

void gt_section_findings(gt_page *page)
{
    const json_t *findings = json_object_get(page->entry, "advice");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (i > 0)
            gt_page_blank_line(page);
        gt_page_paragraph(page, gt_arena_format(page->arena, "%zu. %s (%s,\u00a0%s)", i + 1,
                                                text_of(finding, "summary"), text_of(finding, "id"),
                                                text_of(finding, "severity")));
        const char *const rows[][2] = {
            {"Where", gt_section_place(page, finding)},
            {"Seen", gt_field_string(finding, "evidence")},
            {"Why", gt_field_string(finding, "cause")},
            {"Change", gt_field_string(finding, "action")},
            {"Cost", gt_section_cost(page, finding)},
            {"Fix", gt_section_fix(page, finding)},
        };
        for (size_t row = 0; row < GT_COUNT(rows); row++) {
            if (rows[row][1] != NULL)
                gt_page_row(page, rows[row][0], LABEL_COLUMNS, rows[row][1]);
        }
        draw_gain(page, finding);
    }
}

static bool same_text(const json_t *remarks, size_t one, size_t other)
{
    return strcmp(text_of(json_array_get(remarks, one), "text"),
                  text_of(json_array_get(remarks, other), "text")) == 0;
}

/* Rules that say the same share a line. */
void gt_section_remarks(gt_page *page, const char *key)
{
    const json_t *remarks = json_object_get(page->evidence, key);
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        size_t first = 0;
        while (!same_text(remarks, first, i))
            first++;
        if (first < i)
            continue;
        gt_text text = {.arena = page->arena};
        for (size_t k = i; k < json_array_size(remarks); k++) {
            if (same_text(remarks, i, k))
                gt_text_format(&text, "%s%s", k > i ? ", " : "",
                               text_of(json_array_get(remarks, k), "id"));
        }
        const char *subject = gt_field_string(json_array_get(remarks, i), "of");
        if (subject != NULL)
            gt_text_format(&text, ", at the %s", subject);
        gt_text_format(&text, ": %s", text_of(json_array_get(remarks, i), "text"));
        gt_page_bullet(page, gt_text_string(&text));
    }
}

void gt_section_fine(gt_page *page)
{
    gt_section_remarks(page, "fine");
}
