#include "report/watch/text.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "profile/fields.h"

enum {
    LABEL_COLUMNS = 9,
    MOST_STEPS = 3,
    MOST_FUNCTIONS = 8,
    BAR_COLUMNS = 50,
};

static const char *time_of(const gt_page *page, const json_t *object)
{
    return gt_format_quantity(page->arena, gt_field_number(object, "seconds") * GT_SECOND,
                              GT_UNIT_TIME);
}

/* Counts are exact. */
static const char *count_of(const gt_page *page, const json_t *object, const char *key)
{
    const char *digits = gt_arena_format(page->arena, "%.0f", gt_field_number(object, key));
    gt_text text = {.arena = page->arena};
    for (size_t left = strlen(digits); left > 0; left--)
        gt_text_format(&text, "%c%s", *digits++, left % 3 == 1 && left > 1 ? "," : "");
    return gt_text_string(&text);
}

static bool has_calls(const gt_page *page)
{
    return json_object_size(json_object_get(page->entry, "calls")) > 0;
}

static void draw_title(gt_page *page)
{
    const json_t *document = page->entry;
    const int signal = (int)json_integer_value(json_object_get(document, "signal"));
    const char *fate = json_object_get(document, "time_up") != NULL ? "was then ended by gputune"
                       : signal != 0 ? gt_arena_format(page->arena, "was killed by signal %d (%s)",
                                                       signal, strsignal(signal))
                                     : gt_arena_format(page->arena, "exited with code %.0f",
                                                       gt_field_number(document, "exit"));
    const char *device = gt_field_string(document, "device");
    gt_page_paragraph(page, gt_arena_format(page->arena, "%s ran for %s%s%s, and %s.",
                                            page->workload_name, time_of(page, document),
                                            device != NULL ? " on " : "",
                                            device != NULL ? device : "", fate));
}

static void draw_obstacles(gt_page *page, void (*draw)(gt_page *page, const char *text))
{
    const json_t *obstacle = NULL;
    size_t i = 0;
    json_array_foreach (json_object_get(page->entry, "could_not_attach"), i, obstacle)
        draw(page, gt_arena_format(page->arena, "gputune could not attach to %s, because %s.",
                                   gt_field_string(obstacle, "program"),
                                   gt_field_string(obstacle, "reason")));
}

static void draw_verdict(gt_page *page)
{
    const json_t *loop = json_object_get(page->entry, "loop");
    if (loop != NULL)
        gt_page_paragraph(
            page,
            gt_arena_format(page->arena, "Its loop ran %s iterations, at %s a second.",
                            count_of(page, loop, "iterations"),
                            gt_format_number(page->arena, gt_field_number(loop, "per_second"))));
    else if (has_calls(page))
        gt_page_paragraph(page, "None of its calls repeat as a loop does.");
    else if (json_object_get(page->entry, "could_not_attach") == NULL)
        gt_page_paragraph(page, "It made no calls to OpenCL or CUDA.");
    else
        draw_obstacles(page, gt_page_paragraph);
}

static const char *gain_of(const gt_page *page, const json_t *finding)
{
    const double gain = gt_field_number(finding, "predicted_gain");
    const char *subject = json_object_get(finding, "share_of") != NULL ? " for the run" : "";
    if (isnan(gain))
        return NULL;
    if (gain < 1.995)
        return gt_arena_format(page->arena, "%s faster%s",
                               gt_section_busy_share(page, fmax(gain - 1, 1e-6)), subject);
    return gt_arena_format(page->arena, "%s\u00a0times as fast%s",
                           gt_format_number(page->arena, gt_round_digits(gain, 2)), subject);
}

static bool is_pressing(const json_t *finding)
{
    return !gt_text_equal(gt_field_string(finding, "severity"), "info");
}

/* An action's first sentence says what to do, and the rest how. */
static void draw_steps(gt_page *page)
{
    const json_t *finding = NULL;
    size_t i = 0, steps = 0;
    json_array_foreach (json_object_get(page->entry, "advice"), i, finding) {
        if (!is_pressing(finding) || steps++ >= MOST_STEPS)
            continue;
        const char *action = gt_field_string(finding, "action");
        const char *stop = strstr(action, ". ");
        const char *where = gt_field_string(finding, "where");
        gt_text text = {.arena = page->arena};
        gt_text_format(&text, "%s%s%s %.*s", where != NULL ? where : "", where != NULL ? ": " : "",
                       gt_field_string(finding, "summary"),
                       (int)(stop != NULL ? (size_t)(stop + 1 - action) : strlen(action)), action);
        if (gain_of(page, finding) != NULL)
            gt_text_format(&text, " Predicted: %s.", gain_of(page, finding));
        gt_page_row(page, gt_arena_format(page->arena, "%zu.", steps), 2, gt_text_string(&text));
    }
    if (steps == 0 && has_calls(page))
        gt_page_bullet(page, "Nothing that was seen would gain 5%.");
}

const char *gt_watch_shares_heading(const gt_page *page)
{
    return json_object_get(page->entry, "loop") != NULL ? "Where the loop's time goes"
                                                        : "Where the run's time goes";
}

