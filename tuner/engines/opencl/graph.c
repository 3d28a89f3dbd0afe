/* A lane's commands as a command buffer, of cl_khr_command_buffer. The extension is provisional,
 * and headers differ on it, so what is used of it is declared here. */
#include <dlfcn.h>
#include <string.h>

#include "engines/opencl/internal.h"

enum {
    QUERY_CAPABILITIES = 0x12A9,
    CAN_BE_PENDING_TWICE = 1 << 2,
    PROPERTY_FLAGS = 0x1293,
    FLAG_PENDING_TWICE = 1 << 0,
};

typedef struct command_buffer command_buffer;

/* Each recording call ends with these: the points to wait for, its own point, and a handle. */
#define AFTER cl_uint, const cl_uint *, cl_uint *, void *
#define AFTER_LAST(graph)                                                                          \
    (graph)->any, (graph)->any ? &(cl_uint){(graph)->last} : NULL, &(graph)->last, NULL

struct gt_graph {
    gt_arena arena;
    command_buffer *handle;
    bool has_properties; /* from version 0.9.5 on, fills and copies take them too */
    bool any;
    cl_uint last; /* the newest command's point: early versions keep no order without them */
    cl_kernel *clones;
    size_t clone_count;

    command_buffer *(*create)(cl_uint, const cl_command_queue *, const cl_ulong *, cl_int *);
    cl_kernel (*clone)(cl_kernel, cl_int *); /* of OpenCL 2.1, which a loader may predate */
    cl_int (*finalize)(command_buffer *);
    cl_int (*release)(command_buffer *);
    cl_int (*enqueue)(cl_uint, cl_command_queue *, command_buffer *, cl_uint, const cl_event *,
                      cl_event *);
    cl_int (*launch)(command_buffer *, cl_command_queue, const cl_ulong *, cl_kernel, cl_uint,
                     const size_t *, const size_t *, const size_t *, AFTER);
    union {
        cl_int (*copy)(command_buffer *, cl_command_queue, const cl_ulong *, cl_mem, cl_mem, size_t,
                       size_t, size_t, AFTER);
        cl_int (*early_copy)(command_buffer *, cl_command_queue, cl_mem, cl_mem, size_t, size_t,
                             size_t, AFTER);
    };
    union {
        cl_int (*fill)(command_buffer *, cl_command_queue, const cl_ulong *, cl_mem, const void *,
                       size_t, size_t, size_t, AFTER);
        cl_int (*early_fill)(command_buffer *, cl_command_queue, cl_mem, const void *, size_t,
                             size_t, size_t, AFTER);
    };
};

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
    {"clCreateCommandBufferKHR", offsetof(gt_graph, create)},
    {"clFinalizeCommandBufferKHR", offsetof(gt_graph, finalize)},
    {"clReleaseCommandBufferKHR", offsetof(gt_graph, release)},
    {"clEnqueueCommandBufferKHR", offsetof(gt_graph, enqueue)},
    {"clCommandNDRangeKernelKHR", offsetof(gt_graph, launch)},
    {"clCommandCopyBufferKHR", offsetof(gt_graph, copy)},
    {"clCommandFillBufferKHR", offsetof(gt_graph, fill)},
};

cl_version gt_cl_graph_version(gt_arena *arena, cl_device_id id)
{
    size_t bytes = 0;
    if (clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &bytes) != CL_SUCCESS)
        return 0;
    cl_name_version *all = GT_NEW(arena, cl_name_version, bytes / sizeof *all + 1);
    if (clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS_WITH_VERSION, bytes, all, NULL) != CL_SUCCESS)
        return 0;
    for (size_t i = 0; i < bytes / sizeof *all; i++) {
        if (strncmp(all[i].name, "cl_khr_command_buffer", sizeof all->name) == 0)
            return all[i].version;
    }
    return 0;
}

static bool find_functions(gt_graph *graph, const gt_device *device, gt_error *error)
{
    for (size_t i = 0; i < GT_COUNT(functions); i++) {
        void *address =
            clGetExtensionFunctionAddressForPlatform(device->platform, functions[i].name);
        if (address == NULL)
            return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the driver lacks %s", functions[i].name);
        memcpy((char *)graph + functions[i].offset, &address, sizeof address);
    }
    void *clone = dlsym(RTLD_DEFAULT, "clCloneKernel");
    memcpy(&graph->clone, &clone, sizeof clone);
    graph->has_properties =
        gt_cl_graph_version(&graph->arena, device->id) >= CL_MAKE_VERSION(0, 9, 5);
    return clone != NULL || GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the loader lacks clCloneKernel");
}

