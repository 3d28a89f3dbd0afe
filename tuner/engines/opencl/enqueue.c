/* The commands of a request. */
#include "engines/opencl/internal.h"

static const size_t origin[3] = {0, 0, 0};

#define SLICES(memory) ((memory)->spec.depth > 0 ? (memory)->spec.depth : 1)
#define REGION(memory)                                                                             \
    ((const size_t[3]){(memory)->spec.width, (memory)->spec.height, SLICES(memory)})

static gt_cl_watch watch_if(bool awaited, gt_cl_watch watch)
{
    return awaited ? watch : GT_CL_WATCH_NONE;
}

bool gt_cl_upload(gt_lane *lane, gt_memory *to, const void *from, size_t bytes, bool awaited,
                  gt_error *error)
{
    const bool blocks = (lane->blocking & GT_BLOCKING_UPLOADS) != 0;
    const gt_cl_watch watch = watch_if(awaited, GT_CL_WATCH_TRANSFER);
    cl_event *event = gt_cl_event_place(lane, watch);
    if (to->spec.image) {
        const cl_int status = clEnqueueWriteImage(lane->queue, to->handle, blocks, origin,
                                                  REGION(to), 0, 0, from, 0, NULL, event);
        return gt_cl_enqueued(lane, watch, status, "clEnqueueWriteImage", error);
    }
    const cl_int status = clEnqueueWriteBuffer(lane->queue, to->whole, blocks, to->offset, bytes,
                                               from, 0, NULL, event);
    return gt_cl_enqueued(lane, watch, status, "clEnqueueWriteBuffer", error);
}

bool gt_cl_download(gt_lane *lane, void *to, gt_memory *from, size_t bytes, bool awaited,
                    gt_error *error)
{
    const bool blocks = (lane->blocking & GT_BLOCKING_DOWNLOADS) != 0;
    const gt_cl_watch watch = watch_if(awaited && !blocks, GT_CL_WATCH_TRANSFER);
    cl_event *event = gt_cl_event_place(lane, watch);
    if (from->spec.image) {
        const cl_int status = clEnqueueReadImage(lane->queue, from->handle, blocks, origin,
                                                 REGION(from), 0, 0, to, 0, NULL, event);
        return gt_cl_enqueued(lane, watch, status, "clEnqueueReadImage", error);
    }
    const cl_int status = clEnqueueReadBuffer(lane->queue, from->whole, blocks, from->offset, bytes,
                                              to, 0, NULL, event);
    return gt_cl_enqueued(lane, watch, status, "clEnqueueReadBuffer", error);
}

bool gt_cl_copy(gt_lane *lane, gt_memory *to, size_t to_offset, gt_memory *from, size_t from_offset,
                size_t bytes, bool awaited, gt_error *error)
{
    if (lane->recording != NULL)
        return gt_cl_record_copy(lane->recording, to, to_offset, from, from_offset, bytes, error);
    const gt_cl_watch watch = watch_if(awaited, GT_CL_WATCH_WORK);
    cl_event *event = gt_cl_event_place(lane, watch);
    if (to->spec.image) {
        const cl_int status = clEnqueueCopyImage(lane->queue, from->handle, to->handle, origin,
                                                 origin, REGION(to), 0, NULL, event);
        return gt_cl_enqueued(lane, watch, status, "clEnqueueCopyImage", error);
    }
    const cl_int status =
        clEnqueueCopyBuffer(lane->queue, from->whole, to->whole, from->offset + from_offset,
                            to->offset + to_offset, bytes, 0, NULL, event);
    return gt_cl_enqueued(lane, watch, status, "clEnqueueCopyBuffer", error);
}

static cl_int fill_image(gt_lane *lane, gt_memory *image, const void *pattern, cl_event *event)
{
    static const double full_scales[GT_SCALAR_COUNT] = {[GT_CHAR] = INT8_MAX,
                                                        [GT_UCHAR] = UINT8_MAX,
                                                        [GT_SHORT] = INT16_MAX,
                                                        [GT_USHORT] = UINT16_MAX};
    const double value = gt_scalar_load(image->spec.scalar, pattern);
    union {
        cl_float real[4];
        cl_uint whole[4];
    } colour;
    for (size_t i = 0; i < 4; i++) {
        if (image->spec.normalized)
            colour.real[i] = (cl_float)(value / full_scales[image->spec.scalar]);
        else if (gt_scalar_is_real(image->spec.scalar))
            colour.real[i] = (cl_float)value;
        else
            colour.whole[i] = (cl_uint)(int64_t)value;
    }
    return clEnqueueFillImage(lane->queue, image->handle, &colour, origin, REGION(image), 0, NULL,
                              event);
}

