#include "sweep/shard.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const double most_combinations_listed = 65536;

bool gt_shard_parse(const char *text, gt_shard *shard, gt_error *error)
{
    static const char digits[] = "0123456789";
    const char *slash = text + strspn(text, digits);
    const bool formed =
        slash != text && slash[0] == '/' && slash[1 + strspn(slash + 1, digits)] == '\0';
    const unsigned long long index = formed ? strtoull(text, NULL, 10) : 0;
    const unsigned long long count = formed ? strtoull(slash + 1, NULL, 10) : 0;
    if (index >= count || count > GT_MOST_SHARDS)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "--shard takes I/N, with I from 0 to N - 1 and N up to %d, not '%s'",
                       GT_MOST_SHARDS, text);
    *shard = (gt_shard){.index = (uint32_t)index, .count = (uint32_t)count};
    return true;
}

/* Each round of the deal starts at another shard, or else one would get all of a slow value. */
static bool is_dealt(const gt_shard *shard, uint64_t place)
{
    const uint64_t round = place / shard->count;
    const uint64_t first = XXH3_64bits(&round, sizeof round) % shard->count;
    return (first + place % shard->count) % shard->count == shard->index;
}

void gt_shard_deal(gt_shard *shard, gt_arena *arena, const gt_space *space)
{
    if (gt_space_size(space) > most_combinations_listed)
        return;
    bool *owned = GT_NEW(arena, bool, (size_t)gt_space_size(space));
    gt_point point = {0};
    size_t combination = 0;
    uint64_t dealt = 0;
    do
        owned[combination++] = gt_space_allows(space, &point) && is_dealt(shard, dealt++);
    while (gt_space_next(space, &point));
    shard->owned = owned;
}

bool gt_shard_owns(const gt_shard *shard, const gt_space *space, const gt_setting *setting)
{
    gt_point point;
    if (shard->count == 0)
        return true;
    if (!gt_space_locate(space, setting, &point))
        return false;
    uint64_t combination = 0; /* it may wrap, and still names one shard */
    for (size_t i = 0; i < space->axis_count; i++)
        combination = combination * space->axes[i].values.count + point.at[i];
    return shard->owned != NULL ? shard->owned[combination] : is_dealt(shard, combination);
}
