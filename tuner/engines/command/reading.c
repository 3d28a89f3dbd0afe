#include "engines/command/reading.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engines/command/figure.h"
#include "engines/command/json.h"
#include "engines/command/other_form.h"
#include "engines/command/output.h"
#include "engines/command/pattern.h"

enum {
    MOST_DOCUMENT_BYTES = GT_OUTPUT_WINDOW_BYTES / 2,
};

static void note_problem(gt_reading *reading, const char *problem)
{
    reading->matched = true;
    snprintf(reading->problem, sizeof reading->problem, "%.255s", problem);
}

static void note_figure_in(gt_reading *reading, gt_arena *arena, const gt_command_metric *metric,
                           const char *text, gt_printed_unit unit, gt_unit_source source)
{
    gt_error error;
    gt_read_figure read;
    const bool ok = gt_figure_read(arena, metric, text, unit, source, &read, &error);
    reading->figure = read.figure;
    reading->is_time = read.is_time;
    reading->is_rate = read.is_rate;
    snprintf(reading->unit, sizeof reading->unit, "%s", read.unit);
    note_problem(reading, ok ? "" : error.message);
}

static void note_figure(gt_reading *reading, gt_arena *arena, const gt_command_metric *metric,
                        const char *text, const char *unit)
{
    note_figure_in(reading, arena, metric, text, gt_printed_unit_at(arena, unit, 0),
                   GT_UNIT_CAPTURED);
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
    size_t at[6];
} match;

/* Whether the first group holds the unit and the second the number, as in "lat (usec): avg=12". */
static bool is_unit_first(const char *text, const size_t *at)
{
    if (isdigit((unsigned char)text[at[2]]) || at[5] <= at[4] ||
        !isdigit((unsigned char)text[at[4]]))
        return false;
    gt_arena arena = {0};
    const bool unit =
        gt_is_printed_unit(&arena, gt_arena_slice(&arena, text + at[2], at[3] - at[2]));
    gt_arena_release(&arena);
    return unit;
}

static void keep_last(void *context, const char *text, const size_t *at, size_t count)
{
    match *last = context;
    if (count > 2 && at[3] > at[2] && is_unit_first(text, at)) {
        *last = (match){{at[0], at[1], at[4], at[5], at[2], at[3]}};
        return;
    }
    for (size_t i = 0; count > 1 && at[3] > at[2] && i < GT_COUNT(last->at); i++)
        last->at[i] = i < 2 * count ? at[i] : 0;
}

/* The second group, or else the word after the number. */
static gt_printed_unit unit_of(gt_arena *arena, const gt_command_metric *metric, const char *text,
                               const size_t *at, gt_unit_source *source)
{
    const char *plainest = gt_figure_pattern_of(arena, metric->regex).unit;
    if (at[5] > at[4]) {
        const size_t blanks = strspn(text + at[4], " \t");
        const size_t length = blanks < at[5] - at[4] ? at[5] - at[4] - blanks : 0;
        const gt_printed_unit beside = gt_printed_unit_beside(arena, text + at[4], plainest);
        const gt_printed_unit whole =
            beside.scale > 0 ? beside : gt_printed_unit_at(arena, text + at[4], length);
        const gt_printed_unit own =
            gt_printed_unit_at(arena, gt_arena_slice(arena, text + at[4], at[5] - at[4]), 0);
        *source = GT_UNIT_CAPTURED;
        return whole.scale == 0 && whole.per_ns == 0 && own.scale > 0 ? own : whole;
    }
    const char *after = isdigit((unsigned char)text[at[3] - 1]) ? text + at[3] : "";
    const gt_printed_unit unit = gt_printed_unit_beside(arena, after, plainest);
    const size_t gap = strspn(after, " \t([");
    const char *amount = gt_arena_slice(arena, unit.word, strcspn(unit.word, "/"));
    if (at[3] + gap >= at[1])
        *source = gap == 0 ? GT_UNIT_MATCHED : GT_UNIT_APART;
    else
        *source = gt_pattern_spells_out(metric->regex, amount) ? GT_UNIT_FIXED : GT_UNIT_MATCHED;
    return unit;
}

/* A figure with no unit after it may have one in brackets before it, in its line or its match. That
 * may as well be another figure's, so it is noted and not applied. */
static void note_unit_before(gt_reading *reading, gt_arena *arena, const char *text,
                             const size_t *at)
{
    for (size_t i = at[2]; i-- > 0 && (i >= at[0] || text[i] != '\n');) {
        if (text[i] != '(' && text[i] != '[')
            continue;
        const char *word = gt_printed_unit_at(arena, text + i, 0).word;
        const char next = text[i + 1 + strlen(word)];
        if (next != ')' && next != ']')
            continue;
        const bool may_be_label = strlen(word) == 1 && word[0] != 's'; /* as in "model (m)" */
        if (!may_be_label && gt_is_printed_unit(arena, word))
            snprintf(reading->unit, sizeof reading->unit, "%s", word);
        return;
    }
}

