#include "engines/pipeline/table.h"

#include <string.h>

static uint64_t item_index(const gt_table *table, uint64_t variant, uint64_t place)
{
    const bool at_an_end = place == 0 || place + 1 == table->places;
    switch (table->layout) {
    case GT_LAYOUT_ROTATED:
        return (variant + place) % table->period;
    case GT_LAYOUT_PROBED:
        return (at_an_end ? variant : place) % table->period;
    case GT_LAYOUT_STACKED:
        return (variant * table->places + place) % table->period;
    default:
        return place % table->period;
    }
}

const uint8_t *gt_table_item(const gt_table *table, uint64_t variant, uint64_t place)
{
    return table->bytes +
           item_index(table, variant, place) * (table->item_bytes - table->overlap_bytes);
}

void gt_table_copy(const gt_table *table, uint64_t variant, uint8_t *to)
{
    const uint64_t used = gt_table_used_places(table);
    for (uint64_t place = 0; place < used;) {
        const uint64_t index = item_index(table, variant, place);
        uint64_t run = used - place;
        if (table->layout == GT_LAYOUT_PROBED)
            run = place == 0 || run == 1 ? 1 : run - 1;
        if (run > table->stored - index)
            run = table->stored - index;
        if (table->overlap_bytes > 0)
            run = 1;
        memcpy(to + place * table->item_bytes, gt_table_item(table, variant, place),
               run * table->item_bytes);
        place += run;
    }
}

bool gt_table_matches(const gt_table *table, uint64_t variant, const uint8_t *request)
{
    for (uint64_t place = 0; place < gt_table_used_places(table); place++) {
        if (memcmp(request + place * table->item_bytes, gt_table_item(table, variant, place),
                   table->item_bytes) != 0)
            return false;
    }
    return true;
}
