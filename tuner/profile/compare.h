/* What differs between two entries. */
#ifndef GT_PROFILE_COMPARE_H
#define GT_PROFILE_COMPARE_H

#include <jansson.h>

#include "base/arena.h"

/* Appends {field, before, after} to `changes` for each value under `key` that differs. A field is a
 * path, "match.driver", and a side that lacks it is null. */
void gt_changes_add(json_t *changes, const char *key, const json_t *before, const json_t *after);

/* `match.driver: "535.1" -> "580.2"` */
const char *gt_change_text(gt_arena *arena, const json_t *change);

/* {before, after, ratio, verdict} of two results' throughputs, or null if one has none. The verdict
 * is faster, slower, within_noise, or unknown for want of an interval. */
json_t *gt_speed_change_new(const json_t *before, const json_t *after);

#endif
