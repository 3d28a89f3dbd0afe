#include "program/table.h"

#include <string.h>

enum {
    PLACES_A_KEY = 8
};

struct gt_table_key {
    uint64_t key;
    uint64_t used; /* 0 in a free place */
};

gt_table gt_table_make(gt_arena *arena, size_t capacity, size_t value_bytes)
{
    return (gt_table){GT_NEW(arena, struct gt_table_key, capacity),
                      gt_arena_alloc(arena, capacity, value_bytes), capacity, value_bytes, 0};
}

static size_t first_place(const gt_table *table, uint64_t key)
{
    return gt_key(1, key) * PLACES_A_KEY & (table->capacity - 1);
}

GT_NEVER_NULL static void *value_at(const gt_table *table, size_t index)
{
    return table->values + index * table->value_bytes;
}

void *gt_table_at(const gt_table *table, size_t index)
{
    return table->keys[index].used != 0 ? value_at(table, index) : NULL;
}

void *gt_table_find(gt_table *table, uint64_t key)
{
    const size_t first = first_place(table, key);
    for (size_t i = first; i < first + PLACES_A_KEY; i++) {
        if (table->keys[i].key == key && table->keys[i].used != 0) {
            table->keys[i].used = ++table->uses;
            return value_at(table, i);
        }
    }
    return NULL;
}

void *gt_table_get(gt_table *table, uint64_t key)
{
    void *value = gt_table_find(table, key);
    if (value != NULL)
        return value;
    const size_t first = first_place(table, key);
    size_t oldest = first;
    for (size_t i = first; i < first + PLACES_A_KEY; i++)
        oldest = table->keys[i].used < table->keys[oldest].used ? i : oldest;
    table->keys[oldest] = (struct gt_table_key){key, ++table->uses};
    return memset(value_at(table, oldest), 0, table->value_bytes);
}
