#include "engines/command/figure_pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool is_unit_letter(char letter)
{
    return isalpha((unsigned char)letter) || letter == '/' || (unsigned char)letter > 0x7f;
}

static bool is_one_of(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter) != NULL;
}

/* The end of the letter, escape, class or group at `at`. */
static const char *item_end(const char *at)
{
    if (*at == '\\')
        return at + (at[1] != '\0' ? 2 : 1);
    if (*at != '(' && *at != '[') {
        for (at++; ((unsigned char)*at & 0xc0) == 0x80;)
            at++;
        return at;
    }
    const bool group = *at++ == '(';
    while (*at != '\0' && *at != (group ? ')' : ']'))
        at = group || *at == '\\' ? item_end(at) : at + 1;
    return at + (*at != '\0');
}

static bool opens_capture(const char *at)
{
    return at[0] == '(' && (at[1] != '?' || strncmp(at, "(?P<", 4) == 0 || at[2] == '\'' ||
                            (at[2] == '<' && !is_one_of(at[3], "=!")));
}

static const char *first_group(const char *at)
{
    while (*at != '\0' && !opens_capture(at))
        at = *at == '(' ? at + 1 : item_end(at);
    return at;
}

static const char *after_blanks(const char *at)
{
    while (*at == ' ' || strncmp(at, "\\s", 2) == 0) {
        at = item_end(at);
        at += strspn(at, "*+?");
    }
    return at;
}

/* Adds the plainest word that the items from `at` on take. Returns where they stop being one. */
static const char *take_word(const char *at, gt_text *word, bool *varies)
{
    while (is_unit_letter(at[*at == '\\' && at[1] == '/']) || is_one_of(*at, "([")) {
        const char *end = item_end(at);
        gt_text part = {.arena = word->arena};
        if (*at == '(') {
            const char *inner = at + (strncmp(at, "(?:", 3) == 0 ? 3 : 1);
            if (!is_one_of(*take_word(inner, &part, varies), "|)"))
                break;
        } else {
            const char *letter = at + is_one_of(*at, "\\[");
            if (!is_unit_letter(*letter) || memchr(at, '-', (size_t)(end - at)) != NULL)
                break;
            gt_text_add_bytes(&part, letter, (size_t)(item_end(letter) - letter));
        }
        if (is_one_of(*end, "*+{"))
            break;
        *varies = *varies || *end == '?' || is_one_of(*at, "([");
        gt_text_add(word, *end == '?' ? "" : gt_text_string(&part));
        at = end + (*end == '?');
    }
    return at;
}

static bool has_letter(const char *at, const char *end)
{
    while (at < end && !isalpha((unsigned char)*at))
        at = item_end(at);
    return at < end;
}

gt_figure_pattern gt_figure_pattern_of(gt_arena *arena, const char *pattern)
{
    gt_figure_pattern found = {.unit = ""};
    const char *group = first_group(pattern);
    if (*group == '\0')
        return found;
    const char *blanks = item_end(group);
    const char *unit = after_blanks(blanks);
    gt_text word = {.arena = arena};
    const char *rest = take_word(unit, &word, &found.varies);
    found.unit = gt_text_string(&word);
    found.labelled = group > pattern + (pattern[0] == '^') || has_letter(rest, strchr(rest, '\0'));
    found.widened = gt_arena_format(
        arena, "%.*s(?<!\\d)(\\d++(?:\\.\\d++)?+(?:[eE][+-]?\\d++)?+)( ?[kKMGT]\\b)?%.*s(%s)%s",
        (int)(group - pattern), pattern, (int)(unit - blanks), blanks,
        word.length > 0 ? "[\\pL/]+" : "", rest);
    return found;
}

bool gt_pattern_spells_out(const char *pattern, const char *word)
{
    for (const char *at = pattern; *at != '\0'; at = item_end(at)) {
        if (strncmp(at, word, strlen(word)) == 0 && !is_one_of(at[strlen(word)], "?*"))
            return true;
    }
    return false;
}
