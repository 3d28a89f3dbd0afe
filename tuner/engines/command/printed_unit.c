#include "engines/command/printed_unit.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"

/* The longer of two that start alike comes first. A scale of 0 is for those that are more often a
 * word's first letter. */
static const struct {
    const char *letters;
    double scale;
} prefixes[] = {{"Ki", 0x1p10},    {"ki", 0x1p10},   {"Mi", 0x1p20},   {"Gi", 0x1p30},
                {"Ti", 0x1p40},    {"Pi", 0x1p50},   {"k", 1e3},       {"K", 1e3},
                {"M", 1e6},        {"G", 1e9},       {"T", 1e12},      {"P", 1e15},
                {"thousand", 1e3}, {"million", 1e6}, {"Million", 1e6}, {"billion", 1e9},
                {"m", 0},          {"u", 0},         {"\u00b5", 0},    {"\u03bc", 0},
                {"n", 0}};

/* A prefix is only known for one before these, since "Tokens" has none. Each may end in an s. */
static const char *const counted[] = {
    "",     "flop", "op",    "it",  "iter", "item",  "sample", "tok",  "token", "fps",   "frame",
    "pix",  "px",   "pixel", "hz",  "bit",  "b",     "bps",    "byte", "h",     "hash",  "ray",
    "elem", "req",  "msg",   "row", "img",  "image", "lup",    "cell", "key",   "event", "element"};

static bool is_counted(const char *word)
{
    for (size_t i = 0; i < GT_COUNT(counted); i++) {
        const size_t length = strlen(counted[i]);
        if (strncasecmp(word, counted[i], length) == 0 &&
            (word[length] == '\0' || (length > 1 && strcasecmp(word + length, "s") == 0)))
            return true;
    }
    return false;
}

/* Before "/s", "H" is no hour, and "Mb" are bits. */
static bool read_time_or_size(const char *amount, gt_printed_unit *unit)
{
    gt_unit kind = GT_UNIT_NONE;
    double scale = 0;
    if (!gt_unit_find(amount, &kind, &scale) ||
        (unit->per_ns > 0 && (kind == GT_UNIT_TIME || amount[strlen(amount) - 1] == 'b')))
        return false;
    unit->kind = kind;
    unit->scale = scale;
    unit->stem = kind == GT_UNIT_TIME ? "s" : "B";
    return true;
}

static void read_prefix(const char *amount, size_t known_length, gt_printed_unit *unit)
{
    for (size_t i = 0; i < GT_COUNT(prefixes) && unit->scale == 0; i++) {
        const size_t length = strlen(prefixes[i].letters);
        if (prefixes[i].scale > 0 && strncmp(amount, prefixes[i].letters, length) == 0 &&
            (length == known_length || is_counted(amount + length))) {
            unit->scale = prefixes[i].scale;
            unit->stem = strcasecmp(amount + length, "bytes") == 0 ? "B" : amount + length;
        }
    }
}

gt_printed_unit gt_printed_unit_at(gt_arena *arena, const char *at, size_t prefix_length)
{
    const size_t longest = 40;
    at += strspn(at, " \t([");
    const size_t length = strcspn(at, " \t\n.,;:)]|\"'");
    const char *word = gt_arena_slice(arena, at, length < longest ? length : longest);
    const char *amount = gt_arena_slice(arena, word, strcspn(word, "/"));
    const char *slash = strchr(word, '/');
    gt_printed_unit unit = {word, .stem = amount, .per = slash != NULL ? slash + 1 : ""};
    gt_unit per_kind = GT_UNIT_NONE;
    double per_scale = 0;
    if (gt_unit_find(unit.per, &per_kind, &per_scale) && per_kind == GT_UNIT_TIME)
        unit.per_ns = per_scale;
    if (!read_time_or_size(amount, &unit))
        read_prefix(amount, prefix_length, &unit);
    return unit;
}

gt_printed_unit gt_printed_unit_beside(gt_arena *arena, const char *at, const char *plain)
{
    const gt_printed_unit unit = gt_printed_unit_at(arena, at, 0);
    const char *stem = plain[0] != '\0' ? strstr(unit.word, plain) : NULL;
    return stem != NULL ? gt_printed_unit_at(arena, at, (size_t)(stem - unit.word)) : unit;
}

