#ifndef GT_WATCH_CUDA_DRIVER_H
#define GT_WATCH_CUDA_DRIVER_H

#include "watch/driver.h"

extern const gt_driver gt_cuda_driver;

/* The allocation that holds an address; {0} if the driver knows none. */
typedef struct gt_cu_memory {
    unsigned type;
    unsigned is_managed;
    uint64_t start;
    size_t bytes;
} gt_cu_memory;

gt_cu_memory gt_cu_memory_at(const void *address);

/* Unknown for pageable memory, and the device's for managed memory or if the driver won't say. */
unsigned gt_cu_memory_type_at(const void *address);

#endif
