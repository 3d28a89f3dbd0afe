#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

typedef struct unit_row {
    const char *name;
    gt_unit unit;
    bool shown; /* figures are printed in it; such rows rise in scale */
    double scale;
} unit_row;

static const unit_row units[] = {
    {"ns", GT_UNIT_TIME, true, 1},
    {"us", GT_UNIT_TIME, true, 1e3},
    {"\u00b5s", GT_UNIT_TIME, false, 1e3},
    {"\u03bcs", GT_UNIT_TIME, false, 1e3},
    {"usec", GT_UNIT_TIME, false, 1e3},
    {"ms", GT_UNIT_TIME, true, 1e6},
    {"msec", GT_UNIT_TIME, false, 1e6},
    {"s", GT_UNIT_TIME, true, 1e9},
    {"sec", GT_UNIT_TIME, false, 1e9},
    {"seconds", GT_UNIT_TIME, false, 1e9},
    {"m", GT_UNIT_TIME, false, 60e9},
    {"min", GT_UNIT_TIME, false, 60e9},
    {"secs", GT_UNIT_TIME, false, 1e9},
    {"second", GT_UNIT_TIME, false, 1e9},
    {"milliseconds", GT_UNIT_TIME, false, 1e6},
    {"microseconds", GT_UNIT_TIME, false, 1e3},
    {"nanoseconds", GT_UNIT_TIME, false, 1},
    {"nsec", GT_UNIT_TIME, false, 1},
    {"minutes", GT_UNIT_TIME, false, 60e9},
    {"hours", GT_UNIT_TIME, false, 3600e9},
    {"h", GT_UNIT_TIME, false, 3600e9},
    {"B", GT_UNIT_BYTES, true, 1},
    {"bytes", GT_UNIT_BYTES, false, 1},
    {"KiB", GT_UNIT_BYTES, true, 0x1p10},
    {"MiB", GT_UNIT_BYTES, true, 0x1p20},
    {"GiB", GT_UNIT_BYTES, true, 0x1p30},
    {"TiB", GT_UNIT_BYTES, true, 0x1p40},
    {"kB", GT_UNIT_BYTES, false, 1e3},
    {"MB", GT_UNIT_BYTES, false, 1e6},
    {"GB", GT_UNIT_BYTES, false, 1e9},
    {"TB", GT_UNIT_BYTES, false, 1e12},
};

enum {
    LONGEST_NUMBER = 80
};

/* Drops each '_' that stands between digits. False if the text can't be a number. */
static bool plain_digits(const char *text, size_t length, char plain[LONGEST_NUMBER])
{
    if (length == 0 || length >= LONGEST_NUMBER || strchr("+-.0123456789", text[0]) == NULL)
        return false;
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        const bool separator = text[i] == '_' && i > 0 && isxdigit((unsigned char)text[i - 1]) &&
                               i + 1 < length && isxdigit((unsigned char)text[i + 1]);
        if (!separator)
            plain[used++] = text[i];
    }
    plain[used] = '\0';
    return true;
}

/* strtod's decimal mark is a point: the program and the library both work in the C locale. */
static bool parse_real_part(const char *text, size_t length, double *value)
{
    char plain[LONGEST_NUMBER];
    if (!plain_digits(text, length, plain))
        return false;
    char *end = NULL;
    *value = strtod(plain, &end);
    return end != plain && *end == '\0' && isfinite(*value);
}

bool gt_parse_real(const char *text, double *value)
{
    return parse_real_part(text, strlen(text), value);
}

