/* What a finding about a watched program has besides: its line, its cost, the predicted gain of a
 * change to the source, and the measured one of its fix. Any key may lack. */
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "profile/fields.h"
#include "report/sections.h"

enum {
    MOST_STEPS = 3
};

static const char *faster_by(const gt_page *page, double gain)
{
    if (gain < 1.995)
        return gt_arena_format(page->arena, "%s faster",
                               gt_section_busy_share(page, fmax(gain - 1, 1e-6)));
    return gt_arena_format(page->arena, "%s\u00a0times as fast",
                           gt_format_number(page->arena, gt_round_digits(gain, 2)));
}

static void add_prediction(const gt_page *page, const json_t *finding, gt_text *text)
{
    const double gain = gt_field_number(finding, "predicted_gain");
    if (!isnan(gain))
        gt_text_format(text, " Predicted: %s%s.", faster_by(page, gain),
                       json_object_get(finding, "share_of") != NULL ? " for the run" : "");
}

static const char *measured_fix(const gt_page *page, const json_t *finding)
{
    const char *fix = gt_field_string(finding, "fix");
    const double gain = gt_field_number(finding, "fix_gain");
    return fix == NULL || isnan(gain)
               ? NULL
               : gt_arena_format(page->arena, "Measured with %s alone, from outside: %s.", fix,
                                 faster_by(page, gain));
}

/* An action's first sentence says what to do, and the rest how. */
size_t gt_section_predicted_steps(gt_page *page)
{
    const json_t *finding = NULL;
    size_t i = 0, steps = 0;
    json_array_foreach (json_object_get(page->entry, "advice"), i, finding) {
        const char *summary = gt_field_string(finding, "summary");
        const char *action = gt_field_string(finding, "action");
        if (json_object_get(finding, "share") == NULL || summary == NULL || action == NULL ||
            gt_text_equal(gt_field_string(finding, "severity"), "info") || steps++ >= MOST_STEPS)
            continue;
        const char *stop = strstr(action, ". ");
        const char *where = gt_field_string(finding, "where");
        const char *measured = measured_fix(page, finding);
        gt_text text = {.arena = page->arena};
        gt_text_format(&text, "%s%s%s %.*s", where != NULL ? where : "", where != NULL ? ": " : "",
                       summary, (int)(stop != NULL ? (size_t)(stop + 1 - action) : strlen(action)),
                       action);
        add_prediction(page, finding, &text);
        if (measured != NULL)
            gt_text_format(&text, " %s", measured);
        gt_page_row(page, gt_arena_format(page->arena, "%zu.", steps), 2, gt_text_string(&text));
    }
    return steps;
}

void gt_section_source_changes(gt_page *page)
{
    (void)gt_section_predicted_steps(page);
}

const char *gt_section_place(const gt_page *page, const json_t *finding)
{
    const char *where = gt_field_string(finding, "where");
    const char *call = gt_field_string(finding, "call");
    const char *caller = gt_field_string(finding, "called_from");
    if (where == NULL || call == NULL || strncmp(where, call, strlen(call)) == 0)
        return where != NULL ? where : call;
    return gt_arena_format(page->arena, "%s (%s)%s%s", where, call,
                           caller != NULL ? ", called from " : "", caller != NULL ? caller : "");
}

const char *gt_section_cost(const gt_page *page, const json_t *finding)
{
    const double share = gt_field_number(finding, "share");
    const bool lacks_loop = json_object_get(page->entry, "time") != NULL &&
                            json_object_get(page->entry, "loop") == NULL;
    if (!(share > 0))
        return NULL;
    gt_text text = {.arena = page->arena};
    gt_text_format(&text, "%s of the %s's time.", gt_section_busy_share(page, share),
                   lacks_loop || json_object_get(finding, "share_of") != NULL ? "run" : "loop");
    add_prediction(page, finding, &text);
    return gt_text_string(&text);
}

const char *gt_section_fix(const gt_page *page, const json_t *finding)
{
    const char *fix = gt_field_string(finding, "fix");
    const json_t *settings = json_object_get(page->entry, "settings");
    if (fix == NULL || measured_fix(page, finding) != NULL)
        return measured_fix(page, finding);
    if (settings == NULL)
        return gt_arena_format(page->arena,
                               "%s can be tried from outside, with no change to the program: "
                               "`gputune run\u00a0--\u00a0COMMAND` does.",
                               fix);
    return gt_arena_format(page->arena, "%s mends it from outside.", fix);
}
