/* Memory for bookkeeping: many small blocks that are freed together.
 *
 * These calls never return NULL: a process that can't get a few bytes aborts, unless it is under a
 * guard (guard.h). Memory whose size a user chooses (buffers, data files) comes from gt_bulk_new,
 * which reports failure instead. */
#ifndef GT_BASE_ARENA_H
#define GT_BASE_ARENA_H

#include <stddef.h>

#include "base/error.h"

#define GT_NEVER_NULL __attribute__((returns_nonnull))
#define GT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Start with `gt_arena arena = {0};`. */
typedef struct gt_arena {
    struct gt_arena_block *blocks;
} gt_arena;

void gt_arena_release(gt_arena *arena);

/* Zeroed, and aligned for any type. */
void *gt_arena_alloc(gt_arena *arena, size_t count, size_t size) GT_NEVER_NULL;
#define GT_NEW(arena, type, count) ((type *)gt_arena_alloc((arena), (count), sizeof(type)))

/* For an array that began as NULL and grows by this call alone: returns it with room for
 * `items[count]`, which is zeroed. */
void *gt_arena_grow(gt_arena *arena, void *items, size_t count, size_t size) GT_NEVER_NULL;

/* Appends a zeroed element to such an array and yields its address. */
#define GT_PUSH(arena, items, count)                                                               \
    ((items) = gt_arena_grow((arena), (items), (count), sizeof(__typeof__(*(items)))),             \
     &(items)[(count)++])

char *gt_arena_copy(gt_arena *arena, const char *text) GT_NEVER_NULL;
char *gt_arena_slice(gt_arena *arena, const char *text, size_t length) GT_NEVER_NULL;
char *gt_arena_format(gt_arena *arena, const char *format, ...) GT_PRINTF(2, 3) GT_NEVER_NULL;

/* A zeroed struct whose first member is the arena that it lives in, and its end. */
void *gt_object_new(size_t size) GT_NEVER_NULL;
void gt_object_free(void *object);

/* Page-aligned and not zeroed, in whole pages; release it with free(). */
void *gt_bulk_new(size_t bytes, gt_error *error);

#endif