void gt_watch_section_shares(gt_page *page)
{
    const char *use = NULL;
    const json_t *share = NULL;
    char bar[BAR_COLUMNS];
    memset(bar, '#', sizeof bar);
    page->heading = gt_watch_shares_heading(page);
    json_object_foreach (has_calls(page) ? json_object_get(page->entry, "time") : NULL, use,
                         share) {
        const int length = (int)round(BAR_COLUMNS * json_number_value(share));
        gt_page_verbatim(page,
                         gt_arena_format(page->arena, "%-*s %4s%s%.*s", LABEL_COLUMNS, use,
                                         gt_section_busy_share(page, json_number_value(share)),
                                         length > 0 ? " " : "", length, bar));
    }
}

void gt_watch_section_timeline(gt_page *page)
{
    (void)page;
}

static const char *place_of(const gt_page *page, const json_t *finding)
{
    const char *where = gt_field_string(finding, "where");
    const char *call = gt_field_string(finding, "call");
    const char *caller = gt_field_string(finding, "called_from");
    if (where == NULL || call == NULL || strncmp(where, call, strlen(call)) == 0)
        return where != NULL ? where : call;
    return gt_arena_format(page->arena, "%s (%s)%s%s", where, call,
                           caller != NULL ? ", called from " : "", caller != NULL ? caller : "");
}

static void draw_finding(gt_page *page, const json_t *finding)
{
    const bool of_run = json_object_get(finding, "share_of") != NULL ||
                        json_object_get(page->entry, "loop") == NULL;
    const char *gain = gain_of(page, finding);
    const char *cost = gt_arena_format(
        page->arena, "%s of the %s's time.%s%s%s",
        gt_section_busy_share(page, gt_field_number(finding, "share")), of_run ? "run" : "loop",
        gain != NULL ? " Predicted: " : "", gain != NULL ? gain : "", gain != NULL ? "." : "");
    const char *fix = gt_field_string(finding, "fix");
    const char *const rows[][2] = {
        {"Where", place_of(page, finding)},
        {"Seen", gt_field_string(finding, "evidence")},
        {"Why", gt_field_string(finding, "cause")},
        {"Change", gt_field_string(finding, "action")},
        {"Cost", gt_field_number(finding, "share") > 0 ? cost : NULL},
        {"Fix",
         fix != NULL
             ? gt_arena_format(page->arena,
                               "%s can be tried from outside, with no change to the program.", fix)
             : NULL},
    };
    for (size_t row = 0; row < GT_COUNT(rows); row++) {
        if (rows[row][1] != NULL)
            gt_page_row(page, rows[row][0], strlen("Change "), rows[row][1]);
    }
}

static void draw_findings(gt_page *page)
{
    const json_t *finding = NULL;
    size_t i = 0;
    json_array_foreach (json_object_get(page->entry, "advice"), i, finding) {
        if (i > 0)
            gt_page_blank_line(page);
        gt_page_paragraph(page, gt_arena_format(page->arena, "%zu. %s (%s,\u00a0%s)", i + 1,
                                                gt_field_string(finding, "summary"),
                                                gt_field_string(finding, "id"),
                                                gt_field_string(finding, "severity")));
        draw_finding(page, finding);
    }
}

static void draw_calls(gt_page *page)
{
    const char *name = NULL;
    const json_t *use = NULL;
    size_t count = 0;
    json_object_foreach (json_object_get(page->entry, "calls"), name, use) {
        if (count++ < MOST_FUNCTIONS)
            gt_page_row(page, name, 26,
                        gt_arena_format(page->arena, "%s in %s call%s", time_of(page, use),
                                        count_of(page, use, "count"),
                                        gt_field_number(use, "count") == 1 ? "" : "s"));
    }
}

static void draw_fixes(gt_page *page)
{
    const char *name = NULL;
    const json_t *fix = NULL;
    json_object_foreach (json_object_get(page->entry, "fixes"), name, fix)
        gt_page_bullet(page, gt_arena_format(page->arena, "%s=%s changed %s calls.", name,
                                             gt_field_string(fix, "value"),
                                             count_of(page, fix, "calls")));
}

static void draw_unmeasured(gt_page *page)
{
    if (json_object_get(page->entry, "dropped_calls") != NULL)
        gt_page_bullet(page,
                       gt_arena_format(
                           page->arena,
                           "%s calls came faster than gputune read them. They are counted, but the "
                           "shares and findings rest on the others.",
                           count_of(page, page->entry, "dropped_calls")));
    if (has_calls(page))
        draw_obstacles(page, gt_page_bullet);
    gt_section_remarks(page, "unmeasured");
}

const gt_section gt_watch_sections[] = {
    {NULL, draw_title},
    {NULL, draw_verdict},
    {"What to change first", draw_steps},
    {NULL, gt_watch_section_shares},
    {"The host's calls and the device's work", gt_watch_section_timeline},
    {"Findings", draw_findings},
    {"The costliest calls of the whole run", draw_calls},
    {"Fixes that were on", draw_fixes},
    {"Checked and fine", gt_section_fine},
    {"What could not be measured", draw_unmeasured},
    {NULL, NULL},
};

gt_page gt_watch_page_begin(gt_arena *arena, const json_t *document)
{
    return (gt_page){.arena = arena,
                     .text = {.arena = arena},
                     .workload_name = gt_field_string(document, "program"),
                     .entry = document,
                     .evidence = document};
}

const char *gt_watch_text(gt_arena *arena, const json_t *document)
{
    gt_page page = gt_watch_page_begin(arena, document);
    for (const gt_section *section = gt_watch_sections; section->draw != NULL; section++) {
        page.heading = section->heading;
        section->draw(&page);
    }
    return gt_text_string(&page.text);
}
