/* What the files of the OpenCL engine share. device.h has the contract of each operation. */
#ifndef GT_ENGINES_OPENCL_INTERNAL_H
#define GT_ENGINES_OPENCL_INTERNAL_H

#include <CL/cl.h>

#include "engines/pipeline/device.h"

/* How a device gets kernels to work on host memory. */
typedef enum gt_cl_zero_copy {
    GT_CL_ZERO_COPY_NONE,
    GT_CL_ZERO_COPY_SHARED, /* it has no memory of its own */
    GT_CL_ZERO_COPY_NVIDIA,
    GT_CL_ZERO_COPY_INTEL,
    GT_CL_ZERO_COPY_AMD,      /* as SHARED, but for buffers alone */
    GT_CL_ZERO_COPY_HOST_PTR, /* Rusticl maps any other buffer through a copy */
} gt_cl_zero_copy;

/* Each of these comes from gt_object_new. */
struct gt_device {
    gt_arena arena;
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
    cl_command_queue housekeeping; /* maps pinned memory; made when first needed */
    cl_program empty;              /* likewise */
    gt_cl_zero_copy zero_copy;
    size_t alignment_bytes;
    cl_ulong local_bytes;
    cl_bool has_images;
};

typedef struct gt_cl_unit {
    const char *name; /* NULL where the workload has no `programs` */
    cl_program handle;
} gt_cl_unit;

struct gt_program {
    gt_arena arena;
    gt_device *device;
    gt_cl_unit *units; /* one for each of the workload's `programs`, or else one */
    size_t unit_count;
};

struct gt_kernel {
    gt_arena arena;
    gt_device *device;
    const char *name;
    cl_kernel handle;
    cl_sampler *samplers;
    size_t sampler_count;
    bool local_size_checked;
};

struct gt_memory {
    gt_arena arena;
    cl_mem handle; /* what a kernel takes; NULL for a view that isn't aligned for that */
    /* What commands take: a view's go to its whole buffer, which is the way that drivers know best.
     */
    cl_mem whole;
    size_t offset;
    size_t alignment_bytes;
    gt_memory_spec spec;
};

struct gt_queue {
    gt_arena arena;
    cl_command_queue handle;
    bool timed;
};

void gt_cl_set_error(cl_int status, const char *call, gt_error *error);

static inline bool gt_cl_check(cl_int status, const char *call, gt_error *error)
{
    if (status != CL_SUCCESS)
        gt_cl_set_error(status, call, error);
    return status == CL_SUCCESS;
}

bool gt_cl_list(gt_arena *arena, gt_machine *machine, gt_error *error);
bool gt_cl_find(const gt_device_info *info, gt_device *device, gt_error *error);

gt_program *gt_cl_program_new(gt_device *device, const gt_build *build, gt_error *error);
bool gt_cl_program_save(gt_program *program, gt_text *serial, gt_error *error);
gt_program *gt_cl_program_load(gt_device *device, const gt_build *build, gt_bytes serial,
                               gt_error *error);
bool gt_cl_program_hash(gt_program *program, const char *const *names, size_t count, uint64_t *hash,
                        gt_error *error);
void gt_cl_program_free(gt_program *program);
/* The unit that has the kernel "NAME" or "PROGRAM.NAME". `name` is left as the unit knows it. */
const gt_cl_unit *gt_cl_unit_of(const gt_program *program, const char **name, gt_error *error);
/* The part of the build that makes that unit. */
gt_build gt_cl_unit_build(const gt_build *build, size_t unit);
bool gt_cl_binary_of(gt_arena *arena, cl_program program, gt_bytes *binary, gt_error *error);
/* The names of the kernels in `source`, built with those options, with ';' between; or NULL. */
const char *gt_cl_kernels_in(gt_device *device, gt_arena *arena, const char *source,
                             const gt_kernels *options);
/* Likewise, of a program that is built. */
char *gt_cl_kernel_names(gt_arena *arena, cl_program program);
cl_program gt_cl_compile(gt_device *device, const char *source, const char *options,
                         gt_error *error);

bool gt_cl_signature(gt_program *program, const char *name, gt_arena *arena,
                     gt_signature *signature, gt_error *error);
bool gt_cl_check_image(gt_program *program, const gt_build *build, const char *name, size_t index,
                       gt_scalar scalar, gt_error *error);
