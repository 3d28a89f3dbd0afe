/* Lists devices, and opens one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "engines/cuda/objects.h"

#define PLATFORM "CUDA"

void *gt_cuda_object_new(size_t bytes, gt_error *error)
{
    void *object = calloc(1, bytes);
    if (object == NULL)
        gt_error_set(error, GT_ERROR_FAILED, "out of host memory");
    return object;
}

/* 0 if the driver doesn't know it. */
static int attribute(const gt_cu_driver *cu, int handle, gt_cu_device_attribute which)
{
    int value = 0;
    return cu->device_attribute(&value, which, handle) == GT_CU_SUCCESS ? value : 0;
}

/* The first word that looks like "580.178.04", or NULL. */
static const char *version_in_file(gt_arena *arena, const char *path)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return NULL;
    const char *version = NULL;
    char word[64];
    while (version == NULL && fscanf(file, "%63s", word) == 1) {
        if (strchr(word, '.') != NULL && word[strspn(word, "0123456789.")] == '\0')
            version = gt_arena_copy(arena, word);
    }
    fclose(file);
    return version;
}

/* Such as 13000 for CUDA 13.0. */
static int api_version(const gt_cu_driver *cu)
{
    int version = 0;
    return cu->version(&version) == GT_CU_SUCCESS ? version : 0;
}

static const char *driver_version(gt_arena *arena, const gt_cu_driver *cu)
{
    static const char *const files[] = {"/sys/module/nvidia/version",
                                        "/proc/driver/nvidia/version"};
    for (size_t i = 0; i < GT_COUNT(files); i++) {
        const char *version = version_in_file(arena, files[i]);
        if (version != NULL)
            return version;
    }
    const int api = api_version(cu);
    return gt_arena_format(arena, "CUDA %d.%d", api / 1000, api % 1000 / 10);
}

static const char *uuid_text(gt_arena *arena, const gt_cu_driver *cu, int handle)
{
    uint8_t uuid[GT_CU_UUID_BYTES];
    if (cu->device_uuid(uuid, handle) != GT_CU_SUCCESS)
        return "";
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < sizeof uuid; i++)
        gt_text_format(&text, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", uuid[i]);
    return gt_text_string(&text);
}

static bool identify(gt_arena *arena, const gt_cu_driver *cu, int index, int *handle,
                     const char **name, gt_error *error)
{
    char bytes[256] = "";
    if (!gt_cu_check(cu, cu->device_get(handle, index), "listing devices", error) ||
        !gt_cu_check(cu, cu->device_name(bytes, sizeof bytes - 1, *handle), "naming a device",
                     error))
        return false;
    *name = gt_text_clean(arena, bytes, strlen(bytes));
    return true;
}

static bool describe(gt_arena *arena, const gt_cu_driver *cu, int index, gt_device_info *info,
                     gt_error *error)
{
    int handle = 0;
    const char *name = NULL;
    size_t bytes = 0;
    if (!identify(arena, cu, index, &handle, &name, error) ||
        !gt_cu_check(cu, cu->device_memory(&bytes, handle), "sizing a device's memory", error))
        return false;
    const bool integrated = attribute(cu, handle, GT_CU_INTEGRATED) != 0;
    *info = (gt_device_info){
        .engine = GT_ENGINE_CUDA,
        .type = integrated ? GT_DEVICE_INTEGRATED_GPU : GT_DEVICE_DISCRETE_GPU,
        .name = name,
        .platform = PLATFORM,
        .driver = driver_version(arena, cu),
        .pci = gt_arena_format(arena, "%04x:%02x:%02x.0", attribute(cu, handle, GT_CU_PCI_DOMAIN),
                               attribute(cu, handle, GT_CU_PCI_BUS),
                               attribute(cu, handle, GT_CU_PCI_DEVICE)),
        .uuid = uuid_text(arena, cu, handle),
        .label = "",
        .compute_units = (uint32_t)attribute(cu, handle, GT_CU_MULTIPROCESSORS),
        .memory_bytes = bytes,
        .largest_buffer_bytes = bytes,
        .shares_host_memory = integrated,
        .has_graphs = cu->has_graphs,
        .transfers = {[GT_TRANSFER_PAGEABLE] = true, [GT_TRANSFER_PINNED] = true},
    };
    info->transfers[GT_TRANSFER_ZERO_COPY] = attribute(cu, handle, GT_CU_CAN_MAP_HOST_MEMORY) != 0;
    return true;
}

static bool open_driver(gt_cu_driver *cu, int *device_count, gt_error *error)
{
    return gt_cu_open(cu, error) &&
           gt_cu_check(cu, cu->device_count(device_count), "counting devices", error);
}

bool gt_cuda_list(gt_arena *arena, gt_machine *machine, gt_error *error)
{
    gt_cu_driver cu;
    int count = 0;
    if (!open_driver(&cu, &count, error))
        return false;
    const size_t first = machine->device_count;
    for (int index = 0; index < count; index++) {
        gt_device_info info;
        if (!describe(arena, &cu, index, &info, error))
            return false;
        for (size_t i = first; i < machine->device_count; i++)
            info.ordinal += strcmp(machine->devices[i].name, info.name) == 0;
        *GT_PUSH(arena, machine->devices, machine->device_count) = info;
    }
    return true;
}

static bool find(gt_arena *arena, gt_device *device, const gt_device_info *info, gt_error *error)
{
    int count = 0;
    if (!open_driver(&device->cu, &count, error))
        return false;
    uint32_t ordinal = 0;
    for (int index = 0; index < count; index++) {
        const char *name = NULL;
        if (!identify(arena, &device->cu, index, &device->handle, &name, error))
            return false;
        if (strcmp(name, info->name) == 0 && ordinal++ == info->ordinal)
            return true;
    }
    return GT_FAIL(error, GT_ERROR_MISSING, "CUDA no longer lists %s", info->name);
}

gt_device *gt_cuda_device_new(const gt_device_info *info, gt_error *error)
{
    gt_device *device = gt_cuda_object_new(sizeof *device, error);
    if (device == NULL)
        return NULL;
    const gt_cu_driver *cu = &device->cu;
    gt_arena arena = {0};
    const bool found = find(&arena, device, info, error);
    gt_arena_release(&arena);
    if (!found ||
        !gt_cu_check(cu, cu->context_retain(&device->context, device->handle), "opening the device",
                     error) ||
        !gt_cuda_attach_thread(device, error)) {
        gt_cuda_device_free(device);
        return NULL;
    }
    device->target.driver_major = api_version(cu) / 1000;
    device->target.architecture = 10 * attribute(cu, device->handle, GT_CU_CAPABILITY_MAJOR) +
                                  attribute(cu, device->handle, GT_CU_CAPABILITY_MINOR);
    device->most_shared_bytes = attribute(cu, device->handle, GT_CU_SHARED_BYTES_OPT_IN);
    device->maps_host_memory = attribute(cu, device->handle, GT_CU_CAN_MAP_HOST_MEMORY) != 0;
    return device;
}

void gt_cuda_device_free(gt_device *device)
{
    if (device == NULL)
        return;
    if (device->empty_module != NULL)
        device->cu.module_unload(device->empty_module);
    if (device->context != NULL)
        device->cu.context_release(device->handle);
    free(device);
}

bool gt_cuda_attach_thread(gt_device *device, gt_error *error)
{
    return gt_cu_check(&device->cu, device->cu.context_set(device->context),
                       "giving a thread the device", error);
}
