/* The arguments that rows of calls.def pass in a call's `more`. */
#ifndef GT_WATCH_OPENCL_ARGUMENTS_H
#define GT_WATCH_OPENCL_ARGUMENTS_H

#include "watch/opencl/real.h"

typedef void gt_cl_error_callback(const char *text, const void *detail, size_t bytes, void *data);
typedef void gt_cl_memory_callback(cl_mem memory, void *data);
typedef void gt_cl_build_callback(cl_program program, void *data);
typedef void gt_cl_event_callback(cl_event event, cl_int state, void *data);
typedef void gt_cl_free_callback(cl_command_queue queue, cl_uint count, void **addresses,
                                 void *data);
typedef void gt_cl_native_kernel(void *arguments);

/* The program's array of handles. */
typedef struct gt_cl_listing {
    void *items;
    size_t room;
    size_t count; /* of new kernels, once they are made */
} gt_cl_listing;

typedef struct gt_cl_sources {
    size_t count;
    const void *const *parts;
    const size_t *lengths; /* NULL or 0: up to a NUL */
} gt_cl_sources;

typedef struct gt_cl_build {
    cl_uint device_count;
    const cl_device_id *devices;
    gt_cl_build_callback *notify;
    void *notify_data;
    size_t input_count;
    const cl_program *inputs;
    cl_program *replaced;       /* a fix's own list of inputs */
    gt_cl_build_callback *owed; /* that a fix calls in the driver's place */
    void *owed_data;
} gt_cl_build;

typedef struct gt_cl_region {
    const void *host;
    const size_t *origin;
    const size_t *host_origin;
    const size_t *size;
    const size_t *row_pitch;
    const size_t *slice_pitch;
} gt_cl_region;

enum {
    GT_CL_MOST_QUEUE_PROPERTIES = 16
};

typedef struct gt_cl_queue_properties {
    const cl_queue_properties *given;
    const cl_queue_properties *used;
    size_t given_count; /* with the final 0 */
    cl_queue_properties own[GT_CL_MOST_QUEUE_PROPERTIES];
} gt_cl_queue_properties;

#endif
