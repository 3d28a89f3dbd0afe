#include "workload/draft/write.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "workload/draft/token.h"

static bool is_plain(const char *text)
{
    for (const char *at = text; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at) && strchr("_./", *at) == NULL &&
            (at == text || strchr("-=", *at) == NULL))
            return false;
    }
    return text[0] != '\0' &&
           !gt_word_among(text, "null Null NULL true True TRUE false False FALSE");
}

static bool has_control(const char *text)
{
    while (*text != '\0' && !iscntrl((unsigned char)*text))
        text++;
    return *text != '\0';
}

const char *gt_draft_quote(gt_arena *arena, const char *text)
{
    if (is_plain(text))
        return text;
    const bool escapes = has_control(text) || strchr(text, '\'') != NULL;
    if (!escapes)
        return gt_arena_format(arena, "'%s'", text);
    gt_text quoted = {.arena = arena};
    for (; *text != '\0'; text++) {
        if (iscntrl((unsigned char)*text))
            gt_text_format(&quoted, "\\x%02x", (unsigned)*text);
        else
            gt_text_format(&quoted, "%s%c", strchr("\"\\", *text) != NULL ? "\\" : "", *text);
    }
    return gt_arena_format(arena, "\"%s\"", gt_text_string(&quoted));
}

bool gt_draft_check_text(gt_arena *arena, const char *text, gt_error *error)
{
    const char *quoted = gt_draft_quote(arena, text);
    return strcmp(gt_text_clean(arena, quoted, strlen(quoted)), quoted) == 0 ||
           GT_FAIL(error, GT_ERROR_INPUT, "%s is not UTF-8, so a workload can't hold it", quoted);
}

/* Absolute, and ending in a slash. */
static const char *resolve_folder(gt_arena *arena, const char *folder, gt_error *error)
{
    char absolute[PATH_MAX];
    if (realpath(folder, absolute) != NULL)
        return gt_arena_format(arena, "%s/", strcmp(absolute, "/") == 0 ? "" : absolute);
    gt_error_set(error, GT_ERROR_INPUT, "can't use the folder %s: %s", folder, strerror(errno));
    return NULL;
}

const char *gt_draft_path_from(gt_arena *arena, const char *folder, const char *path,
                               gt_error *error)
{
    const char *from = resolve_folder(arena, folder, error);
    const char *to = from ? resolve_folder(arena, gt_path_folder(arena, path), error) : NULL;
    if (to == NULL)
        return NULL;
    size_t shared = 0;
    for (size_t at = 0; from[at] != '\0' && from[at] == to[at]; at++)
        shared = from[at] == '/' ? at + 1 : shared;
    if (shared == 1 && path[0] == '/')
        return path;
    gt_text way = {.arena = arena};
    for (const char *at = from + shared; *at != '\0'; at++)
        gt_text_add(&way, *at == '/' ? "../" : "");
    gt_text_format(&way, "%s%s", to + shared, gt_path_name(path));
    return gt_text_string(&way);
}
