/* Finds devices, and describes them by name and address: their order can change between runs. */
#include <string.h>

#include "base/text.h"
#include "engines/opencl/internal.h"
#include "host/card.h"

/* Vendors' queries, which older headers lack. */
enum {
    QUERY_UUID_KHR = 0x106A,
    QUERY_PCI_KHR = 0x410F,
    QUERY_PCI_BUS_NV = 0x4008,
    QUERY_PCI_SLOT_NV = 0x4009,
    QUERY_PCI_DOMAIN_NV = 0x400A,
    QUERY_TOPOLOGY_AMD = 0x4037,
    QUERY_BOARD_NAME_AMD = 0x4038,
    MOST_IDS = 128,
};

typedef struct found_device {
    cl_platform_id platform;
    cl_device_id id;
    gt_cl_zero_copy zero_copy;
    gt_device_info info;
} found_device;

typedef struct found_devices {
    found_device *items;
    size_t count;
} found_devices;

#define QUERY(id, what, place)                                                                     \
    (clGetDeviceInfo((id), (what), sizeof(place), &(place), NULL) == CL_SUCCESS)

static const char *tidy(gt_arena *arena, const char *text)
{
    text += strspn(text, " ");
    size_t length = strcspn(text, "\n");
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return gt_text_clean(arena, text, length);
}

static const char *device_text(gt_arena *arena, cl_device_id id, cl_device_info what)
{
    size_t length = 0;
    if (clGetDeviceInfo(id, what, 0, NULL, &length) != CL_SUCCESS)
        return "";
    char *text = GT_NEW(arena, char, length + 1);
    return clGetDeviceInfo(id, what, length, text, NULL) == CL_SUCCESS ? tidy(arena, text) : "";
}

static const char *pci_address(gt_arena *arena, cl_device_id id, const char *extensions)
{
    cl_uint at[4] = {0}; /* domain, bus, device, function */
    uint8_t amd[24] = {0};
    bool known = strstr(extensions, "cl_khr_pci_bus_info") && QUERY(id, QUERY_PCI_KHR, at);
    if (!known && strstr(extensions, "cl_nv_device_attribute_query") &&
        QUERY(id, QUERY_PCI_BUS_NV, at[1]) && QUERY(id, QUERY_PCI_SLOT_NV, at[2])) {
        known = true;
        at[0] = QUERY(id, QUERY_PCI_DOMAIN_NV, at[0]) ? at[0] : 0;
        at[3] = at[2] & 7;
        at[2] >>= 3;
    }
    if (!known && strstr(extensions, "cl_amd_device_attribute_query") &&
        QUERY(id, QUERY_TOPOLOGY_AMD, amd) && amd[0] == 1) /* it has no domain */
        return gt_card_find(arena, "", "amdgpu",
                            gt_arena_format(arena, "%02x:%02x.%x", amd[21], amd[22], amd[23]));
    return known ? gt_arena_format(arena, "%04x:%02x:%02x.%x", at[0], at[1], at[2], at[3]) : "";
}

static const char *uuid(gt_arena *arena, cl_device_id id, const char *extensions)
{
    uint8_t bytes[16] = {0};
    if (strstr(extensions, "cl_khr_device_uuid") == NULL || !QUERY(id, QUERY_UUID_KHR, bytes))
        return "";
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < sizeof bytes; i++)
        gt_text_format(&text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    return gt_text_string(&text);
}

static const char *device_name(gt_arena *arena, cl_device_id id, const char *extensions)
{
    const char *name = device_text(arena, id, CL_DEVICE_NAME);
    const char *board = strstr(extensions, "cl_amd_device_attribute_query") != NULL
                            ? device_text(arena, id, QUERY_BOARD_NAME_AMD)
                            : "";
    return board[0] != '\0' && strncmp(name, "gfx", 3) == 0
               ? gt_arena_format(arena, "%s [%s]", board, name)
               : name;
}

/* A vendor's own way comes first: shared memory doesn't keep a driver from copying. */
static gt_cl_zero_copy zero_copy_way(const char *platform, const char *extensions,
                                     bool shares_host_memory)
{
    if (strstr(extensions, "cl_nv_create_buffer") != NULL)
        return GT_CL_ZERO_COPY_NVIDIA;
    if (strstr(extensions, "cl_intel_mem_force_host_memory") != NULL)
        return GT_CL_ZERO_COPY_INTEL;
    if (strstr(extensions, "cl_amd_device_attribute_query") != NULL)
        return GT_CL_ZERO_COPY_AMD;
    if (!shares_host_memory)
        return GT_CL_ZERO_COPY_NONE;
    return strcmp(platform, "rusticl") == 0 ? GT_CL_ZERO_COPY_HOST_PTR : GT_CL_ZERO_COPY_SHARED;
}

