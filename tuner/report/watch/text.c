#include "report/watch/text.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/units.h"
#include "profile/fields.h"

enum {
    LABEL_COLUMNS = 9,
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

static void draw_steps(gt_page *page)
{
    if (gt_section_predicted_steps(page) == 0 && has_calls(page))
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
        gt_page_bullet(page, gt_arena_format(page->arena, "%s=%s changed %s of the calls.", name,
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
    {"Findings", gt_section_findings},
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
