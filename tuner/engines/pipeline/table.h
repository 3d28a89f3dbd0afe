/* Items of data, and which of them stands where in each variant of a request.
 *
 * Successive requests in a slot are different variants, so a stale result can be told from a
 * fresh one. Inputs and their expected outputs are tables with the same layout. */
#ifndef GT_ENGINES_PIPELINE_TABLE_H
#define GT_ENGINES_PIPELINE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Variants of a request, unless there is one for every item of the table. */
enum {
    GT_FEW_VARIANTS = 3
};

typedef enum gt_layout {
    GT_LAYOUT_FIXED,   /* every variant is the same */
    GT_LAYOUT_ROTATED, /* variant v starts at item v */
    GT_LAYOUT_PROBED,  /* fixed, but the request's first and last place hold item v */
    GT_LAYOUT_STACKED, /* each variant has items of its own */
} gt_layout;

typedef struct gt_table {
    const uint8_t *bytes;
    size_t item_bytes;
    uint64_t period; /* distinct items */
    uint64_t stored; /* a multiple of that: small tables are repeated, to be copied in long runs */
    uint64_t places; /* items in a request */
    gt_layout layout;
    size_t overlap_bytes; /* each item starts this far before the end of the one before it */
    /* If it is probed: bytes at the start and at the end that all its items have in common. */
    size_t same_head_bytes;
    size_t same_tail_bytes;
    uint64_t unused_places; /* at the end of a request that is not full */
} gt_table;

static inline uint64_t gt_table_used_places(const gt_table *table)
{
    return table->places - table->unused_places;
}

const uint8_t *gt_table_item(const gt_table *table, uint64_t variant, uint64_t place);

/* Writes a whole request's items. */
void gt_table_copy(const gt_table *table, uint64_t variant, uint8_t *to);

bool gt_table_matches(const gt_table *table, uint64_t variant, const uint8_t *request);

#endif
