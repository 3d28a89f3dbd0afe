#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/guard.h"

/* One allocation a block, so that the sanitizers see every overrun. */
struct gt_arena_block {
    struct gt_arena_block *next;
    max_align_t data[];
};

void gt_arena_release(gt_arena *arena)
{
    while (arena->blocks != NULL) {
        struct gt_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

void *gt_arena_alloc(gt_arena *arena, size_t count, size_t size)
{
    if (size != 0 && count > (SIZE_MAX / 2) / size)
        gt_out_of_memory();
    struct gt_arena_block *block = calloc(1, sizeof *block + count * size);
    if (block == NULL)
        gt_out_of_memory();
    arena = gt_guard_owner(arena);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *gt_arena_grow(gt_arena *arena, void *items, size_t count, size_t size)
{
    const size_t first_capacity = 4;
    if (count == 0)
        return gt_arena_alloc(arena, first_capacity, size);
    const bool full = count >= first_capacity && (count & (count - 1)) == 0;
    if (full)
        return memcpy(gt_arena_alloc(arena, 2 * count, size), items, count * size);
    memset((char *)items + count * size, 0, size);
    return items;
}

char *gt_arena_slice(gt_arena *arena, const char *text, size_t length)
{
    char *copy = gt_arena_alloc(arena, length + 1, 1);
    if (length > 0)
        memcpy(copy, text, length);
    return copy;
}

char *gt_arena_copy(gt_arena *arena, const char *text)
{
    return gt_arena_slice(arena, text, strlen(text));
}

char *gt_arena_format(gt_arena *arena, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        gt_out_of_memory();
    gt_guard_hold(text, free);
    char *copy = gt_arena_slice(arena, text, (size_t)length);
    gt_guard_drop(text);
    free(text);
    return copy;
}

void *gt_object_new(size_t size)
{
    gt_arena arena = {0};
    gt_arena *object = gt_arena_alloc(&arena, 1, size);
    *object = arena;
    return object;
}

void gt_object_free(void *object)
{
    gt_arena arena = *(gt_arena *)object;
    gt_arena_release(&arena);
}

void *gt_bulk_new(size_t bytes, gt_error *error)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *memory = bytes < SIZE_MAX / 2 ? aligned_alloc(page, (bytes / page + 1) * page) : NULL;
    if (memory == NULL)
        gt_error_set(error, GT_ERROR_UNSUPPORTED, "the host has no room for %zu bytes", bytes);
    return memory;
}