/* A driver may count a buffer as pending for a moment after its event has completed. */
static bool create(gt_graph *graph, const gt_device *device, const gt_lane *lane, gt_error *error)
{
    static const cl_ulong pending_twice[] = {PROPERTY_FLAGS, FLAG_PENDING_TWICE, 0};
    cl_ulong can = 0;
    cl_int status = clGetDeviceInfo(device->id, QUERY_CAPABILITIES, sizeof can, &can, NULL);
    graph->handle =
        graph->create(1, &lane->queue, can & CAN_BE_PENDING_TWICE ? pending_twice : NULL, &status);
    return status == CL_SUCCESS ||
           GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                   "the driver makes no command buffer for this queue (error %d)", status);
}

gt_graph *gt_cl_graph_begin(gt_device *device, gt_lane *lane, gt_error *error)
{
    gt_graph *graph = gt_object_new(sizeof *graph);
    if (find_functions(graph, device, error) && create(graph, device, lane, error))
        return lane->recording = graph;
    gt_object_free(graph);
    return NULL;
}

bool gt_cl_graph_end(gt_lane *lane, gt_graph *graph, gt_error *error)
{
    lane->recording = NULL;
    return gt_cl_check(graph->finalize(graph->handle), "clFinalizeCommandBufferKHR", error);
}

void gt_cl_graph_free(gt_graph *graph)
{
    if (graph == NULL)
        return;
    graph->release(graph->handle);
    for (size_t i = 0; i < graph->clone_count; i++)
        clReleaseKernel(graph->clones[i]);
    gt_object_free(graph);
}

bool gt_cl_graph_launch(gt_lane *lane, gt_graph *graph, gt_error *error)
{
    const cl_int status =
        graph->enqueue(0, NULL, graph->handle, 0, NULL, gt_cl_event_place(lane, GT_CL_WATCH_WORK));
    return gt_cl_enqueued(lane, GT_CL_WATCH_WORK, status, "clEnqueueCommandBufferKHR", error);
}

static bool recorded(gt_graph *graph, cl_int status, const char *call, gt_error *error)
{
    graph->any = true;
    return gt_cl_check(status, call, error);
}

static bool check_no_image(const gt_memory *memory, gt_error *error)
{
    return !memory->spec.image ||
           GT_FAIL(error, GT_ERROR_UNSUPPORTED, "a graph can hold no fill or copy of an image");
}

bool gt_cl_record_copy(gt_graph *graph, gt_memory *to, size_t to_offset, gt_memory *from,
                       size_t from_offset, size_t bytes, gt_error *error)
{
    if (!check_no_image(to, error))
        return false;
    const size_t source = from->offset + from_offset;
    const size_t target = to->offset + to_offset;
    const cl_int status = graph->has_properties
                              ? graph->copy(graph->handle, NULL, NULL, from->whole, to->whole,
                                            source, target, bytes, AFTER_LAST(graph))
                              : graph->early_copy(graph->handle, NULL, from->whole, to->whole,
                                                  source, target, bytes, AFTER_LAST(graph));
    return recorded(graph, status, "clCommandCopyBufferKHR", error);
}

bool gt_cl_record_fill(gt_graph *graph, gt_memory *memory, const void *pattern,
                       size_t pattern_bytes, gt_error *error)
{
    if (!check_no_image(memory, error))
        return false;
    const size_t bytes = memory->spec.bytes;
    const cl_int status =
        graph->has_properties
            ? graph->fill(graph->handle, NULL, NULL, memory->whole, pattern, pattern_bytes,
                          memory->offset, bytes, AFTER_LAST(graph))
            : graph->early_fill(graph->handle, NULL, memory->whole, pattern, pattern_bytes,
                                memory->offset, bytes, AFTER_LAST(graph));
    return recorded(graph, status, "clCommandFillBufferKHR", error);
}

/* PoCL 3.1 reads a kernel's arguments only when the buffer runs, so each launch has a clone. */
bool gt_cl_record_launch(gt_graph *graph, gt_kernel *kernel, const gt_range *range, gt_error *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel clone = graph->clone(kernel->handle, &status);
    if (!gt_cl_check(status, "clCloneKernel", error))
        return false;
    *GT_PUSH(&graph->arena, graph->clones, graph->clone_count) = clone;
    status =
        graph->launch(graph->handle, NULL, NULL, clone, range->dimensions, range->offset,
                      range->global, range->local[0] != 0 ? range->local : NULL, AFTER_LAST(graph));
    return recorded(graph, status, "clCommandNDRangeKernelKHR", error);
}
