/* What the request loop needs of a GPU API: one table, filled in by opencl/ and by cuda/.
 *
 * Each defines the opaque types for itself. Every `_free` accepts NULL. Errors are
 * GT_ERROR_UNSUPPORTED where the device declines a setting (no memory, a work-group too large, a
 * mode it lacks), GT_ERROR_BUILD with the compiler's log, and otherwise GT_ERROR_FAILED. */
#ifndef GT_ENGINES_PIPELINE_DEVICE_H
#define GT_ENGINES_PIPELINE_DEVICE_H

#include "base/text.h"
#include "model/machine.h"
#include "workload/workload.h"

typedef struct gt_device gt_device;
typedef struct gt_program gt_program;
typedef struct gt_kernel gt_kernel; /* with arguments of its own, which persist */
typedef struct gt_memory gt_memory;
typedef struct gt_pinned gt_pinned;
typedef struct gt_queue gt_queue; /* in order; threads may share it */
typedef struct gt_lane gt_lane;   /* one request at a time on a queue, used by one thread */
typedef struct gt_graph gt_graph; /* commands of a lane, recorded once to be launched as one */

typedef struct gt_build {
    const gt_kernels *kernels; /* sources, compiled together in this order, and options */
    const char **defines;      /* "NAME" or "NAME=VALUE" */
    size_t define_count;
    const char **names; /* the kernels that will be asked for, as the workload spells them */
    size_t name_count;
} gt_build;

enum {
    GT_LARGEST_SOURCE_BYTES = 64 << 20
};

typedef enum gt_parameter_kind {
    GT_PARAMETER_POINTER, /* to global or constant memory */
    GT_PARAMETER_IMAGE,
    GT_PARAMETER_LOCAL,
    GT_PARAMETER_SAMPLER,
    GT_PARAMETER_VALUE,
    GT_PARAMETER_UNKNOWN, /* compiled code may tell no more than a size */
} gt_parameter_kind;

typedef struct gt_parameter {
    gt_parameter_kind kind;
    const char *name;      /* "" if unknown */
    const char *type_name; /* as the compiler gives it, for messages; "" if unknown */
    bool typed;            /* `type` is the value's, or the pointer's element's */
    gt_type type;
    bool sign_unknown; /* of an integer `type`, as in PTX */
    bool read_only;
    size_t bytes; /* 0 if unknown */
} gt_parameter;

typedef struct gt_signature {
    bool known; /* false if not even the count is */
    gt_parameter *parameters;
    size_t count;
} gt_signature;

typedef struct gt_memory_spec {
    gt_transfer transfer; /* pageable and pinned both mean plain device memory */
    size_t bytes;
    bool image;
    size_t width;
    size_t height;
    size_t depth; /* 0 unless it is 3D */
    uint8_t channels;
    bool normalized;
    bool bgra;
    gt_scalar scalar;
} gt_memory_spec;

/* One of: memory, a sampler, `length` bytes of a value, or (no `bytes`) as many of local memory. */
typedef struct gt_kernel_argument {
    gt_memory *memory;
    const gt_sampler *sampler;
    const void *bytes;
    size_t length;
} gt_kernel_argument;

typedef struct gt_range {
    uint32_t dimensions;
    size_t global[3]; /* in threads; none is 0 */
    size_t local[3];  /* each divides its global; all 0 leaves the choice to the engine */
    size_t offset[3];
    size_t shared_bytes;
} gt_range;

typedef enum gt_access {
    GT_ACCESS_READ,
    GT_ACCESS_OVERWRITE, /* the old content needn't be fetched */
    GT_ACCESS_READ_WRITE,
} gt_access;

typedef struct gt_interval {
    int64_t start_ns;
    int64_t end_ns;
} gt_interval;

