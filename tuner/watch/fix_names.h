/* The fixes and their values, as GPUTUNE_FIXES spells them: "reuse_buffers=true,wait=sleep". */
#ifndef GT_WATCH_FIX_NAMES_H
#define GT_WATCH_FIX_NAMES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define GT_FIXES_VARIABLE "GPUTUNE_FIXES"
/* The OpenCL device of GT_FIX_DEVICE: its ordinal, its platform and its name, with tabs between. */
#define GT_FIX_DEVICE_VARIABLE "GPUTUNE_FIX_DEVICE"

typedef enum gt_fix {
    GT_FIX_REUSE_PROGRAMS,
    GT_FIX_REUSE_BUFFERS,
    GT_FIX_SKIP_REPEATS,
    GT_FIX_COPY_THREADS,
    GT_FIX_WAIT,
    GT_FIX_FLUSH,
    GT_FIX_DEVICE,
    GT_FIX_COUNT,
} gt_fix;

enum {
    GT_FIX_WAIT_BLOCK = 1,
    GT_FIX_WAIT_POLL,
    GT_FIX_WAIT_SLEEP,
    GT_FIX_FLUSH_EACH = 1,
    GT_FIX_FLUSH_LATE,
    GT_MOST_FIX_VALUES = 5,
    GT_FIX_BITS = 4,
};

/* The first value of each leaves the program as it is. */
static const struct {
    const char *name;
    const char *values[GT_MOST_FIX_VALUES];
} gt_fix_names[GT_FIX_COUNT] = {
    [GT_FIX_REUSE_PROGRAMS] = {"reuse_programs", {"false", "true"}},
    [GT_FIX_REUSE_BUFFERS] = {"reuse_buffers", {"false", "true"}},
    [GT_FIX_SKIP_REPEATS] = {"skip_repeats", {"false", "true"}},
    [GT_FIX_COPY_THREADS] = {"copy_threads", {"0", "1", "2", "4", "8"}},
    [GT_FIX_WAIT] = {"wait", {"program", "block", "poll", "sleep"}},
    [GT_FIX_FLUSH] = {"flush", {"program", "each", "late"}},
    [GT_FIX_DEVICE] = {"device", {"program", "named"}},
};

/* The index of every fix's value, in one word so that they change at once. 0 is no fix. */
typedef uint32_t gt_fixes;

static inline uint32_t gt_fixes_get(gt_fixes fixes, gt_fix fix)
{
    return fixes >> (GT_FIX_BITS * fix) & ((1U << GT_FIX_BITS) - 1);
}

static inline gt_fixes gt_fixes_with(gt_fixes fixes, gt_fix fix, uint32_t value)
{
    return fixes ^ (gt_fixes_get(fixes, fix) ^ value) << (GT_FIX_BITS * fix);
}

/* False if no fix has that name and value. */
static inline bool gt_fixes_set(gt_fixes *fixes, const char *name, const char *value)
{
    for (gt_fix fix = 0; fix < GT_FIX_COUNT; fix++) {
        const char *const *values = gt_fix_names[fix].values;
        for (uint32_t i = 0; i < GT_MOST_FIX_VALUES && values[i] != NULL; i++) {
            if (strcmp(gt_fix_names[fix].name, name) == 0 && strcmp(values[i], value) == 0) {
                *fixes = gt_fixes_with(*fixes, fix, i);
                return true;
            }
        }
    }
    return false;
}

/* Cuts `text` up. False if a part of it is no fix; the other parts are still set. */
static inline bool gt_fixes_parse(gt_fixes *fixes, char *text)
{
    bool known = true;
    for (char *value; (value = strsep(&text, ",")) != NULL;) {
        const char *name = strsep(&value, "=");
        known = (value != NULL ? gt_fixes_set(fixes, name, value) : name[0] == '\0') && known;
    }
    return known;
}

#endif
