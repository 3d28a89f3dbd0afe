#include "engines/command/figure.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static size_t mark_length(const char *at, bool spaces)
{
    static const char *const marks[] = {",", "'", "_", "\u2019", "\u00a0", "\u2009", "\u202f"};
    for (size_t i = 0; i < GT_COUNT(marks); i++) {
        if (strncmp(at, marks[i], strlen(marks[i])) == 0)
            return strlen(marks[i]);
    }
    return spaces && at[0] == ' ';
}

/* The length of the digits and marks at `at`; `grouped` if the marks part thousands. */
static size_t run_length(const char *at, bool spaces, bool *grouped)
{
    size_t length = strspn(at, DIGITS);
    *grouped = length <= 3 && at[0] != '0';
    for (size_t mark = 0;
         (mark = mark_length(at + length, spaces)) > 0 && is_digit(at[length + mark]);) {
        const size_t digits = strspn(at + length + mark, DIGITS);
        *grouped = *grouped && digits == 3;
        length += mark + digits;
    }
    return length;
}

static const char *ungroup(gt_arena *arena, const char *text, bool spaces)
{
    char *plain = gt_arena_alloc(arena, strlen(text) + 1, 1);
    size_t used = 0;
    for (const char *at = text; *at != '\0';) {
        bool grouped = false;
        const char *end = at + (is_digit(*at) ? run_length(at, spaces, &grouped) : 1);
        grouped = grouped && (at == text || at[-1] != '.');
        for (; at < end; at++) {
            if (!grouped || is_digit(*at))
                plain[used++] = *at;
        }
    }
    return plain;
}

const char *gt_figures_ungroup(gt_arena *arena, const char *text)
{
    return ungroup(arena, text, false);
}

/* The length of what joins two runs of digits into one number at `at`, or 0. */
static size_t joint_length(const char *at, bool commas)
{
    size_t length = at[0] == '.' || (commas && at[0] == ',');
    if (at[0] == 'e' || at[0] == 'E')
        length = at[1] == '+' || at[1] == '-' ? 2 : 1;
    return length > 0 && is_digit(at[length]) ? length : 0;
}

const char *gt_figure_around(gt_arena *arena, const char *text, size_t start, size_t end,
                             bool commas)
{
    size_t first = start;
    for (size_t joint = 1; joint <= 2 && joint < start; joint++) {
        if (is_digit(text[start - joint - 1]) &&
            joint_length(text + start - joint, commas) == joint)
            first = start - joint - 1;
    }
    size_t last = end;
    if (end > start && is_digit(text[end - 1]))
        last += joint_length(text + end, commas);
    if (first == start && last == end)
        return NULL;
    while (first > 0 && strchr(DIGITS ".", text[first - 1]) != NULL)
        first--;
    return gt_arena_slice(arena, text + first, last + strspn(text + last, DIGITS) - first);
}

bool gt_figure_follows_minus(const char *text, size_t start)
{
    return start > 0 && text[start - 1] == '-' &&
           (start == 1 || strchr(" \t\n=:(", text[start - 2]) != NULL);
}

/* What stands between the parts of a time. */
static const char *const time_joints[] = {":", "m", "h", "m ", "h ", "min ", " min ", " h "};

static bool smaller_part_follows(const char *at)
{
    for (size_t i = 0; i < GT_COUNT(time_joints); i++) {
        const size_t length = strlen(time_joints[i]);
        if (strncmp(at, time_joints[i], length) == 0 && is_digit(at[length]))
            return true;
    }
    return false;
}

/* Parts that are zero add nothing, and digits that end a name, as in "gpu1:", are no part. */
static bool larger_part_precedes(const char *text, size_t start, int parts_left)
{
    for (size_t i = 0; parts_left > 0 && i < GT_COUNT(time_joints); i++) {
        const size_t length = strlen(time_joints[i]);
        if (start <= length || strncmp(text + start - length, time_joints[i], length) != 0)
            continue;
        size_t first = start - length;
        while (first > 0 && is_digit(text[first - 1]))
            first--;
        if (first == start - length)
            continue;
        const bool named = first > 0 && isalpha((unsigned char)text[first - 1]);
        if ((!named && first + strspn(text + first, "0") < start - length) ||
            larger_part_precedes(text, first, parts_left - 1))
            return true;
    }
    return false;
}

bool gt_figure_is_part_of_time(const char *text, size_t start, size_t end)
{
    return larger_part_precedes(text, start, 2) || smaller_part_follows(text + end);
}

const char *gt_figure_shown(const char *text)
{
    static const char *const words[] = {"nan", "-nan", "inf", "-inf", "infinity", "-infinity"};
    for (size_t i = 0; i < GT_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0)
            return text;
    }
    return strlen(text) <= strlen("-1,234,567,890.123456e+12") &&
                   text[strspn(text, DIGITS "+-.,:'_ eEhms")] == '\0'
               ? text
               : "...";
}