static void note_match(gt_reading *reading, gt_arena *arena, const gt_command_metric *metric,
                       const char *text, const match *found)
{
    const size_t *at = found->at;
    gt_unit_source source = GT_UNIT_APART;
    const gt_printed_unit unit = unit_of(arena, metric, text, at, &source);
    const char *number = gt_arena_slice(arena, text + at[2], at[3] - at[2]);
    const char *whole = gt_figure_around(arena, text, at[2], at[3], !mentions_comma(metric->regex));
    if (whole == NULL && at[0] == at[2] && gt_figure_follows_minus(text, at[2]))
        whole = gt_arena_format(arena, "-%s", number);
    if (whole == NULL || strchr(whole, ',') != NULL)
        note_figure_in(reading, arena, metric, whole != NULL ? whole : number, unit, source);
    else
        note_problem(reading, gt_arena_format(arena,
                                              "its group takes only '%.40s' of '%.40s'. Let it "
                                              "take the whole number, as ([\\d.eE+-]+) does.",
                                              gt_figure_shown(number), gt_figure_shown(whole)));
    if (reading->problem[0] == '\0' && reading->figure.unit == GT_UNIT_TIME &&
        gt_figure_is_part_of_time(text, at[2], at[3]))
        note_problem(reading, gt_arena_format(arena, GT_TIME_IN_PARTS, gt_figure_shown(number)));
    if (!gt_is_printed_unit(arena, unit.word) && !gt_is_printed_unit(arena, reading->unit))
        note_unit_before(reading, arena, text, at);
}

/* Makes "nan" and "inf" read as numbers. */
typedef struct disguise {
    char *text;
    const char *digits; /* three, in place of the letters */
    bool any;
} disguise;

static void disguise_word(void *context, const char *text, const size_t *at, size_t count)
{
    disguise *self = context;
    (void)text;
    (void)count;
    memset(self->text + at[0], '0', at[1] - at[0]);
    memcpy(self->text + at[1] - strlen(self->digits), self->digits, strlen(self->digits));
    self->any = true;
}

/* A pattern for digits passes over those words, and an earlier figure would count in their place.
 */
static bool ends_not_finite(gt_arena *arena, const char *pattern, const char *text,
                            const match *last)
{
    static const char *const disguises[] = {"000", "0.0"};
    gt_error ignored;
    if (strcasestr(text + last->at[3], "nan") == NULL &&
        strcasestr(text + last->at[3], "inf") == NULL)
        return false;
    for (size_t i = 0; i < GT_COUNT(disguises); i++) {
        disguise copy = {gt_arena_copy(arena, text), disguises[i], false};
        match later = {{0}};
        gt_pattern_visit("(?i)-?(?<![\\w.])(?:nan|inf(?:inity)?)(?![_\\d]|[a-z](?![a-z]?\\b))",
                         text, disguise_word, &copy, &ignored);
        if (copy.any && gt_pattern_visit(pattern, copy.text, keep_last, &later, &ignored) &&
            later.at[2] >= last->at[3] && later.at[3] > 0 &&
            copy.text[later.at[3] - 1] != text[later.at[3] - 1])
            return true;
    }
    return false;
}

/* A pattern that was written for plain numbers would take a piece of a grouped one. */
static const char *text_for(gt_arena *arena, const gt_command_metric *metric, const char *text)
{
    return mentions_comma(metric->regex) ? text : gt_figures_ungroup(arena, text);
}

static bool note_other_form(gt_reading *reading, gt_arena *arena, const gt_command_metric *metric,
                            const char *text, const char *matched)
{
    const gt_figure_pattern pattern = gt_figure_pattern_of(arena, metric->regex);
    const double value = gt_other_form_find(arena, &pattern, text, matched);
    const gt_unit_source source = !pattern.varies      ? GT_UNIT_FIXED
                                  : metric->unit_group ? GT_UNIT_CAPTURED
                                                       : GT_UNIT_MATCHED;
    if (!isnan(value))
        note_figure_in(reading, arena, metric, gt_arena_format(arena, "%.15g", value),
                       gt_printed_unit_at(arena, pattern.unit, 0), source);
    return !isnan(value);
}

void gt_reading_match(gt_reading *reading, const gt_command_metric *metric, const char *text)
{
    gt_arena arena = {0};
    gt_error error;
    match last = {{0}};
    text = text_for(&arena, metric, text);
    if (!gt_pattern_visit(metric->regex, text, keep_last, &last, &error))
        note_problem(reading, error.message);
    else if (ends_not_finite(&arena, metric->regex, text, &last))
        note_problem(reading, "its last figure is NaN or infinite");
    else if (last.at[3] > 0 && !note_other_form(reading, &arena, metric, text, text + last.at[2]))
        note_match(reading, &arena, metric, text, &last);
    gt_arena_release(&arena);
}

void gt_reading_match_other_unit(gt_reading *reading, const gt_command_metric *metric,
                                 const char *text)
{
    gt_arena arena = {0};
    note_other_form(reading, &arena, metric, text_for(&arena, metric, text), NULL);
    gt_arena_release(&arena);
}

static void add_match(void *lines, const char *text, const size_t *at, size_t count)
{
    for (size_t i = count > 1; i < count; i++) {
        gt_text_add_bytes(lines, text + at[2 * i],
                          at[2 * i + 1] > at[2 * i] ? at[2 * i + 1] - at[2 * i] : 0);
        gt_text_add(lines, i + 1 < count ? " " : "\n");
    }
}

bool gt_reading_all_matches(const char *pattern, const char *text, gt_text *lines, gt_error *error)
{
    if (gt_pattern_visit(pattern, text, add_match, lines, error))
        return true;
    gt_error_prepend(error, "can't read an output: ");
    return false;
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
