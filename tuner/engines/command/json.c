#include "engines/command/json.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "model/value.h"

const char *gt_json_make_standard(gt_arena *arena, const char *text)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    char *copy = gt_arena_copy(arena, text);
    bool in_string = false;
    for (char *at = copy; *at != '\0'; at++) {
        in_string = *at != '\n' && in_string != (*at == '"');
        at += in_string && at[0] == '\\' && at[1] != '\0';
        for (size_t i = 0; !in_string && i < GT_COUNT(words); i++) {
            if (strncmp(at, words[i], strlen(words[i])) == 0)
                memcpy(memset(at, ' ', strlen(words[i])), (char[]){'[', ']'}, 2);
        }
    }
    return copy;
}

/* Index -1 is the last. */
static const json_t *item_of(const json_t *list, const char *index)
{
    char *end = NULL;
    const long number = strtol(index, &end, 10);
    const long count = (long)json_array_size(list);
    return end > index && *end == '\0' && number >= -count
               ? json_array_get(list, (size_t)(number < 0 ? number + count : number))
               : NULL;
}

/* A key may itself hold dots, so the longest that fits is taken. */
static const json_t *follow(gt_arena *arena, const json_t *value, const char *path)
{
    for (const char *end = strchr(path, '\0'); end != NULL;
         end = memrchr(path, '.', (size_t)(end - path))) {
        const char *key = gt_arena_slice(arena, path, (size_t)(end - path));
        const json_t *next =
            json_is_array(value) ? item_of(value, key) : json_object_get(value, key);
        if (next != NULL)
            return *end == '\0' ? next : follow(arena, next, end + 1);
    }
    return NULL;
}

static bool names_first_key(gt_arena *arena, const char *text, const char *end, const char *path)
{
    const char *line = gt_arena_slice(arena, text, (size_t)(strchrnul(end, '\n') - text));
    const int length = (int)strcspn(path, ".");
    return strstr(line, gt_arena_format(arena, "\"%.*s\"", length, path)) != NULL ||
           strstr(line, gt_arena_format(arena, "\"%.*s.", length, path)) != NULL;
}

gt_json_document gt_json_read(gt_arena *arena, const char *text, const char *path)
{
    json_error_t error;
    json_t *root =
        json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    gt_json_document document = {.end = text + error.position};
    if (root == NULL) {
        document.fault = gt_arena_copy(arena, error.text);
        document.has_path = names_first_key(arena, text, document.end - 1, path);
        return document;
    }
    const json_t *found = follow(arena, root, path);
    document.has_path = found != NULL;
    if (json_is_string(found))
        document.value = gt_arena_copy(arena, json_string_value(found));
    else if (json_is_number(found))
        document.value = gt_value_text(arena, gt_real(json_number_value(found)));
    json_decref(root);
    return document;
}
