/* Joins profiles of one workload. */
#ifndef GT_PROFILE_MERGE_H
#define GT_PROFILE_MERGE_H

#include <jansson.h>

#include "base/error.h"

/* Puts the inputs' entries into `output`, in turn, so that a machine's last entry wins. A profile
 * that is there already keeps its other entries. On failure nothing is written.
 *
 * Appends to `entries` one {id, from, replaced, stale} for each entry of the result: `replaced`
 * lists the files whose differing entry lost, and `stale` is for one that no input has and that was
 * made for another version of the workload. */
bool gt_profile_merge(const char *const *inputs, size_t count, const char *output, json_t *entries,
                      gt_error *error);

#endif
