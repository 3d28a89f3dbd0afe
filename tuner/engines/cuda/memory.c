/* Device memory, and host memory that the device can reach. */
#include <stdlib.h>

#include "engines/cuda/objects.h"

struct gt_pinned {
    gt_device *device;
    void *host;
};

static bool allocate(gt_memory *memory, gt_transfer transfer, gt_error *error)
{
    const gt_cu_driver *cu = &memory->device->cu;
    if (gt_transfer_copies(transfer))
        return gt_cu_check(cu, cu->memory_alloc(&memory->address, memory->bytes),
                           "allocating device memory", error);
    if (transfer != GT_TRANSFER_ZERO_COPY || !memory->device->maps_host_memory)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "CUDA has no %s transfer on this device",
                       gt_transfer_name(transfer));
    return gt_cu_check(cu,
                       cu->host_alloc(&memory->host, memory->bytes, GT_CU_HOST_ALLOC_DEVICE_MAP),
                       "allocating mapped host memory", error) &&
           gt_cu_check(cu, cu->host_address(&memory->address, memory->host, 0),
                       "mapping host memory", error);
}

gt_memory *gt_cuda_memory_new(gt_device *device, const gt_memory_spec *spec, gt_error *error)
{
    if (spec->image) {
        gt_error_set(error, GT_ERROR_UNSUPPORTED, "images are for OpenCL workloads only");
        return NULL;
    }
    gt_memory *memory = gt_cuda_object_new(sizeof *memory, error);
    if (memory == NULL)
        return NULL;
    *memory = (gt_memory){.device = device, .bytes = spec->bytes};
    if (allocate(memory, spec->transfer, error))
        return memory;
    gt_cuda_memory_free(memory);
    return NULL;
}

gt_memory *gt_cuda_view_new(gt_memory *whole, size_t offset, size_t bytes, gt_error *error)
{
    gt_memory *view = gt_cuda_object_new(sizeof *view, error);
    if (view != NULL)
        *view = (gt_memory){
            .device = whole->device,
            .address = whole->address + offset,
            .host = whole->host != NULL ? (char *)whole->host + offset : NULL,
            .bytes = bytes,
            .view = true,
        };
    return view;
}

/* A kernel takes any address inside an allocation. */
size_t gt_cuda_view_alignment(const gt_device *device)
{
    (void)device;
    return 1;
}

void gt_cuda_memory_free(gt_memory *memory)
{
    if (memory != NULL && !memory->view) {
        if (memory->host != NULL)
            memory->device->cu.host_free(memory->host);
        else if (memory->address != 0)
            memory->device->cu.memory_free(memory->address);
    }
    free(memory);
}

gt_pinned *gt_cuda_pinned_new(gt_device *device, size_t bytes, void **host, gt_error *error)
{
    gt_pinned *pinned = gt_cuda_object_new(sizeof *pinned, error);
    if (pinned == NULL)
        return NULL;
    if (!gt_cu_check(&device->cu, device->cu.host_alloc(host, bytes, 0), "allocating pinned memory",
                     error)) {
        free(pinned);
        return NULL;
    }
    *pinned = (gt_pinned){device, *host};
    return pinned;
}

void gt_cuda_pinned_free(gt_pinned *pinned)
{
    if (pinned != NULL)
        pinned->device->cu.host_free(pinned->host);
    free(pinned);
}
