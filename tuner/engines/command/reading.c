#include "engines/command/reading.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engines/command/figure.h"
#include "engines/command/json.h"
#include "engines/command/output.h"

enum {
    MOST_STEPS = 400000000, /* of a pattern in one window: a step passes over one byte */
    STEPS_AN_ITEM = 10,     /* of the pattern, each time that it is tried */
    MOST_DOCUMENT_BYTES = GT_OUTPUT_WINDOW_BYTES / 2,
};

static void note_problem(gt_reading *reading, const char *problem)
{
    reading->matched = true;
    snprintf(reading->problem, sizeof reading->problem, "%.255s", problem);
}

static void note_figure(gt_reading *reading, gt_arena *arena, const gt_command_metric *metric,
                        const char *text, const char *unit)
{
    gt_error error;
    const bool read = gt_figure_read(arena, metric, text, unit, &reading->figure, &error);
    note_problem(reading, read ? "" : error.message);
}

/* Whether what follows a comma in a pattern must be a blank or a letter, or ends a count: {1,3}. */
static bool is_not_in_number(const char *next)
{
    const size_t length =
        strncmp(next, "\\s", 2) == 0 ? 2 : next[0] == ' ' || isalpha((unsigned char)next[0]);
    if (length > 0)
        return strspn(next + length, "*?{") == 0;
    return next[strspn(next, "0123456789")] == '}';
}

/* Whether it has a comma that may stand between digits, as for CSV. */
static bool mentions_comma(const char *pattern)
{
    for (const char *comma = pattern; (comma = strchr(comma, ',')) != NULL; comma++) {
        if (!is_not_in_number(comma + 1))
            return true;
    }
    return false;
}

/* Where the match and its first two groups start and end. */
typedef struct match {
    PCRE2_SIZE at[6];
} match;

/* PCRE2's own limit starts again at each place in the text, so a long run of what a pattern repeats
 * would take quadratic time. */
typedef struct effort {
    size_t position;
    size_t steps;
} effort;

static int count_steps(pcre2_callout_block *block, void *context)
{
    effort *spent = context;
    const size_t now = block->current_position;
    spent->steps += STEPS_AN_ITEM + (now > spent->position ? now - spent->position : 0);
    spent->position = now;
    return spent->steps > MOST_STEPS ? PCRE2_ERROR_MATCHLIMIT : 0;
}

/* PCRE2_ERROR_NOMATCH once the text is used up, or another of its errors. */
static int find_last(const pcre2_code *code, const char *text, match *last)
{
    pcre2_match_data *data = pcre2_match_data_create_from_pattern(code, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    if (data == NULL || limits == NULL)
        abort();
    pcre2_set_heap_limit(limits, 16384); /* KiB */
    effort spent = {0};
    pcre2_set_callout(limits, count_steps, &spent);
    const size_t length = strlen(text);
    const PCRE2_SIZE *at = pcre2_get_ovector_pointer(data);
    int groups = 0;
    for (size_t from = 0;
         (groups = pcre2_match(code, (PCRE2_SPTR)text, length, from,
                               PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY_ATSTART, data, limits)) > 0;
         from = at[1]) {
        if (groups < 2 || at[2] == PCRE2_UNSET || at[2] == at[3])
            continue;
        for (size_t i = 0; i < GT_COUNT(last->at); i++)
            last->at[i] = i < 2 * (size_t)groups && at[i] != PCRE2_UNSET ? at[i] : 0;
    }
    pcre2_match_context_free(limits);
    pcre2_match_data_free(data);
    return groups;
}

/* The second group, or else a unit that the match stops short of. */
static const char *unit_of(gt_arena *arena, const gt_command_metric *metric, const char *text,
                           const PCRE2_SIZE *at)
{
    if (at[5] > at[4] || at[1] != at[3])
        return gt_arena_slice(arena, text + at[4], at[5] - at[4]);
    return isdigit((unsigned char)text[at[3] - 1]) ? gt_figure_unit_at(arena, metric, text + at[3])
                                                   : "";
}

static void note_match(gt_reading *reading, gt_arena *arena, const gt_command_metric *metric,
                       const char *text, const match *found)
{
    const PCRE2_SIZE *at = found->at;
    const char *number = gt_arena_slice(arena, text + at[2], at[3] - at[2]);
    const char *whole = gt_figure_around(arena, text, at[2], at[3], !mentions_comma(metric->regex));
    if (whole == NULL && at[0] == at[2] && gt_figure_follows_minus(text, at[2]))
        whole = gt_arena_format(arena, "-%s", number);
    if (whole == NULL || strchr(whole, ',') != NULL)
        note_figure(reading, arena, metric, whole != NULL ? whole : number,
                    unit_of(arena, metric, text, at));
    else
        note_problem(reading, gt_arena_format(arena,
                                              "its group takes only '%.40s' of '%.40s'. Let it "
                                              "take the whole number, as ([\\d.eE+-]+) does.",
                                              number, whole));
    if (reading->problem[0] == '\0' && reading->figure.unit == GT_UNIT_TIME &&
        gt_figure_is_part_of_time(text, at[2], at[3]))
        note_problem(reading, gt_arena_format(arena, GT_TIME_IN_PARTS, number));
}

void gt_reading_match(gt_reading *reading, const gt_command_metric *metric, const char *text)
{
    gt_arena arena = {0};
    /* A pattern that was written for plain numbers would take a piece of a grouped one. */
    if (!mentions_comma(metric->regex))
        text = gt_figures_ungroup(&arena, text);
    int outcome = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)metric->regex, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT,
                      &outcome, &offset, NULL);
    match last = {{0}};
    if (code != NULL)
        outcome = find_last(code, text, &last);
    if (outcome == PCRE2_ERROR_MATCHLIMIT) {
        note_problem(reading, "its pattern takes too many steps on this output. Start it with "
                              "fixed text, or with ^.");
    } else if (outcome != PCRE2_ERROR_NOMATCH) {
        PCRE2_UCHAR why[160];
        pcre2_get_error_message(outcome, why, sizeof why);
        note_problem(reading, gt_arena_format(&arena, "its pattern failed: %s", (char *)why));
    } else if (last.at[3] > 0) {
        note_match(reading, &arena, metric, text, &last);
    }
    pcre2_code_free(code);
    gt_arena_release(&arena);
}

