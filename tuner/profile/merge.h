/* Joins profiles of one workload. */
#ifndef GT_PROFILE_MERGE_H
#define GT_PROFILE_MERGE_H

#include <jansson.h>

#include "base/arena.h"

typedef struct gt_merge {
    const char *const *inputs;
    size_t input_count;
    const char *base; /* or NULL; with it, the inputs are ours and theirs */
    const char *output;
    /* Gains one {id, from, replaced, stale} for each entry of the result: `replaced` lists the
     * files whose differing entry lost, and `stale` is for one that no input has and that was made
     * for another version of the workload. */
    json_t *entries;
    /* Gains the id of each entry that both sides changed, and null if both changed the rest. */
    json_t *conflicts;
} gt_merge;

/* Without a base, a machine's last entry wins. With one, each side's changes since then are kept,
 * and conflicts are marked in the output as git marks them. A profile that is there already keeps
 * its other entries. On failure nothing is written. */
bool gt_profile_merge(const gt_merge *merge, gt_error *error);

#endif
