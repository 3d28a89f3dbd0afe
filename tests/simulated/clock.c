/* Time passes only when it is slept away, and by a microsecond with each look at the clock. */
#include "base/clock.h"

static int64_t now_ns = GT_SECOND;

int64_t gt_clock_ns(void)
{
    return now_ns += GT_US;
}

int64_t gt_process_cpu_ns(void)
{
    return gt_clock_ns();
}

int64_t gt_thread_cpu_ns(void)
{
    return gt_clock_ns();
}

void gt_sleep_ns(int64_t duration_ns)
{
    now_ns += gt_max_ns(duration_ns, 0);
}
