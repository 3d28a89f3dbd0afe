#include "search/point_set.h"

#include <string.h>

uint64_t gt_point_hash(const gt_point *point)
{
    uint64_t words[(sizeof point->at + sizeof(uint64_t) - 1) / sizeof(uint64_t)] = {0};
    memcpy(words, point->at, sizeof point->at);
    uint64_t hash = 0;
    for (size_t i = 0; i < GT_COUNT(words); i++) {
        hash = (hash ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

/* The slot that holds the point, or the empty one where it belongs. */
static uint32_t *find_slot(const gt_point_set *set, const gt_point *point)
{
    const size_t mask = set->slot_count - 1;
    size_t at = gt_point_hash(point) & mask;
    while (set->slots[at] != 0 && !gt_point_equal(&set->points[set->slots[at] - 1], point))
        at = (at + 1) & mask;
    return &set->slots[at];
}

size_t gt_point_set_find(const gt_point_set *set, const gt_point *point)
{
    const uint32_t slot = set->count > 0 ? *find_slot(set, point) : 0;
    return slot != 0 ? slot - 1 : set->count;
}

size_t gt_point_set_add(gt_point_set *set, const gt_point *point)
{
    if (2 * set->count >= set->slot_count) {
        set->slot_count = set->slot_count > 0 ? 2 * set->slot_count : 64;
        set->slots = GT_NEW(set->arena, uint32_t, set->slot_count);
        for (size_t i = 0; i < set->count; i++)
            *find_slot(set, &set->points[i]) = (uint32_t)i + 1;
    }
    uint32_t *slot = find_slot(set, point);
    if (*slot == 0) {
        *GT_PUSH(set->arena, set->points, set->count) = *point;
        *slot = (uint32_t)set->count;
    }
    return *slot - 1;
}
