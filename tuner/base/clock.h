#ifndef GT_BASE_CLOCK_H
#define GT_BASE_CLOCK_H

#include <stdint.h>

#define GT_US INT64_C(1000)
#define GT_MS INT64_C(1000000)
#define GT_SECOND INT64_C(1000000000)
/* A time or deadline that is never reached, and can be added to a clock reading. */
#define GT_FOREVER (INT64_MAX / 4)

/* Monotonic, and the same in every process of this machine. */
int64_t gt_clock_ns(void);

/* CPU time used by all threads of this process, and by the calling thread. */
int64_t gt_process_cpu_ns(void);
int64_t gt_thread_cpu_ns(void);

void gt_sleep_ns(int64_t duration_ns);

static inline int64_t gt_min_ns(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t gt_max_ns(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
