/* A stand-in for libcuda.so.1, for machines with no GPU. It runs one kernel, `blend`, on the CPU.
 *
 * Commands are held back until the host waits for them, so a missing wait gives stale results, and
 * device addresses are none of the host's. Each distinct call goes once into the file that
 * STAND_IN_LOG names. STAND_IN_API replaces the CUDA version. */
#ifndef TESTS_CUDA_STAND_IN_H
#define TESTS_CUDA_STAND_IN_H

#include "engines/cuda/driver.h"

enum {
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    LAUNCH_FAILED = 719,
    MOST_THREADS = 1024,
};

#define DEVICE_TAG (UINT64_C(1) << 62)

struct gt_cu_function {
    bool is_blend; /* any other does nothing */
    int shared_bytes;
};

/* Every call that needs a context goes between these two, which hold a lock. `enter` returns the
 * sticky error, or that the thread has no context. `leave` returns its argument. */
gt_cu_status enter(void);
gt_cu_status leave(gt_cu_status status);

/* These need the lock. */
void note(const char *format, ...) GT_PRINTF(1, 2);
void poison_context(void);
bool is_pinned(const void *host);
/* NULL unless all the bytes lie in one allocation that the device can reach. */
char *reach(gt_cu_address address, size_t bytes);

#endif
