#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/guard.h"

void gt_text_add_bytes(gt_text *text, const char *bytes, size_t length)
{
    if (text->bytes == NULL || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        char *grown = gt_arena_alloc(text->arena, text->capacity, 1);
        if (text->bytes != NULL)
            memcpy(grown, text->bytes, text->length);
        text->bytes = grown;
    }
    if (length > 0)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void gt_text_add(gt_text *text, const char *part)
{
    gt_text_add_bytes(text, part, strlen(part));
}

void gt_text_format(gt_text *text, const char *format, ...)
{
    char *part = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&part, format, arguments);
    va_end(arguments);
    if (length < 0)
        gt_out_of_memory();
    gt_guard_hold(part, free);
    gt_text_add_bytes(text, part, (size_t)length);
    gt_guard_drop(part);
    free(part);
}

void gt_text_add_listed(gt_text *text, const char *item, size_t index, size_t count,
                        const char *last)
{
    if (index > 0 && index + 1 == count)
        gt_text_format(text, " %s ", last);
    else if (index > 0)
        gt_text_add(text, ", ");
    gt_text_add(text, item);
}

const char *gt_text_string(const gt_text *text)
{
    return text->bytes != NULL ? text->bytes : "";
}

bool gt_text_equal(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

/* The length of the printable UTF-8 character at `at`, or 0. */
static size_t printable_length(const uint8_t *at, size_t left)
{
    if (at[0] < 0x80)
        return (at[0] >= ' ' && at[0] != 0x7f) || at[0] == '\n' || at[0] == '\t';
    const size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc2 || at[0] > 0xf4 || length > left)
        return 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= least[length] && code <= 0x10ffff && !surrogate && !reorders ? length : 0;
}

/* The length of the carriage return or "ESC [ ... letter" sequence at `at`, or 0. */
static size_t droppable_length(const uint8_t *at, size_t left)
{
    if (at[0] == '\r')
        return 1;
    if (left < 3 || at[0] != 0x1b || at[1] != '[')
        return 0;
    size_t end = 2;
    while (end < left && at[end] >= 0x20 && at[end] < 0x40)
        end++;
    return end < left && at[end] >= 0x40 && at[end] < 0x7f ? end + 1 : 0;
}

char *gt_text_clean(gt_arena *arena, const char *bytes, size_t length)
{
    char *clean = gt_arena_alloc(arena, length + 1, 1);
    size_t used = 0;
    for (size_t i = 0; i < length;) {
        const uint8_t *at = (const uint8_t *)bytes + i;
        const size_t kept = printable_length(at, length - i);
        const size_t dropped = kept == 0 ? droppable_length(at, length - i) : 0;
        memcpy(clean + used, at, kept);
        used += kept;
        i += kept + dropped;
        if (kept + dropped == 0) {
            clean[used++] = '?';
            i++;
        }
    }
    return clean;
}

enum {
    LONGEST_WORD = 63
};

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_WORD);
    const size_t columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least_of(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = least_of(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = least_of(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *gt_text_nearest(const char *word, const char *const *choices, size_t count)
{
    const size_t length = strlen(word);
    const size_t furthest = length / 3 + 1;
    const char *nearest = NULL;
    size_t least = furthest + 1;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, choices[i]);
        if (length >= 3 && strcasestr(choices[i], word) != NULL)
            distance = least_of(distance, furthest);
        if (distance < least && (distance < length || distance == 0)) {
            least = distance;
            nearest = choices[i];
        }
    }
    return nearest;
}