gt_kernel *gt_cl_kernel_new(gt_program *program, const char *name, gt_error *error);
gt_kernel *gt_cl_empty_kernel_new(gt_device *device, gt_error *error);
void gt_cl_kernel_free(gt_kernel *kernel);
bool gt_cl_kernel_set(gt_kernel *kernel, uint32_t index, const gt_kernel_argument *argument,
                      gt_error *error);
bool gt_cl_kernel_check_local_size(gt_kernel *kernel, gt_error *error);

gt_memory *gt_cl_memory_new(gt_device *device, const gt_memory_spec *spec, gt_error *error);
gt_memory *gt_cl_view_new(gt_memory *whole, size_t offset, size_t bytes, gt_error *error);
void gt_cl_memory_free(gt_memory *memory);
gt_pinned *gt_cl_pinned_new(gt_device *device, size_t bytes, void **host, gt_error *error);
void gt_cl_pinned_free(gt_pinned *pinned);

/* Awaited commands of one kind end in order, so only the last one's event is kept. Maps needn't:
 * see gt_cl_wait. */
typedef enum gt_cl_watch {
    GT_CL_WATCH_WORK,
    GT_CL_WATCH_TRANSFER,
    GT_CL_WATCH_MAP,
    GT_CL_WATCH_NONE,
} gt_cl_watch;

typedef struct gt_cl_events {
    cl_event *items;
    size_t count;
    size_t capacity;
} gt_cl_events;

struct gt_lane {
    gt_arena arena;
    cl_command_queue queue;
    bool timed;
    gt_blocking blocking;
    gt_cl_events awaited[GT_CL_WATCH_NONE];
    gt_cl_events history; /* of a timed queue */
    cl_event newest;
    gt_graph *recording; /* takes its commands, or is NULL */
};

gt_lane *gt_cl_lane_new(gt_queue *queue, gt_wait wait, gt_blocking blocking, gt_error *error);
void gt_cl_lane_free(gt_lane *lane);

/* Around each enqueue: where its event goes (NULL if none is needed), and then keeping it. */
cl_event *gt_cl_event_place(gt_lane *lane, gt_cl_watch watch);
bool gt_cl_enqueued(gt_lane *lane, gt_cl_watch watch, cl_int status, const char *call,
                    gt_error *error);

bool gt_cl_ready(gt_lane *lane, bool *done, gt_error *error);
bool gt_cl_wait(gt_lane *lane, gt_error *error);
bool gt_cl_take_times(gt_lane *lane, gt_interval *times, size_t count, gt_error *error);

bool gt_cl_upload(gt_lane *lane, gt_memory *to, const void *from, size_t bytes, bool awaited,
                  gt_error *error);
bool gt_cl_download(gt_lane *lane, void *to, gt_memory *from, size_t bytes, bool awaited,
                    gt_error *error);
bool gt_cl_copy(gt_lane *lane, gt_memory *to, size_t to_offset, gt_memory *from, size_t from_offset,
                size_t bytes, bool awaited, gt_error *error);
bool gt_cl_fill(gt_lane *lane, gt_memory *memory, const void *pattern, size_t pattern_bytes,
                bool awaited, gt_error *error);
bool gt_cl_map(gt_lane *lane, gt_memory *memory, gt_access access, void **host, gt_error *error);
bool gt_cl_unmap(gt_lane *lane, gt_memory *memory, void *host, gt_error *error);
bool gt_cl_launch(gt_lane *lane, gt_kernel *kernel, const gt_range *range, bool awaited,
                  gt_error *error);

/* Of the device's command buffers; 0 if it has none. */
cl_version gt_cl_graph_version(gt_arena *arena, cl_device_id id);
gt_graph *gt_cl_graph_begin(gt_device *device, gt_lane *lane, gt_error *error);
bool gt_cl_graph_end(gt_lane *lane, gt_graph *graph, gt_error *error);
void gt_cl_graph_free(gt_graph *graph);
bool gt_cl_graph_launch(gt_lane *lane, gt_graph *graph, gt_error *error);
bool gt_cl_record_copy(gt_graph *graph, gt_memory *to, size_t to_offset, gt_memory *from,
                       size_t from_offset, size_t bytes, gt_error *error);
bool gt_cl_record_fill(gt_graph *graph, gt_memory *memory, const void *pattern,
                       size_t pattern_bytes, gt_error *error);
bool gt_cl_record_launch(gt_graph *graph, gt_kernel *kernel, const gt_range *range,
                         gt_error *error);

#endif
