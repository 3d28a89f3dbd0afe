/* A stand-in for libcuda.so.1, for machines with no GPU. It runs one kernel, `blend`, on the CPU.
 *
 * Commands are held back until the host waits for them, so a missing wait gives stale results, and
 * device addresses are none of the host's. Each distinct call goes once into the file that
 * STAND_IN_LOG names. STAND_IN_API replaces the CUDA version, and STAND_IN_FREE_BYTES the memory
 * that can be had. */
#ifndef TESTS_CUDA_STAND_IN_H
#define TESTS_CUDA_STAND_IN_H

#include "engines/cuda/driver.h"

enum {
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    MOST_THREADS = 1024,
};

#define THREAD_STREAM ((gt_cu_stream *)2)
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
/* Runs what every stream holds. During a capture that is an error, which spoils the capture. */
gt_cu_status drain_all(void);

/* Those of the driver's functions that another of the stand-in's files calls. */
gt_cu_status cuStreamSynchronize(gt_cu_stream *stream);
gt_cu_status cuEventRecord(gt_cu_event *event, gt_cu_stream *stream);
gt_cu_status cuMemcpyHtoDAsync_v2(gt_cu_address to, const void *from, size_t bytes,
                                  gt_cu_stream *stream);
gt_cu_status cuMemcpyDtoHAsync_v2(void *to, gt_cu_address from, size_t bytes, gt_cu_stream *stream);
gt_cu_status cuMemcpyAsync(gt_cu_address to, gt_cu_address from, size_t bytes,
                           gt_cu_stream *stream);
gt_cu_status cuLaunchKernel(gt_cu_function *function, unsigned grid_x, unsigned grid_y,
                            unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                            unsigned shared_bytes, gt_cu_stream *stream, void **arguments,
                            void **extra);

#endif
