#include "engines/command/json.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LEVELS = 2048
};

static const char *past_blanks(const char *at)
{
    return at + strspn(at, " \t\n");
}

/* With the blanks on both sides of it. */
static bool pass_mark(const char **at, char mark)
{
    *at = past_blanks(*at);
    if (**at != mark)
        return false;
    *at = past_blanks(*at + 1);
    return true;
}

static bool pass_word(const char **at, const char *word)
{
    const bool there = strncmp(*at, word, strlen(word)) == 0;
    *at += there ? strlen(word) : 0;
    return there;
}

static bool pass_digits(const char **at)
{
    const size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

static bool pass_number(const char **at)
{
    *at += **at == '-';
    if (!pass_digits(at))
        return pass_word(at, "NaN") || pass_word(at, "Infinity");
    if (pass_word(at, ".") && !pass_digits(at))
        return false;
    if (!pass_word(at, "e") && !pass_word(at, "E"))
        return true;
    *at += **at == '+' || **at == '-';
    return pass_digits(at);
}

static bool pass_string(const char **at)
{
    if (!pass_word(at, "\""))
        return false;
    while (**at != '\0' && **at != '\n' && **at != '"')
        *at += **at == '\\' && ((*at)[1] == '"' || (*at)[1] == '\\') ? 2 : 1;
    return pass_word(at, "\"");
}

static bool pass_value(const char **at, int levels_left)
{
    if (**at == '"')
        return pass_string(at);
    if (**at != '{' && **at != '[')
        return pass_word(at, "true") || pass_word(at, "false") || pass_word(at, "null") ||
               pass_number(at);
    const bool keyed = **at == '{';
    const char *closer = keyed ? "}" : "]";
    *at = past_blanks(*at + 1);
    if (pass_word(at, closer))
        return true;
    do {
        if (levels_left == 0 || (keyed && !(pass_string(at) && pass_mark(at, ':'))) ||
            !pass_value(at, levels_left - 1))
            return false;
    } while (pass_mark(at, ','));
    return pass_word(at, closer);
}

bool gt_json_pass(const char **at)
{
    return pass_value(at, MOST_LEVELS);
}

const char *gt_json_scalar(gt_arena *arena, const char *value)
{
    const char *end = value;
    if (*value != '"')
        return pass_number(&end) ? gt_arena_slice(arena, value, (size_t)(end - value)) : NULL;
    json_t *string =
        pass_string(&end) ? json_loadb(value, (size_t)(end - value), JSON_DECODE_ANY, NULL) : NULL;
    const char *content = string != NULL ? gt_arena_copy(arena, json_string_value(string)) : NULL;
    json_decref(string);
    return content;
}

/* What is left of `path` if it starts with the key at `key`, or NULL. */
static const char *past_key(const char *key, const char *path)
{
    gt_arena scratch = {0};
    const char *name = gt_json_scalar(&scratch, key);
    const bool fits = name != NULL && pass_word(&path, name) && (*path == '.' || *path == '\0');
    gt_arena_release(&scratch);
    return fits ? path : NULL;
}

/* A key may itself hold dots, so the longest that fits is taken. */
static const char *find_member(const char *object, const char **path)
{
    const char *whole_path = *path;
    const char *found = NULL;
    const char *at = past_blanks(object + 1);
    do {
        const char *key = at;
        if (!pass_string(&at) || !pass_mark(&at, ':'))
            break;
        const char *rest = past_key(key, whole_path);
        if (rest != NULL && rest >= *path) {
            found = at;
            *path = rest;
        }
    } while (gt_json_pass(&at) && pass_mark(&at, ','));
    return found;
}

static long count_items(const char *first)
{
    long count = 0;
    for (bool more = true; more && gt_json_pass(&first); more = pass_mark(&first, ','))
        count++;
    return count;
}

static const char *find_item(const char *list, const char **path)
{
    char *end = NULL;
    long index = strtol(*path, &end, 10);
    if (end == *path || (*end != '.' && *end != '\0'))
        return NULL;
    *path = end;
    const char *at = past_blanks(list + 1);
    index += index < 0 ? count_items(at) : 0;
    while (index > 0 && gt_json_pass(&at) && pass_mark(&at, ','))
        index--;
    return index == 0 && *at != ']' ? at : NULL;
}

const char *gt_json_follow(const char *value, const char *path)
{
    do {
        if (*value != '{' && *value != '[')
            return NULL;
        value = *value == '{' ? find_member(value, &path) : find_item(value, &path);
    } while (value != NULL && *path++ == '.');
    return value;
}