bool gt_cl_fill(gt_lane *lane, gt_memory *memory, const void *pattern, size_t pattern_bytes,
                bool awaited, gt_error *error)
{
    if (lane->recording != NULL)
        return gt_cl_record_fill(lane->recording, memory, pattern, pattern_bytes, error);
    const gt_cl_watch watch = watch_if(awaited, GT_CL_WATCH_WORK);
    cl_event *event = gt_cl_event_place(lane, watch);
    if (memory->spec.image)
        return gt_cl_enqueued(lane, watch, fill_image(lane, memory, pattern, event),
                              "clEnqueueFillImage", error);
    const cl_int status = clEnqueueFillBuffer(lane->queue, memory->whole, pattern, pattern_bytes,
                                              memory->offset, memory->spec.bytes, 0, NULL, event);
    return gt_cl_enqueued(lane, watch, status, "clEnqueueFillBuffer", error);
}

bool gt_cl_map(gt_lane *lane, gt_memory *memory, gt_access access, void **host, gt_error *error)
{
    static const cl_map_flags flags[] = {CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION,
                                         CL_MAP_READ | CL_MAP_WRITE};
    cl_event *event = gt_cl_event_place(lane, GT_CL_WATCH_MAP);
    cl_int status = CL_SUCCESS;
    if (!memory->spec.image) {
        *host = clEnqueueMapBuffer(lane->queue, memory->handle, CL_FALSE, flags[access], 0,
                                   memory->spec.bytes, 0, NULL, event, &status);
        return gt_cl_enqueued(lane, GT_CL_WATCH_MAP, status, "clEnqueueMapBuffer", error);
    }
    size_t row_bytes = 0;
    size_t slice_bytes = 0;
    *host = clEnqueueMapImage(lane->queue, memory->handle, CL_FALSE, flags[access], origin,
                              REGION(memory), &row_bytes, &slice_bytes, 0, NULL, event, &status);
    if (!gt_cl_enqueued(lane, GT_CL_WATCH_MAP, status, "clEnqueueMapImage", error))
        return false;
    return (row_bytes * memory->spec.height * SLICES(memory) == memory->spec.bytes &&
            (memory->spec.depth == 0 || slice_bytes == row_bytes * memory->spec.height)) ||
           GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the driver pads the rows of a mapped image");
}

bool gt_cl_unmap(gt_lane *lane, gt_memory *memory, void *host, gt_error *error)
{
    const cl_int status = clEnqueueUnmapMemObject(lane->queue, memory->handle, host, 0, NULL,
                                                  gt_cl_event_place(lane, GT_CL_WATCH_NONE));
    return gt_cl_enqueued(lane, GT_CL_WATCH_NONE, status, "clEnqueueUnmapMemObject", error);
}

bool gt_cl_launch(gt_lane *lane, gt_kernel *kernel, const gt_range *range, bool awaited,
                  gt_error *error)
{
    if (!kernel->local_size_checked && !gt_cl_kernel_check_local_size(kernel, error))
        return false;
    if (lane->recording != NULL)
        return gt_cl_record_launch(lane->recording, kernel, range, error);
    const gt_cl_watch kernel_watch = watch_if(awaited, GT_CL_WATCH_WORK);
    const bool has_offset = (range->offset[0] | range->offset[1] | range->offset[2]) != 0;
    const cl_int status = clEnqueueNDRangeKernel(lane->queue, kernel->handle, range->dimensions,
                                                 has_offset ? range->offset : NULL, range->global,
                                                 range->local[0] != 0 ? range->local : NULL, 0,
                                                 NULL, gt_cl_event_place(lane, kernel_watch));
    if (status == CL_OUT_OF_RESOURCES)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                       "%s needs more registers or local memory than the device has for this "
                       "work-group (CL_OUT_OF_RESOURCES)",
                       kernel->name);
    return gt_cl_enqueued(lane, kernel_watch, status, "clEnqueueNDRangeKernel", error);
}
