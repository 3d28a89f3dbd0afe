/* What the library knows of the process that it was loaded into. An API's entry points carry no
 * context, so all of the library's state is the process's. */
#ifndef GT_WATCH_PROCESS_H
#define GT_WATCH_PROCESS_H

#include <stddef.h>

#include "watch/segment.h"

#define GT_EXPORT __attribute__((visibility("default")))
#define GT_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
#define GT_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef struct gt_process {
    gt_segment *segment; /* NULL if nobody watches */
    uint32_t modes;
    gt_fixes armed;
    const _Atomic gt_fixes *fixes;
    const char *device; /* GT_FIX_DEVICE_VARIABLE, or NULL */
    uint32_t id;
} gt_process;

const gt_process *gt_this_process(void);

/* A child that is forked after this inherits objects that it can't use, so it gets no fixes. */
void gt_process_uses_driver(void);

uint32_t gt_this_thread(void);

/* None is held while a driver is called, since the driver may call the program back. */
typedef enum gt_lock_id {
    GT_LOCK_OBJECTS,
    GT_LOCK_CONTENTS,
    GT_LOCK_MAPPINGS,
    GT_LOCK_TIMERS,
    GT_LOCK_COUNT,
} gt_lock_id;

void gt_lock(gt_lock_id lock);
void gt_unlock(gt_lock_id lock);

int64_t gt_now_ns(void);
int64_t gt_cpu_now_ns(void); /* this thread's */
void gt_nap(void);

void gt_count_applied(gt_fix fix);

static inline uint64_t gt_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline size_t gt_smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

#endif