typedef struct gt_device_ops {
    /* Appends to the machine's devices, but for their labels. GT_ERROR_MISSING if the API or its
     * driver isn't installed, with what to install. */
    bool (*list)(gt_arena *arena, gt_machine *machine, gt_error *error);
    gt_device *(*device_new)(const gt_device_info *info, gt_error *error);
    void (*device_free)(gt_device *device);
    /* Called once by each further thread, before it uses the device. */
    bool (*attach_thread)(gt_device *device, gt_error *error);

    gt_program *(*program_new)(gt_device *device, const gt_build *build, gt_error *error);
    /* What a later process needs to have the same program without compiling it. A loaded program
     * may not know its signatures. */
    bool (*program_save)(gt_program *program, gt_text *serial, gt_error *error);
    gt_program *(*program_load)(gt_device *device, const gt_build *build, gt_bytes serial,
                                gt_error *error);
    /* The same for two programs whose kernels of those names were compiled to the same code. */
    bool (*program_hash)(gt_program *program, const char *const *names, size_t count,
                         uint64_t *hash, gt_error *error);
    void (*program_free)(gt_program *program);
    /* GT_ERROR_INPUT if the program has no such kernel, with the nearest name that it has. */
    bool (*signature)(gt_program *program, const char *name, gt_arena *arena,
                      gt_signature *signature, gt_error *error);
    /* GT_ERROR_INPUT if that parameter is read or written in a way that doesn't suit an image of
     * `scalar`. NULL where there are no images. */
    bool (*check_image)(gt_program *program, const gt_build *build, const char *name, size_t index,
                        gt_scalar scalar, gt_error *error);
    gt_kernel *(*kernel_new)(gt_program *program, const char *name, gt_error *error);
    gt_kernel *(*empty_kernel_new)(gt_device *device, gt_error *error); /* takes no arguments */
    void (*kernel_free)(gt_kernel *kernel);
    bool (*kernel_set)(gt_kernel *kernel, uint32_t index, const gt_kernel_argument *argument,
                       gt_error *error);

    gt_memory *(*memory_new)(gt_device *device, const gt_memory_spec *spec, gt_error *error);
    /* Part of a buffer or of another view, which is freed before the whole. A kernel may take it
     * only if it starts at a multiple of view_alignment. */
    gt_memory *(*view_new)(gt_memory *whole, size_t offset, size_t bytes, gt_error *error);
    size_t (*view_alignment)(const gt_device *device);
    void (*memory_free)(gt_memory *memory);
    gt_pinned *(*pinned_new)(gt_device *device, size_t bytes, void **host, gt_error *error);
    void (*pinned_free)(gt_pinned *pinned);

    /* A timed queue's lanes keep the device's start and end of every command. */
    gt_queue *(*queue_new)(gt_device *device, bool timed, gt_error *error);
    void (*queue_free)(gt_queue *queue);
    bool (*finish)(gt_queue *queue, gt_error *error);
    gt_lane *(*lane_new)(gt_queue *queue, gt_wait wait, gt_blocking blocking, gt_error *error);
    void (*lane_free)(gt_lane *lane);

    /* Commands. None waits for the device, but for the copies that the lane was told may block, and
     * none allocates on an untimed queue. The lane's next wait covers every command marked
     * `awaited`, even where a driver lets a later one end first. Images are moved whole. */
    bool (*upload)(gt_lane *lane, gt_memory *to, const void *from, size_t bytes, bool awaited,
                   gt_error *error);
    bool (*download)(gt_lane *lane, void *to, gt_memory *from, size_t bytes, bool awaited,
                     gt_error *error);
    bool (*copy)(gt_lane *lane, gt_memory *to, size_t to_offset, gt_memory *from,
                 size_t from_offset, size_t bytes, bool awaited, gt_error *error);
    /* The pattern is one scalar: 1, 2, 4 or 8 bytes. */
    bool (*fill)(gt_lane *lane, gt_memory *memory, const void *pattern, size_t pattern_bytes,
                 bool awaited, gt_error *error);
    /* Always awaited. `host` is set at once, and may be used after the wait. */
    bool (*map)(gt_lane *lane, gt_memory *memory, gt_access access, void **host, gt_error *error);
    bool (*unmap)(gt_lane *lane, gt_memory *memory, void *host, gt_error *error);
    bool (*launch)(gt_lane *lane, gt_kernel *kernel, const gt_range *range, bool awaited,
                   gt_error *error);

    /* On a device that has graphs. Between these two, the lane's copies, fills and launches are
     * recorded with their arguments as they are, and not run; nothing else may use its queue. A
     * graph that has begun is always ended, and then freed once it is idle. */
    gt_graph *(*graph_begin)(gt_device *device, gt_lane *lane, gt_error *error);
    bool (*graph_end)(gt_lane *lane, gt_graph *graph, gt_error *error);
    void (*graph_free)(gt_graph *graph);
    /* One command, always awaited. */
    bool (*graph_launch)(gt_lane *lane, gt_graph *graph, gt_error *error);
    bool records_pinned; /* uploads and downloads of pinned memory may be recorded too */

    /* Follows the last command before each wait. */
    bool (*seal)(gt_lane *lane, gt_error *error);
    bool (*flush)(gt_lane *lane, gt_error *error);
    /* Whether `wait` would return at once. Results are only visible after `wait`. */
    bool (*ready)(gt_lane *lane, bool *done, gt_error *error);
    bool (*wait)(gt_lane *lane, gt_error *error);
    /* After a wait on a timed queue: the times of the lane's first `count` commands since the last
     * call, one for each call above, on a clock that all the device's queues share. */
    bool (*take_times)(gt_lane *lane, gt_interval *times, size_t count, gt_error *error);
} gt_device_ops;

#endif
