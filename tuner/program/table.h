/* A table of fixed size. When a key finds no room, one that has long gone unused makes way. */
#ifndef GT_PROGRAM_TABLE_H
#define GT_PROGRAM_TABLE_H

#include <stdint.h>

#include "base/arena.h"

typedef struct gt_table {
    struct gt_table_key *keys;
    char *values;
    size_t capacity;
    size_t value_bytes;
    uint64_t uses;
} gt_table;

/* `capacity` is a power of two. */
gt_table gt_table_make(gt_arena *arena, size_t capacity, size_t value_bytes);

/* NULL if it has none. An address holds until the next key is added. */
void *gt_table_find(gt_table *table, uint64_t key);

/* A new value is zeroed. */
void *gt_table_get(gt_table *table, uint64_t key) GT_NEVER_NULL;

/* For going through all: NULL where there is none. */
void *gt_table_at(const gt_table *table, size_t index);

static inline uint64_t gt_key(uint64_t a, uint64_t b)
{
    const uint64_t mixed = (a * UINT64_C(0xff51afd7ed558ccd) ^ b) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ mixed >> 32;
}

#endif
