/* What Linux tells through /proc and /sys. `root` is "", or a folder that stands in for "/". */
#ifndef GT_HOST_SYSTEM_H
#define GT_HOST_SYSTEM_H

#include <stdint.h>

#include "base/arena.h"

/* The file whose path is formatted; "" if it can't be read. */
char *gt_system_read(gt_arena *arena, const char *format, ...) GT_PRINTF(2, 3) GT_NEVER_NULL;

/* The rest of the first line that starts with `key` and then blanks or a colon; or "". */
const char *gt_system_field(gt_arena *arena, const char *text, const char *key);

/* NaN where the text starts with no number, as "max" and "" do. fmin and fmax pass over that. */
double gt_system_number(const char *text);

/* The paths that match a pattern under `root`, NULL-ended. */
const char **gt_system_find(gt_arena *arena, const char *root, const char *pattern) GT_NEVER_NULL;

/* The tightest of this process's cgroups and their ancestors, in either version. */
typedef struct gt_limits {
    double cpu_quota;      /* in cores; 0 if there is none */
    uint64_t memory_bytes; /* what can still be had; UINT64_MAX if nothing tells, and never 0 */
    /* Of the group with that quota, so far; NaN if nothing tells. */
    double periods;
    double stopped_periods;
} gt_limits;

gt_limits gt_system_limits(const char *root);

#endif