bool gt_parse_integer(const char *text, int64_t *value)
{
    char plain[LONGEST_NUMBER];
    if (!plain_digits(text, strlen(text), plain))
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoll(plain, &end, strpbrk(plain, "xX") != NULL ? 16 : 10);
    if (end != plain && *end == '\0')
        return errno == 0;
    double real = 0;
    if (strpbrk(plain, "eE") == NULL || !gt_parse_real(plain, &real) || real != floor(real) ||
        fabs(real) < 1 || fabs(real) > 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

bool gt_is_thousands_group(const char *text, size_t offset)
{
    const char *at = text + offset;
    return offset >= 2 && isdigit((unsigned char)at[-2]) && at[-1] == ',' && at[0] == '0' &&
           strspn(at, "0123456789") == 3;
}

bool gt_unit_find(const char *name, gt_unit *unit, double *scale)
{
    for (size_t i = 0; i < GT_COUNT(units); i++) {
        /* "M" could be meant as mega, so minutes are only ever "m". */
        if (strcasecmp(name, units[i].name) == 0 && strcmp(name, "M") != 0) {
            *unit = units[i].unit;
            *scale = units[i].scale;
            return true;
        }
    }
    return false;
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, "+-0123456789._");
    const bool exponent = length > 0 && tolower((unsigned char)text[length]) == 'e';
    if (exponent && strspn(text + length + 1, "+-0123456789") > 0)
        length += 1 + strspn(text + length + 1, "+-0123456789");
    return length;
}

bool gt_parse_quantity(const char *text, gt_unit unit, double *value, gt_error *error)
{
    static const char *const wanted[] = {"a number", "a time, like 2.5ms (ns, us, ms, s, m or h)",
                                         "a size, like 4MiB (B, KiB, MiB, GiB, kB, MB or GB)"};
    const size_t length = number_length(text);
    const char *suffix = text + length + strspn(text + length, " ");
    if (length > 0 && text[length] == ',')
        return GT_FAIL(error, GT_ERROR_INPUT, "'%s' has a comma: " GT_COMMA_ADVICE, text);
    const bool number = parse_real_part(text, length, value);
    if (number && suffix[0] == '\0' && unit == GT_UNIT_TIME && *value != 0)
        return GT_FAIL(error, GT_ERROR_INPUT, "the time '%s' has no unit: write %ss, %sms or %sus",
                       text, text, text, text);
    gt_unit found = unit;
    double scale = 1;
    if (!number || (suffix[0] != '\0' && !gt_unit_find(suffix, &found, &scale)) || found != unit)
        return GT_FAIL(error, GT_ERROR_INPUT, "'%s' is not %s", text, wanted[unit]);
    *value *= scale;
    if (unit != GT_UNIT_NONE && (*value < 0 || *value > 1e18))
        return GT_FAIL(error, GT_ERROR_INPUT, "'%s' is %s", text,
                       *value < 0 ? "negative" : "too large");
    return true;
}

double gt_round_digits(double value, int digits)
{
    char text[40];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

double gt_round_up_digits(double value, int digits)
{
    const double nearest = gt_round_digits(value, digits);
    if (!(nearest < gt_round_digits(value, 12))) /* past that lies the arithmetic's own error */
        return nearest;
    return gt_round_digits(nearest + pow(10, floor(log10(fabs(value))) + 1 - digits), digits);
}

const char *gt_format_number(gt_arena *arena, double value)
{
    const double rounded = gt_round_digits(value, 3);
    if (!(fabs(rounded) >= 1000 && fabs(rounded) < 1e15))
        return gt_arena_format(arena, "%.3g", rounded);
    const char *digits = gt_arena_format(arena, "%.0f", fabs(rounded));
    gt_text text = {.arena = arena};
    gt_text_add(&text, rounded < 0 ? "-" : "");
    for (size_t left = strlen(digits); left > 0; left--)
        gt_text_format(&text, "%c%s", *digits++, left > 1 && left % 3 == 1 ? "," : "");
    return gt_text_string(&text);
}

const char *gt_format_quantity(gt_arena *arena, double value, gt_unit unit)
{
    const unit_row *best = NULL;
    for (size_t i = 0; i < GT_COUNT(units); i++) {
        const unit_row *row = &units[i];
        if (row->unit == unit && row->shown &&
            (best == NULL || gt_round_digits(fabs(value) / row->scale, 3) >= 1))
            best = row;
    }
    if (best == NULL)
        return gt_format_number(arena, value);
    return gt_arena_format(arena, "%s %s", gt_format_number(arena, value / best->scale),
                           best->name);
}

const char *gt_format_bandwidth(gt_arena *arena, double bytes_per_second)
{
    const bool giga = gt_round_digits(bytes_per_second, 3) >= 1e9;
    return gt_arena_format(arena, "%s %s/s",
                           gt_format_number(arena, bytes_per_second / (giga ? 1e9 : 1e6)),
                           giga ? "GB" : "MB");
}