static uint64_t device_size(cl_device_id id, cl_device_info what)
{
    cl_ulong size = 0;
    return QUERY(id, what, size) ? size : 0;
}

static void describe(gt_arena *arena, const char *platform, found_device *device)
{
    cl_device_id id = device->id;
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    cl_uint units = 0;
    const bool cpu = QUERY(id, CL_DEVICE_TYPE, type) && (type & CL_DEVICE_TYPE_CPU) != 0;
    const bool shares = cpu || (QUERY(id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified) && unified);
    const gt_device_type gpu = shares ? GT_DEVICE_INTEGRATED_GPU : GT_DEVICE_DISCRETE_GPU;
    const gt_device_type other = (type & CL_DEVICE_TYPE_GPU) ? gpu : GT_DEVICE_ACCELERATOR;
    const char *extensions = device_text(arena, id, CL_DEVICE_EXTENSIONS);
    device->zero_copy = zero_copy_way(platform, extensions, shares);
    device->info = (gt_device_info){
        .engine = GT_ENGINE_OPENCL,
        .type = cpu ? GT_DEVICE_CPU : other,
        .name = device_name(arena, id, extensions),
        .platform = platform,
        .driver = device_text(arena, id, CL_DRIVER_VERSION),
        .pci = pci_address(arena, id, extensions),
        .uuid = uuid(arena, id, extensions),
        .label = "",
        .compute_units = QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, units) ? units : 0,
        .memory_bytes = device_size(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .largest_buffer_bytes = device_size(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .shares_host_memory = shares,
        .has_graphs = gt_cl_graph_version(arena, id) != 0,
        .transfers = {true, true, true, true, device->zero_copy != GT_CL_ZERO_COPY_NONE},
    };
}

static bool alike(const gt_device_info *a, const gt_device_info *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->platform, b->platform) == 0;
}

static void add_platform(gt_arena *arena, cl_platform_id platform, const char *name,
                         found_devices *found)
{
    cl_device_id ids[MOST_IDS];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_IDS, ids, &count) != CL_SUCCESS)
        return;
    for (size_t i = 0; i < count && i < MOST_IDS; i++) {
        found_device *device = GT_PUSH(arena, found->items, found->count);
        device->platform = platform;
        device->id = ids[i];
        describe(arena, name, device);
        for (const found_device *other = found->items; other < device; other++)
            device->info.ordinal += alike(&other->info, &device->info);
    }
}

/* With a platform's name, leaves the others' devices unstarted. */
static found_devices find_devices(gt_arena *arena, const char *only_platform)
{
    found_devices found = {0};
    cl_platform_id platforms[MOST_IDS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MOST_IDS, platforms, &count) != CL_SUCCESS)
        return found;
    for (size_t i = 0; i < count && i < MOST_IDS; i++) {
        char text[512] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof text - 1, text, NULL);
        const char *name = tidy(arena, text);
        if (only_platform == NULL || strcmp(name, only_platform) == 0)
            add_platform(arena, platforms[i], name, &found);
    }
    return found;
}

bool gt_cl_list(gt_arena *arena, gt_machine *machine, gt_error *error)
{
    const found_devices found = find_devices(arena, NULL);
    for (size_t i = 0; i < found.count; i++)
        *GT_PUSH(arena, machine->devices, machine->device_count) = found.items[i].info;
    return found.count > 0 ||
           GT_FAIL(error, GT_ERROR_MISSING,
                   "no OpenCL device was found. Install a driver; on Debian or Ubuntu:\n"
                   "  NVIDIA   nvidia-opencl-icd (Ubuntu: part of nvidia-driver-NNN)\n"
                   "  Intel    intel-opencl-icd (not in Debian 13: use Intel's own packages)\n"
                   "  AMD      ROCm's runtime, or mesa-opencl-icd and RUSTICL_ENABLE=radeonsi\n"
                   "  any CPU  pocl-opencl-icd");
}

bool gt_cl_find(const gt_device_info *info, gt_device *device, gt_error *error)
{
    const found_devices found = find_devices(&device->arena, info->platform);
    for (size_t i = 0; i < found.count; i++) {
        const found_device *candidate = &found.items[i];
        const bool same = info->pci[0] != '\0' ? strcmp(candidate->info.pci, info->pci) == 0
                                               : candidate->info.ordinal == info->ordinal;
        if (same && alike(&candidate->info, info)) {
            device->platform = candidate->platform;
            device->id = candidate->id;
            device->zero_copy = candidate->zero_copy;
            return true;
        }
    }
    return GT_FAIL(error, GT_ERROR_FAILED, "the driver no longer lists %s", info->name);
}
