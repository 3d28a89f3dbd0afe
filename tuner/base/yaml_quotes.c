/* Reads one line as its writer meant it, and puts in the quotes that YAML needs. */
#include <string.h>

#include "base/text.h"
#include "base/yaml_text.h"

#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* Past the string that starts at `at`; `at` itself if none does. */
static const char *skip_string(const char *at)
{
    if (*at != '"' && *at != '\'')
        return at;
    for (const char *end = at + 1; *end != '\0'; end++) {
        const bool escape = *at == '"' ? end[0] == '\\' : end[0] == '\'' && end[1] == '\'';
        if (escape && end[1] != '\0')
            end++;
        else if (*end == *at)
            return end + 1;
    }
    return at;
}

/* Of "key:", or 0. */
static size_t key_length(const char *at)
{
    const size_t quoted = (size_t)(skip_string(at) - at);
    const size_t name = quoted > 0 ? quoted : strspn(at, KEY_LETTERS);
    const bool colon = name > 0 && at[name] == ':';
    return colon && (quoted > 0 || at[name + 1] == ' ' || at[name + 1] == '\0') ? name + 1 : 0;
}

/* Where the value was meant to end; NULL if its parentheses don't match. */
static const char *value_end(const char *start, bool flow)
{
    int open = 0;
    const char *at = skip_string(start);
    for (; *at != '\0' && strncmp(at, " #", 2) != 0; at++) {
        if (flow && open == 0 && strchr(",]}", *at) != NULL)
            break;
        open += (*at == '(') - (*at == ')');
    }
    while (at > start && at[-1] == ' ')
        at--;
    return open == 0 ? at : NULL;
}

static bool needs_quotes(const char *value, bool flow)
{
    const char *after_string = skip_string(value);
    if (after_string != value)
        return *after_string != '\0';
    return (value[0] == '!' && strncmp(value, "!!", 2) != 0) || strstr(value, ": ") != NULL ||
           (flow && strpbrk(value, ",?") != NULL);
}

static void add_quoted(gt_text *fixed, const char *value)
{
    const char *quote = strpbrk(value, "\"\\") == NULL ? "\"" : "'";
    gt_text_add(fixed, quote);
    for (; *value != '\0'; value++)
        gt_text_format(fixed, "%s%c", *value == *quote ? quote : "", *value);
    gt_text_add(fixed, quote);
}

/* Whether the line goes on with a list or map in brackets that an earlier line opened. */
static bool continues_flow(const char *line)
{
    int open = 0;
    char last = '\0';
    for (; *line != '\0' && *line != '#' && open >= 0; line++) {
        open += (strchr("[{", *line) != NULL) - (strchr("]}", *line) != NULL);
        if (*line != ' ')
            last = *line;
    }
    return open < 0 || (open == 0 && last == ',');
}

static const char *requote(gt_arena *arena, const char *line)
{
    gt_text fixed = {.arena = arena};
    int depth = continues_flow(line);
    bool after_key = false;
    for (const char *at = line; *at != '\0';) {
        size_t length = 1;
        if (strchr("[{]},", *at) != NULL) {
            depth += (strchr("[{", *at) != NULL) - (strchr("]}", *at) != NULL);
            after_key = false;
        } else if (*at == '#') {
            length = strlen(at);
        } else if (*at == '&') {
            length = strcspn(at, " ");
        } else if (!after_key && key_length(at) > 0) {
            length = key_length(at);
            after_key = true;
        } else if (*at != ' ' && *at != '\t' && (after_key || strncmp(at, "- ", 2) != 0)) {
            const char *end = value_end(at, depth > 0);
            length = end != NULL ? (size_t)(end - at) : strlen(at);
            const char *value = gt_arena_slice(arena, at, length);
            if (end != NULL && needs_quotes(value, depth > 0)) {
                add_quoted(&fixed, value);
                at = end;
                continue;
            }
        }
        gt_text_add_bytes(&fixed, at, length);
        at += length;
    }
    return gt_text_string(&fixed);
}

bool gt_error_suggest_quotes(gt_error *error, gt_position position)
{
    const size_t longest_line = 1000;
    if (position.source == NULL)
        return false;
    const gt_bytes bytes = gt_position_line(position);
    if (bytes.length > longest_line)
        return false;
    gt_arena scratch = {0};
    const char *line = gt_text_clean(&scratch, bytes.data, bytes.length);
    const char *fixed = requote(&scratch, line);
    const bool changed = strcmp(line, fixed) != 0;
    if (changed)
        gt_error_append(error, "\nYAML needs quotes here. Write the line as:\n  %s", fixed);
    gt_arena_release(&scratch);
    return changed;
}