static void note_value(gt_reading *reading, gt_arena *arena, const gt_command_metric *metric,
                       const char *scalar)
{
    if (scalar != NULL)
        note_figure(reading, arena, metric, scalar, "");
    else
        note_problem(reading, "the value at its path is not a finite number");
}

/* One that has the path must not be passed over, or an earlier document's figure would count. */
static void note_break(gt_reading *reading, const char *fault, bool has_path)
{
    reading->matched = reading->matched || has_path;
    if (has_path || !reading->matched)
        snprintf(reading->problem, sizeof reading->problem,
                 has_path ? "its document is broken JSON: %s" : " (broken JSON: %s)", fault);
}

/* Whether the value that ends here is within a larger one, whose start is broken or out of sight.
 */
static bool is_nested(const char *end)
{
    const char next = end[strspn(end, " \t\n")];
    return next == ',' || next == ']' || next == '}';
}

/* Reads the document at `text`, if it is one. Returns where the next may start. */
static const char *read_document(gt_reading *reading, const gt_command_metric *metric,
                                 const char *text, bool indented)
{
    gt_arena arena = {0};
    const gt_json_document found = gt_json_read(&arena, text, metric->json_path);
    const char *end = found.end;
    const bool sound = found.fault == NULL;
    if (end - text > MOST_DOCUMENT_BYTES)
        note_problem(reading, "a JSON document is over the limit of 1 MiB");
    else if (sound && found.has_path && !(indented && is_nested(end)))
        note_value(reading, &arena, metric, found.value);
    else if (!sound && text[0] == '{')
        note_break(reading, found.fault, found.has_path);
    gt_arena_release(&arena);
    if (sound)
        return end;
    /* A sound one may start on the line where this broke. */
    const char *line_end = memrchr(text, '\n', (size_t)(end - text));
    return line_end != NULL ? line_end : end + strcspn(end, "\n");
}

void gt_reading_follow_path(gt_reading *reading, const gt_command_metric *metric, const char *text)
{
    gt_arena arena = {0};
    for (text = gt_json_make_standard(&arena, text); *text != '\0';) {
        const size_t indent = strspn(text, " \t");
        text += indent;
        if (*text == '{' || *text == '[')
            text = read_document(reading, metric, text, indent > 0);
        else
            text += strcspn(text, "\n");
        text += *text == '\n';
    }
    gt_arena_release(&arena);
}

bool gt_reading_get(const gt_reading *reading, const gt_command_metric *metric, gt_metric *figure,
                    gt_error *error)
{
    *figure = reading->figure;
    if (reading->matched)
        return reading->problem[0] == '\0' ||
               GT_FAIL(error, GT_ERROR_FAILED, "can't read %s: %s", metric->name, reading->problem);
    if (metric->regex != NULL)
        return GT_FAIL(error, GT_ERROR_FAILED, "%s is missing: nothing in the output matches '%s'",
                       metric->name, metric->regex);
    return GT_FAIL(error, GT_ERROR_FAILED, "%s is missing: stdout has no JSON with '%s'%s",
                   metric->name, metric->json_path, reading->problem);
}
