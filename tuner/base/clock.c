#include "base/clock.h"

#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * GT_SECOND + now.tv_nsec;
}

int64_t gt_clock_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t gt_process_cpu_ns(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t gt_thread_cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void gt_sleep_ns(int64_t duration_ns)
{
    const struct timespec time = {duration_ns / GT_SECOND, duration_ns % GT_SECOND};
    nanosleep(&time, NULL);
}
