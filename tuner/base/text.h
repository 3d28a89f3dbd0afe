/* A growing string, and what is needed to show other people's text safely. */
#ifndef GT_BASE_TEXT_H
#define GT_BASE_TEXT_H

#include <stddef.h>

#include "base/arena.h"

/* Start with `gt_text text = {.arena = arena};`. */
typedef struct gt_text {
    gt_arena *arena;
    char *bytes;
    size_t length;
    size_t capacity;
} gt_text;

void gt_text_add(gt_text *text, const char *part);
void gt_text_add_bytes(gt_text *text, const char *bytes, size_t length);
void gt_text_format(gt_text *text, const char *format, ...) GT_PRINTF(2, 3);

/* Adds item `index` of `count` to a list that reads "a, b and c", where `last` is "and". */
void gt_text_add_listed(gt_text *text, const char *item, size_t index, size_t count,
                        const char *last);

/* Valid until the next addition. */
const char *gt_text_string(const gt_text *text) GT_NEVER_NULL;

/* Valid UTF-8 that can't steer a terminal: colour codes and carriage returns are dropped, and any
 * other control character (but newline and tab), change of writing direction or stray byte
 * becomes '?'. */
char *gt_text_clean(gt_arena *arena, const char *bytes, size_t length) GT_NEVER_NULL;

/* Accepts NULL, which equals only itself. */
bool gt_text_equal(const char *a, const char *b);

/* The choice that `word` is most likely a misspelling of, or NULL if none is near. */
const char *gt_text_nearest(const char *word, const char *const *choices, size_t count);

#endif