/* A throughput may be printed as a time for each item, and a time as a rate. */
static bool is_inverse(const gt_command_metric *metric, const gt_printed_unit *unit,
                       gt_unit_source source)
{
    if (!gt_printed_unit_inverts(unit))
        return false;
    return unit->per_ns > 0 ? metric->unit == GT_UNIT_TIME && source != GT_UNIT_FIXED
                            : strcmp(metric->name, GT_THROUGHPUT) == 0;
}

/* A word that stands apart from a plain number may be what the user counts in, as in "2 GFLOPS". */
static bool is_scaled_by(const gt_command_metric *metric, const gt_printed_unit *unit,
                         gt_unit_source source)
{
    if (unit->scale == 0 || source == GT_UNIT_FIXED)
        return false;
    if (metric->unit != GT_UNIT_NONE)
        return unit->kind == metric->unit;
    return source == GT_UNIT_CAPTURED || (source == GT_UNIT_MATCHED && unit->kind != GT_UNIT_TIME);
}

static bool apply_unit(gt_arena *arena, const gt_command_metric *metric,
                       const gt_printed_unit *unit, gt_unit_source source, gt_read_figure *read,
                       gt_error *error)
{
    gt_metric *figure = &read->figure;
    const bool builtin = gt_metrics_find(&gt_builtin_metrics, metric->name) != NULL;
    const bool captured = source == GT_UNIT_CAPTURED && unit->word[0] != '\0';
    figure->unit = metric->unit;
    if (is_inverse(metric, unit, source)) {
        figure->value = gt_printed_unit_invert(unit, figure->value);
        read->unit = gt_printed_unit_inverted(arena, unit);
        return true;
    }
    if (captured && (metric->unit != GT_UNIT_NONE ? unit->kind != metric->unit
                                                  : builtin && unit->kind == GT_UNIT_TIME))
        return GT_FAIL(error, GT_ERROR_FAILED, "'%s' is no unit of it",
                       unit->kind != GT_UNIT_NONE && unit->per[0] == '\0' ? unit->word : "...");
    const bool scaled = is_scaled_by(metric, unit, source);
    const double scale = scaled ? unit->scale : metric->scale;
    if (scale == 0 && metric->unit == GT_UNIT_TIME)
        return GT_FAIL(error, GT_ERROR_FAILED, "it has no unit. Give it one, as in 'unit: ms'.");
    if (captured && !builtin && unit->kind != GT_UNIT_NONE)
        figure->unit = unit->kind;
    figure->value *= scale > 0 ? scale : 1;
    read->unit = scaled ? gt_printed_unit_scaled(arena, unit) : unit->word;
    return true;
}

bool gt_figure_read(gt_arena *arena, const gt_command_metric *metric, const char *text,
                    gt_printed_unit unit, gt_unit_source source, gt_read_figure *read,
                    gt_error *error)
{
    const char *number = ungroup(arena, text, true);
    char *rest = NULL;
    *read = (gt_read_figure){{.name = metric->name, .value = strtod(number, &rest)}, .unit = ""};
    if (rest != number && rest[0] == ',' && is_digit(rest[1]))
        return GT_FAIL(error, GT_ERROR_FAILED,
                       "'%s' has a decimal comma. Set LC_ALL: C under the command's env.",
                       gt_figure_shown(text));
    if (rest != number && smaller_part_follows(rest))
        return GT_FAIL(error, GT_ERROR_FAILED, GT_TIME_IN_PARTS, gt_figure_shown(text));
    const char *word = rest + strspn(rest, ".,; \t\n");
    if (rest == number || is_digit(word[0]))
        return GT_FAIL(error, GT_ERROR_FAILED, "'%s' is not a number", gt_figure_shown(text));
    if (!isfinite(read->figure.value))
        return GT_FAIL(error, GT_ERROR_FAILED, "'%s' is not a finite number",
                       gt_figure_shown(text));
    if (word[0] != '\0' && (source != GT_UNIT_CAPTURED || unit.word[0] == '\0')) {
        unit = gt_printed_unit_at(arena, word, 0);
        source = GT_UNIT_CAPTURED;
    }
    if (!apply_unit(arena, metric, &unit, source, read, error))
        return false;
    read->is_rate = unit.per_ns > 0 || strcasecmp(unit.stem, "fps") == 0;
    read->is_time =
        read->figure.unit == GT_UNIT_TIME || (unit.kind == GT_UNIT_TIME && source != GT_UNIT_APART);
    /* Programs print -1 for what they couldn't measure, and as a latency that would win. */
    if (read->figure.value < 0 && gt_metrics_find(&gt_builtin_metrics, metric->name) != NULL)
        return GT_FAIL(error, GT_ERROR_FAILED, "'%s' is negative", gt_figure_shown(text));
    return isfinite(read->figure.value) ||
           GT_FAIL(error, GT_ERROR_FAILED, "'%s' is too large", gt_figure_shown(text));
}
