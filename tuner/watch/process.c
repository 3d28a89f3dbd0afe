#include "watch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    VARIABLE_BYTES = 512,
    NAP_NS = 20000
};

static gt_process process;
static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t locks[GT_LOCK_COUNT];
static atomic_bool uses_driver;
static GT_THREAD_LOCAL uint32_t thread_id;

static gt_segment *map_segment(const char *path)
{
    /* If gputune has gone, the path may name anything, so nothing else is opened. */
    struct stat status;
    if (path == NULL || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size != sizeof(gt_segment))
        return NULL;
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    gt_segment *segment = mmap(NULL, sizeof *segment, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (segment == MAP_FAILED)
        return NULL;
    if (segment->magic == GT_SEGMENT_MAGIC)
        return segment;
    munmap(segment, sizeof *segment);
    return NULL;
}

static char *copy_variable(const char *name, char copy[VARIABLE_BYTES])
{
    const char *value = secure_getenv(name);
    return value != NULL && snprintf(copy, VARIABLE_BYTES, "%s", value) > 0 ? copy : NULL;
}

static void read_fixes(void)
{
    static _Atomic gt_fixes fixed;
    static char device[VARIABLE_BYTES];
    char text[VARIABLE_BYTES];
    (void)gt_fixes_parse(&process.armed, copy_variable(GT_FIXES_VARIABLE, text));
    fixed = process.armed;
    process.fixes = &fixed;
    process.device = copy_variable(GT_FIX_DEVICE_VARIABLE, device);
    if (process.segment != NULL && process.segment->armed != 0) {
        process.armed = process.segment->armed;
        process.fixes = &process.segment->fixes;
    }
}

static void begin_process(void)
{
    process.id = (uint32_t)getpid();
    process.armed = uses_driver ? 0 : process.armed;
    thread_id = 0;
    for (size_t i = 0; i < GT_LOCK_COUNT; i++)
        pthread_mutex_init(&locks[i], NULL);
}

static void start(void)
{
    const int program_errno = errno;
    process.segment = map_segment(secure_getenv(GT_SEGMENT_VARIABLE));
    if (process.segment != NULL) {
        process.modes = process.segment->modes;
        process.segment->attached++;
    }
    read_fixes();
    begin_process();
    pthread_atfork(NULL, NULL, begin_process);
    errno = program_errno;
}

/* Another library's constructor may make a call before this one has run. */
const gt_process *gt_this_process(void)
{
    pthread_once(&started, start);
    return &process;
}

__attribute__((constructor)) static void attach(void)
{
    (void)gt_this_process();
}

void gt_process_uses_driver(void)
{
    if (!atomic_load_explicit(&uses_driver, memory_order_relaxed))
        uses_driver = true;
}

uint32_t gt_this_thread(void)
{
    if (thread_id == 0)
        thread_id = (uint32_t)syscall(SYS_gettid);
    return thread_id;
}

void gt_lock(gt_lock_id lock)
{
    pthread_mutex_lock(&locks[lock]);
}

void gt_unlock(gt_lock_id lock)
{
    pthread_mutex_unlock(&locks[lock]);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t gt_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t gt_cpu_now_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void gt_nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

void gt_count_applied(gt_fix fix)
{
    if (process.segment != NULL)
        atomic_fetch_add_explicit(&process.segment->applied[fix], 1, memory_order_relaxed);
}
