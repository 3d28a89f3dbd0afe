/* The OpenCL pipeline that embedded.yaml describes. Any failure ends the program. */
#ifndef EMBEDDED_PIPELINE_H
#define EMBEDDED_PIPELINE_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdbool.h>

typedef enum transfer_mode {
    PAGEABLE,
    PINNED,
    MAPPED,
    HOST_PTR,
    ZERO_COPY
} transfer_mode;

typedef enum wait_mode {
    BLOCK,
    POLL,
    SLEEP
} wait_mode;

typedef struct settings {
    size_t batch, in_flight, queues, group;
    transfer_mode transfer;
    wait_mode wait;
    bool flush_late;
} settings;

typedef struct pipeline pipeline;

/* Builds the kernel and puts the first requests in flight. */
pipeline *pipeline_open(cl_device_id device, const char *source, const settings *chosen);

/* Reads, checks and submits again each request in flight. */
void pipeline_turn(pipeline *p);

/* Checks one more request of each slot whole. Returns how many requests were wrong in all. */
size_t pipeline_close(pipeline *p);

#endif
