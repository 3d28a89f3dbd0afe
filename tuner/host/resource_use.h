/* What a running program takes of the machine. */
#ifndef GT_HOST_RESOURCE_USE_H
#define GT_HOST_RESOURCE_USE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct gt_resource_use {
    int64_t cpu_ns; /* so far */
    double resident_bytes;
    bool holds_device; /* it has a GPU or another accelerator open */
} gt_resource_use;

/* Of the process, its group and its descendants. */
gt_resource_use gt_resource_use_of(pid_t leader);

#endif
