#include "watch/fixes/copiers.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

enum {
    MOST_BLOCKS = GT_MOST_JOB_BYTES / GT_BLOCK_BYTES,
    MOST_HELPERS = 7,
    SPINS_A_YIELD = 64,
};
/* Waking takes as long as copying half a megabyte, so a thread stays awake between jobs that follow
 * each other closely. */
static const int64_t awake_ns = 500000;

/* Blocks are numbered on from job to job, so a late thread can't take one for another job's. The
 * job stands still while any block that was taken is not done. */
static struct {
    char *to;
    const char *from;
    size_t bytes;
    gt_job_kind kind;
    uint64_t first_block;
    size_t done_blocks;  /* the caller's */
    size_t helper_count; /* likewise */
    alignas(64) _Atomic uint64_t next_block;
    alignas(64) _Atomic uint64_t end_block;
    _Atomic size_t wanted_helpers;
    atomic_bool differs;
    alignas(64) _Atomic uint32_t wakings;
    _Atomic uint32_t sleepers; /* a bit for each */
    atomic_bool taken;
    struct {
        alignas(64) _Atomic uint64_t after; /* the number after the block's, once it is done */
    } blocks[MOST_BLOCKS];
} job;

static void copy_past_caches(char *to, const char *from, size_t bytes)
{
    size_t done = 0;
#if defined(__SSE2__)
    const size_t whole = (uintptr_t)to % sizeof(__m128i) == 0 ? bytes - bytes % sizeof(__m128i) : 0;
#pragma GCC unroll 4
    for (; done < whole; done += sizeof(__m128i))
        _mm_stream_si128((void *)(to + done), _mm_loadu_si128((const void *)(from + done)));
    _mm_sfence();
#endif
    memcpy(to + done, from + done, bytes - done);
}

bool gt_copiers_help(void)
{
    uint64_t block = job.next_block;
    do {
        if (block >= job.end_block)
            return false;
    } while (!atomic_compare_exchange_weak(&job.next_block, &block, block + 1));
    const size_t index = block - job.first_block;
    const size_t offset = index * GT_BLOCK_BYTES;
    const size_t bytes = gt_smaller(job.bytes - offset, GT_BLOCK_BYTES);
    if (job.kind == GT_JOB_COPY)
        memcpy(job.to + offset, job.from + offset, bytes);
    else if (job.kind == GT_JOB_COPY_FOR_DEVICE)
        copy_past_caches(job.to + offset, job.from + offset, bytes);
    else if (!job.differs && memcmp(job.to + offset, job.from + offset, bytes) != 0)
        job.differs = true;
    atomic_store_explicit(&job.blocks[index].after, block + 1, memory_order_release);
    return true;
}

static void spin(uint32_t *spins)
{
    if (++*spins % SPINS_A_YIELD == 0)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

static void sleep_until_wanted(uint32_t number)
{
    const uint32_t bit = 1U << number;
    const uint32_t wakings = job.wakings;
    job.sleepers |= bit;
    if (number >= job.wanted_helpers || job.next_block >= job.end_block)
        syscall(SYS_futex, &job.wakings, FUTEX_WAIT_BITSET_PRIVATE, wakings, NULL, NULL, bit);
    job.sleepers &= ~bit;
}

static void *serve(void *argument)
{
    const uint32_t number = *(const uint32_t *)argument;
    int64_t idle_since_ns = gt_now_ns();
    for (uint32_t spins = 0;;) {
        const bool wanted = number < job.wanted_helpers;
        if (!wanted || !gt_copiers_help()) {
            spin(&spins);
            if (wanted && gt_now_ns() - idle_since_ns < awake_ns)
                continue;
            sleep_until_wanted(number);
        }
        idle_since_ns = gt_now_ns();
    }
    return NULL;
}

/* The program's signals are not for these threads, but for the faults that they cause. */
static bool start_helper(size_t number)
{
    static const uint32_t numbers[MOST_HELPERS] = {0, 1, 2, 3, 4, 5, 6};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, serve, (void *)&numbers[number]) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (started) {
        pthread_setname_np(thread, "gputune-copy");
        pthread_detach(thread);
    }
    return started;
}

/* They inherit the caller's cores, and more threads than those would only take turns. */
static size_t most_helpers(void)
{
    static size_t most = SIZE_MAX;
    cpu_set_t cores;
    if (most == SIZE_MAX)
        most = sched_getaffinity(0, sizeof cores, &cores) == 0
                   ? gt_smaller((size_t)CPU_COUNT(&cores) - 1, MOST_HELPERS)
                   : MOST_HELPERS;
    return most;
}

bool gt_copiers_take(gt_fixes fixes)
{
    if (atomic_exchange(&job.taken, true))
        return false;
    const uint32_t value = gt_fixes_get(fixes, GT_FIX_COPY_THREADS);
    const size_t wanted = gt_smaller(value > 0 ? (1U << (value - 1)) - 1 : 0, most_helpers());
    while (job.helper_count < wanted && start_helper(job.helper_count))
        job.helper_count++;
    if (job.wanted_helpers != wanted)
        job.wanted_helpers = wanted;
    return true;
}

void gt_copiers_give_back(void)
{
    job.taken = false;
}

static void wake(void)
{
    const uint32_t sleepers = job.sleepers & ((1U << job.wanted_helpers) - 1);
    if (sleepers == 0)
        return;
    job.wakings++;
    syscall(SYS_futex, &job.wakings, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, sleepers);
}

void gt_copiers_begin(char *to, const char *from, size_t bytes, gt_job_kind kind)
{
    job.to = to;
    job.from = from;
    job.bytes = bytes;
    job.kind = kind;
    job.first_block = job.end_block;
    job.done_blocks = 0;
    job.differs = false;
}

void gt_copiers_allow(size_t bytes)
{
    job.end_block = job.first_block + (bytes + GT_BLOCK_BYTES - 1) / GT_BLOCK_BYTES;
    wake();
}

size_t gt_copiers_done(void)
{
    while (job.done_blocks < MOST_BLOCKS &&
           job.blocks[job.done_blocks].after == job.first_block + job.done_blocks + 1)
        job.done_blocks++;
    return gt_smaller(job.done_blocks * GT_BLOCK_BYTES, job.bytes);
}

bool gt_copiers_finish(void)
{
    const size_t allowed =
        gt_smaller((job.end_block - job.first_block) * GT_BLOCK_BYTES, job.bytes);
    for (uint32_t spins = 0; gt_copiers_done() < allowed;) {
        if (!gt_copiers_help())
            spin(&spins);
    }
    return !job.differs;
}
