/* Contexts and queues, and the engine's table of operations. */
#include "engines/opencl/opencl.h"

#include "engines/opencl/internal.h"

static void device_free(gt_device *device)
{
    if (device == NULL)
        return;
    if (device->empty != NULL)
        clReleaseProgram(device->empty);
    if (device->housekeeping != NULL)
        clReleaseCommandQueue(device->housekeeping);
    if (device->context != NULL)
        clReleaseContext(device->context);
    gt_object_free(device);
}

static bool query(const gt_device *device, cl_device_info what, void *place, size_t size,
                  gt_error *error)
{
    return gt_cl_check(clGetDeviceInfo(device->id, what, size, place, NULL), "clGetDeviceInfo",
                       error);
}

static bool open_context(gt_device *device, gt_error *error)
{
    cl_uint alignment_bits = 0;
    if (!query(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, &alignment_bits, sizeof(cl_uint), error) ||
        !query(device, CL_DEVICE_LOCAL_MEM_SIZE, &device->local_bytes, sizeof(cl_ulong), error) ||
        !query(device, CL_DEVICE_IMAGE_SUPPORT, &device->has_images, sizeof(cl_bool), error))
        return false;
    device->alignment_bytes = alignment_bits >= 8 ? alignment_bits / 8 : 1;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int status = CL_SUCCESS;
    device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
    return gt_cl_check(status, "clCreateContext", error);
}

static gt_device *device_new(const gt_device_info *info, gt_error *error)
{
    gt_device *device = gt_object_new(sizeof *device);
    if (gt_cl_find(info, device, error) && open_context(device, error))
        return device;
    device_free(device);
    return NULL;
}

static bool attach_thread(gt_device *device, gt_error *error)
{
    (void)device;
    (void)error;
    return true; /* a context belongs to no thread */
}

static size_t view_alignment(const gt_device *device)
{
    return device->alignment_bytes;
}

static gt_queue *queue_new(gt_device *device, bool timed, gt_error *error)
{
    cl_int status = CL_SUCCESS;
    cl_command_queue handle = clCreateCommandQueue(device->context, device->id,
                                                   timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (!gt_cl_check(status, "clCreateCommandQueue", error))
        return NULL;
    gt_queue *queue = gt_object_new(sizeof *queue);
    queue->handle = handle;
    queue->timed = timed;
    return queue;
}

static void queue_free(gt_queue *queue)
{
    if (queue == NULL)
        return;
    clReleaseCommandQueue(queue->handle);
    gt_object_free(queue);
}

static bool finish(gt_queue *queue, gt_error *error)
{
    return gt_cl_check(clFinish(queue->handle), "clFinish", error);
}

static bool seal(gt_lane *lane, gt_error *error)
{
    (void)lane;
    (void)error;
    return true; /* the awaited commands have events of their own */
}

static bool flush(gt_lane *lane, gt_error *error)
{
    return gt_cl_check(clFlush(lane->queue), "clFlush", error);
}

const gt_device_ops gt_opencl_ops = {
    .list = gt_cl_list,
    .device_new = device_new,
    .device_free = device_free,
    .attach_thread = attach_thread,
    .program_new = gt_cl_program_new,
    .program_save = gt_cl_program_save,
    .program_load = gt_cl_program_load,
    .program_hash = gt_cl_program_hash,
    .program_free = gt_cl_program_free,
    .signature = gt_cl_signature,
    .check_image = gt_cl_check_image,
    .kernel_new = gt_cl_kernel_new,
    .empty_kernel_new = gt_cl_empty_kernel_new,
    .kernel_free = gt_cl_kernel_free,
    .kernel_set = gt_cl_kernel_set,
    .memory_new = gt_cl_memory_new,
    .view_new = gt_cl_view_new,
    .view_alignment = view_alignment,
    .memory_free = gt_cl_memory_free,
    .pinned_new = gt_cl_pinned_new,
    .pinned_free = gt_cl_pinned_free,
    .queue_new = queue_new,
    .queue_free = queue_free,
    .finish = finish,
    .lane_new = gt_cl_lane_new,
    .lane_free = gt_cl_lane_free,
    .upload = gt_cl_upload,
    .download = gt_cl_download,
    .copy = gt_cl_copy,
    .fill = gt_cl_fill,
    .map = gt_cl_map,
    .unmap = gt_cl_unmap,
    .launch = gt_cl_launch,
    .graph_begin = gt_cl_graph_begin,
    .graph_end = gt_cl_graph_end,
    .graph_free = gt_cl_graph_free,
    .graph_launch = gt_cl_graph_launch,
    .seal = seal,
    .flush = flush,
    .ready = gt_cl_ready,
    .wait = gt_cl_wait,
    .take_times = gt_cl_take_times,
};
