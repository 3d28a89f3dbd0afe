/* Devices and their memory, and the GPUs that the CPU can pass for. */
#include "layer.h"

#include <err.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    MEM_LOCATION_HOST_NV = 1,
    MOST_HOST_BUFFERS = 1024
};

typedef struct disguise {
    layer_fault fault;
    const char *name;
    const char *vendor;
    cl_uint vendor_id;
    const char *extension;
} disguise;

static const disguise disguises[] = {
    {FAULT_DISCRETE, "Layer Discrete GPU", "Layer", 0x1234, ""},
    {FAULT_NVIDIA, "Layer NVIDIA-like GPU", "NVIDIA Corporation", 0x10de, "cl_nv_create_buffer"},
    {FAULT_INTEL, "Layer Intel-like GPU", "Intel(R) Corporation", 0x8086,
     "cl_intel_mem_force_host_memory"},
};

static _Atomic(cl_mem) host_buffers[MOST_HOST_BUFFERS];
static _Atomic size_t used_bytes;

static const disguise *worn(void)
{
    for (size_t i = 0; i < sizeof disguises / sizeof *disguises; i++)
        if (layer_planted(disguises[i].fault) != 0)
            return &disguises[i];
    return NULL;
}

static cl_int GetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    ENTER(NO_DETAILS);
    return layer_next->clGetPlatformIDs(room, platforms, count);
}

static cl_int GetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count)
{
    ENTER(NO_DETAILS);
    if (worn() != NULL) {
        if ((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) == 0)
            return CL_DEVICE_NOT_FOUND;
        type = CL_DEVICE_TYPE_CPU;
    }
    return layer_next->clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_int answer_extensions(cl_device_id device, size_t room, void *value, size_t *needed)
{
    char real[8192], all[sizeof real + 64];
    const cl_int status =
        layer_next->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof real, real, NULL);
    if (status != CL_SUCCESS)
        return status;
    snprintf(all, sizeof all, "%s %s %s", real, worn()->extension,
             layer_planted(FAULT_ADDRESSES) != 0 ? "cl_khr_pci_bus_info" : "");
    return layer_answer(all, strlen(all) + 1, room, value, needed);
}

static cl_uint place_of(cl_device_id device)
{
    cl_platform_id platform = NULL;
    cl_device_id all[8] = {0};
    layer_next->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                                NULL);
    layer_next->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 8, all, NULL);
    cl_uint place = 0;
    while (place < 8 && all[place] != device)
        place++;
    return place;
}

static cl_int answer_address(cl_device_id device, size_t room, void *value, size_t *needed)
{
    if (layer_planted(FAULT_ADDRESSES) == 0)
        return CL_INVALID_VALUE;
    return layer_answer((cl_uint[4]){0, place_of(device) + 1}, sizeof(cl_uint[4]), room, value,
                        needed);
}

static cl_int GetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                            size_t *needed)
{
    ENTER("\"name\":%u", name);
    const disguise *gpu =
        layer_planted(FAULT_CPU_BESIDE) != 0 && place_of(device) > 0 ? NULL : worn();
    const cl_device_type type = CL_DEVICE_TYPE_GPU;
    const cl_bool unified = CL_FALSE;
    switch (gpu != NULL ? name : 0) {
    case CL_DEVICE_TYPE:
        return layer_answer(&type, sizeof type, room, value, needed);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return layer_answer(&unified, sizeof unified, room, value, needed);
    case CL_DEVICE_NAME:
        return layer_answer(gpu->name, strlen(gpu->name) + 1, room, value, needed);
    case CL_DEVICE_VENDOR:
        return layer_answer(gpu->vendor, strlen(gpu->vendor) + 1, room, value, needed);
    case CL_DEVICE_VENDOR_ID:
        return layer_answer(&gpu->vendor_id, sizeof gpu->vendor_id, room, value, needed);
    case CL_DEVICE_EXTENSIONS:
        return answer_extensions(device, room, value, needed);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return answer_address(device, room, value, needed);
    default:
        return layer_next->clGetDeviceInfo(device, name, room, value, needed);
    }
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, cl_bitfield nvidia_flags,
                            size_t bytes, void *host, cl_int *status)
{
    const cl_mem_flags ours = layer_planted(FAULT_INTEL) != 0 ? CL_MEM_FORCE_HOST_MEMORY_INTEL : 0;
    cl_mem memory = layer_next->clCreateBuffer(context, flags & ~ours, bytes, host, status);
    layer_log("buffer", "\"memory\":%zu,\"flags\":%lu,\"nvidia_flags\":%lu,\"host\":%zu",
              (size_t)memory, flags, nvidia_flags, (size_t)host);
    return memory;
}

static void give_back(cl_mem memory, void *bytes)
{
    (void)memory;
    used_bytes -= (size_t)bytes;
}

static cl_mem CreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                           cl_int *status)
{
    ENTER_CREATE(status, "\"bytes\":%zu", bytes);
    const size_t limit = layer_planted(FAULT_FREE_BYTES);
    const bool counts = limit > 0 && (flags & CL_MEM_ALLOC_HOST_PTR) == 0;
    if (counts && used_bytes + bytes > limit)
        return layer_refuse(status);
    cl_mem memory = create_buffer(context, flags, 0, bytes, host, status);
    if (counts && memory != NULL) {
        used_bytes += bytes;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the callback's one argument */
        layer_next->clSetMemObjectDestructorCallback(memory, give_back, (void *)bytes);
    }
    return memory;
}

static void replace_host_buffer(cl_mem old, cl_mem new)
{
    for (size_t i = 0; i < MOST_HOST_BUFFERS; i++) {
        cl_mem expected = old;
        if (atomic_compare_exchange_strong(&host_buffers[i], &expected, new))
            return;
    }
    errx(2, "the test layer holds at most %d host buffers", MOST_HOST_BUFFERS);
}

static void forget_host_buffer(cl_mem memory, void *unused)
{
    (void)unused;
    replace_host_buffer(memory, NULL);
}

bool layer_is_nvidia_host_memory(cl_mem memory)
{
    for (size_t i = 0; i < MOST_HOST_BUFFERS; i++)
        if (host_buffers[i] == memory)
            return true;
    return false;
}

static cl_mem CreateBufferNV(cl_context context, cl_mem_flags flags, cl_bitfield nvidia_flags,
                             size_t bytes, void *host, cl_int *status)
{
    ENTER_CREATE(status, "\"bytes\":%zu", bytes);
    cl_mem memory = create_buffer(context, flags, nvidia_flags, bytes, host, status);
    if (memory != NULL && (nvidia_flags & MEM_LOCATION_HOST_NV) != 0) {
        replace_host_buffer(NULL, memory);
        layer_next->clSetMemObjectDestructorCallback(memory, forget_host_buffer, NULL);
    }
    return memory;
}

static void *GetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    if (layer_planted(FAULT_NVIDIA) != 0 && strcmp(name, "clCreateBufferNV") == 0)
        return (void *)CreateBufferNV;
    return layer_next->clGetExtensionFunctionAddressForPlatform(platform, name);
}

void layer_install_devices(cl_icd_dispatch *table)
{
    table->clGetPlatformIDs = GetPlatformIDs;
    table->clGetDeviceIDs = GetDeviceIDs;
    table->clGetDeviceInfo = GetDeviceInfo;
    table->clCreateBuffer = CreateBuffer;
    table->clGetExtensionFunctionAddressForPlatform = GetExtensionFunctionAddressForPlatform;
}
