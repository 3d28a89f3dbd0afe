/* Buffers and images for each transfer mode, and pinned host memory. */
#include <stdlib.h>
#include <string.h>

#include "engines/opencl/internal.h"

enum {
    MEM_LOCATION_HOST_NV = 1 << 0,
    MEM_FORCE_HOST_MEMORY_INTEL = 1 << 20,
};

typedef cl_mem(CL_API_CALL *create_buffer_nv)(cl_context context, cl_mem_flags flags,
                                              cl_bitfield flags_nv, size_t size, void *host,
                                              cl_int *status);

struct gt_pinned {
    gt_arena arena;
    cl_command_queue queue;
    cl_mem handle;
    void *host;
};

static cl_mem create_nvidia_host_buffer(const gt_device *device, size_t bytes, gt_error *error)
{
    void *address = clGetExtensionFunctionAddressForPlatform(device->platform, "clCreateBufferNV");
    if (address == NULL) {
        gt_error_set(error, GT_ERROR_UNSUPPORTED, "the driver has no clCreateBufferNV");
        return NULL;
    }
    create_buffer_nv create = NULL;
    memcpy(&create, &address, sizeof create);
    cl_int status = CL_SUCCESS;
    cl_mem handle =
        create(device->context, CL_MEM_READ_WRITE, MEM_LOCATION_HOST_NV, bytes, NULL, &status);
    return gt_cl_check(status, "clCreateBufferNV", error) ? handle : NULL;
}

static cl_mem create_image(const gt_device *device, const gt_memory_spec *spec, cl_mem_flags flags,
                           void *host, gt_error *error)
{
    static const cl_channel_type types[GT_SCALAR_COUNT] = {
        [GT_CHAR] = CL_SIGNED_INT8,   [GT_UCHAR] = CL_UNSIGNED_INT8,
        [GT_SHORT] = CL_SIGNED_INT16, [GT_USHORT] = CL_UNSIGNED_INT16,
        [GT_INT] = CL_SIGNED_INT32,   [GT_UINT] = CL_UNSIGNED_INT32,
        [GT_HALF] = CL_HALF_FLOAT,    [GT_FLOAT] = CL_FLOAT};
    static const cl_channel_type fractions[GT_SCALAR_COUNT] = {[GT_CHAR] = CL_SNORM_INT8,
                                                               [GT_UCHAR] = CL_UNORM_INT8,
                                                               [GT_SHORT] = CL_SNORM_INT16,
                                                               [GT_USHORT] = CL_UNORM_INT16};
    static const cl_channel_order orders[] = {0, CL_R, CL_RG, CL_RGB, CL_RGBA};
    const bool across_link =
        spec->transfer == GT_TRANSFER_ZERO_COPY && device->zero_copy != GT_CL_ZERO_COPY_SHARED;
    if (!device->has_images || across_link) {
        gt_error_set(error, GT_ERROR_UNSUPPORTED, "the device has no images%s",
                     device->has_images ? " in host memory, which zero_copy needs" : "");
        return NULL;
    }
    const cl_image_format format = {spec->bgra ? CL_BGRA : orders[spec->channels],
                                    (spec->normalized ? fractions : types)[spec->scalar]};
    const cl_image_desc shape = {.image_type = spec->depth > 0 ? CL_MEM_OBJECT_IMAGE3D
                                                               : CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = spec->width,
                                 .image_height = spec->height,
                                 .image_depth = spec->depth};
    cl_int status = CL_SUCCESS;
    cl_mem handle = clCreateImage(device->context, flags, &format, &shape, host, &status);
    return gt_cl_check(status, "clCreateImage", error) ? handle : NULL;
}

static cl_mem create_object(const gt_device *device, const gt_memory_spec *spec, void *host,
                            gt_error *error)
{
    const bool zero_copy = spec->transfer == GT_TRANSFER_ZERO_COPY;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    if (host != NULL)
        flags |= CL_MEM_USE_HOST_PTR;
    else if (zero_copy && device->zero_copy == GT_CL_ZERO_COPY_INTEL)
        flags |= MEM_FORCE_HOST_MEMORY_INTEL;
    else if (!gt_transfer_copies(spec->transfer))
        flags |= CL_MEM_ALLOC_HOST_PTR;
    if (spec->image)
        return create_image(device, spec, flags, host, error);
    if (zero_copy && device->zero_copy == GT_CL_ZERO_COPY_NVIDIA)
        return create_nvidia_host_buffer(device, spec->bytes, error);
    cl_int status = CL_SUCCESS;
    cl_mem handle = clCreateBuffer(device->context, flags, spec->bytes, host, &status);
    return gt_cl_check(status, "clCreateBuffer", error) ? handle : NULL;
}

