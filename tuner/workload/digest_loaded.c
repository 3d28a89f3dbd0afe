/* Finds the names of kernels and libraries in a compiled program. */
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "workload/digest.h"

static const char loaded_endings[] = ".@(cl|ptx|cubin|fatbin|spv|so*(.+([0-9])))";
static const char first_letters[] = "cpfs"; /* of those; they spare most points the match */

/* The file's name that has a point at `at`, if it ends a C string as kernels and libraries do. */
static const char *loaded_name(gt_bytes content, const char *at)
{
    const size_t room = (size_t)(content.data + content.length - at);
    if (room < sizeof ".cl" || strchr(first_letters, at[1]) == NULL ||
        strnlen(at, MIN(room, NAME_MAX)) == MIN(room, NAME_MAX) ||
        fnmatch(loaded_endings, at, FNM_EXTMATCH) != 0)
        return NULL;
    while (at > content.data && at[-1] != '\0' &&
           (isalnum((unsigned char)at[-1]) || strchr("_+-./", at[-1]) != NULL))
        at--;
    return at[0] != '/' ? at : NULL;
}

gt_values gt_loaded_names(gt_arena *arena, const char *path)
{
    gt_values names = {0};
    gt_bytes content;
    if (!gt_file_map(path, &content, &(gt_error){0}))
        return names;
    const char *end = content.data + content.length;
    for (const char *at = content.data; (at = memchr(at, '.', (size_t)(end - at))) != NULL; at++) {
        const char *name = loaded_name(content, at);
        if (name != NULL)
            *GT_PUSH(arena, names.items, names.count) = gt_string(gt_arena_copy(arena, name));
    }
    gt_file_unmap(&content);
    return names;
}