static const char *singular(gt_arena *arena, const char *word)
{
    const size_t length = strlen(word);
    return length > strlen("fps") && word[length - 1] == 's'
               ? gt_arena_slice(arena, word, length - 1)
               : word;
}

const char *gt_printed_unit_scaled(gt_arena *arena, const gt_printed_unit *unit)
{
    return gt_arena_format(arena, "%s%s%s", singular(arena, unit->stem),
                           unit->per[0] != '\0' ? "/" : "",
                           unit->per_ns == GT_SECOND ? "s" : singular(arena, unit->per));
}

const char *gt_printed_unit_inverted(gt_arena *arena, const gt_printed_unit *unit)
{
    return unit->per_ns > 0 ? gt_arena_format(arena, "s/%s", singular(arena, unit->stem))
                            : gt_arena_format(arena, "%s/s", singular(arena, unit->per));
}

bool gt_printed_unit_inverts(const gt_printed_unit *unit)
{
    return unit->per_ns > 0 ? unit->kind == GT_UNIT_NONE
                            : unit->kind == GT_UNIT_TIME && unit->per[0] != '\0';
}

static double scale_of(const gt_printed_unit *unit)
{
    return unit->scale > 0 ? unit->scale : 1;
}

double gt_printed_unit_invert(const gt_printed_unit *unit, double value)
{
    return value == 0 ? 0
                      : (unit->per_ns > 0 ? unit->per_ns : GT_SECOND) / (value * scale_of(unit));
}

bool gt_printed_unit_convert(gt_arena *arena, const gt_printed_unit *from,
                             const gt_printed_unit *to, double *value)
{
    const char *wanted = gt_printed_unit_scaled(arena, to);
    if (strcmp(gt_printed_unit_scaled(arena, from), wanted) == 0)
        *value *= scale_of(from) / scale_of(to);
    else if (gt_printed_unit_inverts(from) &&
             strcmp(gt_printed_unit_inverted(arena, from), wanted) == 0)
        *value = gt_printed_unit_invert(from, *value) / scale_of(to);
    else
        return false;
    return true;
}

/* Whether `a`, less some prefix, is `b`; or is `b` less some prefix, if `both`. */
static bool same_but_for_prefix(const char *a, const char *b, bool both)
{
    for (size_t i = 0; i < GT_COUNT(prefixes); i++) {
        const size_t length = strlen(prefixes[i].letters);
        if (strncmp(a, prefixes[i].letters, length) == 0 &&
            (strcmp(a + length, b) == 0 || (both && same_but_for_prefix(b, a + length, false))))
            return true;
    }
    return false;
}

static bool is_unit(const gt_printed_unit *unit)
{
    return unit->kind != GT_UNIT_NONE || unit->per_ns > 0 || unit->scale > 0;
}

bool gt_is_printed_unit(gt_arena *arena, const char *word)
{
    const gt_printed_unit unit = gt_printed_unit_at(arena, word, 0);
    return is_unit(&unit) || (word[0] != '\0' && is_counted(word));
}

bool gt_printed_units_clash(const char *a, const char *b, bool known)
{
    gt_arena arena = {0};
    const gt_printed_unit first = gt_printed_unit_at(&arena, a, 0);
    const gt_printed_unit second = gt_printed_unit_at(&arena, b, 0);
    const bool same =
        first.scale == second.scale && strcmp(gt_printed_unit_scaled(&arena, &first),
                                              gt_printed_unit_scaled(&arena, &second)) == 0;
    const bool bare_prefix =
        (first.scale > 0 && first.stem[0] == '\0') || (second.scale > 0 && second.stem[0] == '\0');
    const bool units = bare_prefix || (is_unit(&first) && is_unit(&second)) ||
                       (known && a[0] != '\0' && b[0] != '\0') || same_but_for_prefix(a, b, true) ||
                       same_but_for_prefix(b, a, false);
    gt_arena_release(&arena);
    return !same && units;
}