static gt_memory *wrap(const gt_device *device, cl_mem handle, const gt_memory_spec *spec)
{
    gt_memory *memory = gt_object_new(sizeof *memory);
    memory->handle = memory->whole = handle;
    memory->alignment_bytes = device->alignment_bytes;
    memory->spec = *spec;
    return memory;
}

static void CL_CALLBACK free_host_memory(cl_mem handle, void *host)
{
    (void)handle;
    free(host);
}

gt_memory *gt_cl_memory_new(gt_device *device, const gt_memory_spec *spec, gt_error *error)
{
    void *host = NULL;
    const bool ours =
        spec->transfer == GT_TRANSFER_HOST_PTR ||
        (spec->transfer == GT_TRANSFER_ZERO_COPY && device->zero_copy == GT_CL_ZERO_COPY_HOST_PTR);
    if (ours && (host = gt_bulk_new(spec->bytes, error)) == NULL)
        return NULL;
    cl_mem handle = create_object(device, spec, host, error);
    /* A driver may use the host's memory for a while after the buffer is released. */
    if (handle != NULL && host != NULL &&
        !gt_cl_check(clSetMemObjectDestructorCallback(handle, free_host_memory, host),
                     "clSetMemObjectDestructorCallback", error)) {
        clReleaseMemObject(handle);
        handle = NULL;
    }
    if (handle != NULL)
        return wrap(device, handle, spec);
    free(host);
    return NULL;
}

gt_memory *gt_cl_view_new(gt_memory *whole, size_t offset, size_t bytes, gt_error *error)
{
    const cl_buffer_region region = {whole->offset + offset, bytes};
    cl_int status = CL_SUCCESS;
    cl_mem handle = NULL;
    if (region.origin % whole->alignment_bytes == 0)
        handle = clCreateSubBuffer(whole->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    if (!gt_cl_check(status, "clCreateSubBuffer", error))
        return NULL;
    gt_memory *view = gt_object_new(sizeof *view);
    view->handle = handle;
    view->whole = whole->whole;
    view->offset = region.origin;
    view->alignment_bytes = whole->alignment_bytes;
    view->spec = (gt_memory_spec){.transfer = whole->spec.transfer, .bytes = bytes};
    return view;
}

void gt_cl_memory_free(gt_memory *memory)
{
    if (memory == NULL)
        return;
    if (memory->handle != NULL)
        clReleaseMemObject(memory->handle);
    gt_object_free(memory);
}

/* OpenCL has no call for pinned memory: drivers pin what backs a buffer of this kind. */
static bool map_pinned(gt_device *device, size_t bytes, gt_pinned *pinned, gt_error *error)
{
    cl_int status = CL_SUCCESS;
    if (device->housekeeping == NULL)
        device->housekeeping = clCreateCommandQueue(device->context, device->id, 0, &status);
    if (!gt_cl_check(status, "clCreateCommandQueue", error))
        return false;
    pinned->queue = device->housekeeping;
    pinned->handle = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                    bytes, NULL, &status);
    if (!gt_cl_check(status, "clCreateBuffer", error))
        return false;
    pinned->host = clEnqueueMapBuffer(pinned->queue, pinned->handle, CL_TRUE,
                                      CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &status);
    return gt_cl_check(status, "clEnqueueMapBuffer", error);
}

gt_pinned *gt_cl_pinned_new(gt_device *device, size_t bytes, void **host, gt_error *error)
{
    gt_pinned *pinned = gt_object_new(sizeof *pinned);
    if (!map_pinned(device, bytes, pinned, error)) {
        gt_cl_pinned_free(pinned);
        return NULL;
    }
    *host = pinned->host;
    return pinned;
}

void gt_cl_pinned_free(gt_pinned *pinned)
{
    if (pinned == NULL)
        return;
    if (pinned->host != NULL) {
        clEnqueueUnmapMemObject(pinned->queue, pinned->handle, pinned->host, 0, NULL, NULL);
        clFinish(pinned->queue);
    }
    if (pinned->handle != NULL)
        clReleaseMemObject(pinned->handle);
    gt_object_free(pinned);
}
