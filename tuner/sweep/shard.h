/* One of several equal parts of a space, which like machines work out alike without talking. */
#ifndef GT_SWEEP_SHARD_H
#define GT_SWEEP_SHARD_H

#include "model/space.h"

enum {
    GT_MOST_SHARDS = 100000
};

/* {0} is the whole space. */
typedef struct gt_shard {
    uint32_t index;
    uint32_t count;
    const bool *owned; /* by combination, where the space is small enough to be dealt out */
} gt_shard;

/* Reads "I/N". */
bool gt_shard_parse(const char *text, gt_shard *shard, gt_error *error);

/* Deals out the combinations that the space allows, so that shards differ by one at most. A space
 * that is too large to list is split by its combinations, allowed or not. */
void gt_shard_deal(gt_shard *shard, gt_arena *arena, const gt_space *space);

bool gt_shard_owns(const gt_shard *shard, const gt_space *space, const gt_setting *setting);

#endif
