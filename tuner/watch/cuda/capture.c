/* CUDA's memory, modules and commands, as entries of a capture's log. */
#include "watch/cuda/capture.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "watch/capture/store.h"
#include "watch/cuda/describe.h"
#include "watch/cuda/driver.h"
#include "watch/cuda/image.h"
#include "watch/cuda/real.h"
#include "watch/handles.h"

enum {
    NAME_BYTES = 256,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
    EXTRA_BUFFER = 1,
};
static const uint32_t wrapper_magic = 0x466243b1;
static const uint32_t fat_magic = 0xba55ed50;

typedef struct allocation {
    struct allocation *next;
    gt_tracked tracked;
} allocation;

/* A module, a library, or a kernel of one. */
typedef struct code {
    gt_handle handle;
    gt_logged_code logged;
    bool has_no_context; /* a library's kernel */
    char name[];
} code;

static allocation *allocations; /* plain ones on the device */
static gt_handles codes;

static gt_tracked *memory_at(const void *address)
{
    for (allocation *one = allocations; one != NULL; one = one->next) {
        if ((uintptr_t)address - (uintptr_t)one->tracked.handle < one->tracked.bytes)
            return &one->tracked;
    }
    return NULL;
}

static size_t offset_in(const gt_tracked *memory, const void *address)
{
    return (uintptr_t)address - (uintptr_t)memory->handle;
}

static void forget_memory(const void *start)
{
    allocation **link = &allocations;
    while (*link != NULL && (*link)->tracked.handle != start)
        link = &(*link)->next;
    allocation *found = *link;
    if (found != NULL)
        *link = found->next;
    free(found);
}

static bool note_allocation(const gt_api_call *call, gt_entry *entry)
{
    void *start = gt_call_made(call);
    const size_t bytes =
        call->function == GT_CU_cuMemAllocPitch_v2 ? gt_cu_memory_at(start).bytes : call->bytes;
    const bool is_plain =
        !gt_call_has(call, GT_CALL_HOST_VISIBLE) && !(call->options & GT_CU_ON_HOST);
    forget_memory(start);
    allocation *added = is_plain ? malloc(sizeof *added) : NULL;
    if (added != NULL) {
        *added = (allocation){allocations, gt_tracked_make(start, bytes)};
        allocations = added;
    }
    entry->head.kind = GT_LOGGED_ALLOCATION;
    gt_entry_add(entry, GT_OPERAND_FOREIGN, bytes)->address = (uintptr_t)start;
    return true;
}

static bool starts_with_magic(const char *image, uint32_t magic)
{
    return strncmp(image, (const char *)&magic, sizeof magic) == 0;
}

static gt_content keep_image(const char *image)
{
    if (starts_with_magic(image, wrapper_magic))
        memcpy((void *)&image, image + sizeof(uint64_t), sizeof image);
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t bytes;
    } fat;
    if (!starts_with_magic(image, fat_magic))
        return gt_store_keep(image, gt_cuda_image_bytes(image));
    memcpy(&fat, image, sizeof fat);
    return gt_store_keep(image, fat.header_bytes + fat.bytes);
}

static gt_content keep_file(const char *path)
{
    struct stat status;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const size_t length = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return 0;
    const gt_content content = gt_store_keep(bytes, length);
    munmap(bytes, length);
    return content;
}

static void note_module(const gt_api_call *call)
{
    const bool is_file = call->conclude == gt_cu_conclude_file;
    code *added = gt_handles_add(&codes, gt_call_made(call), sizeof *added + 1);
    if (added != NULL)
        added->logged =
            (gt_logged_code){is_file ? keep_file(call->text) : keep_image(call->text),
                             .origin = is_file ? 0 : gt_store_keep_text(gt_object_path(call->text)),
                             .is_binary = true};
}

static void note_kernel(const gt_api_call *call)
{
    const code *from = gt_handles_find(&codes, call->object);
    if (from == NULL || (call->text == NULL && gt_call_made(call) == call->object))
        return;
    const gt_logged_code logged = from->logged;
    const char *name = call->text != NULL ? call->text : from->name;
    code *added = gt_handles_add(&codes, gt_call_made(call), sizeof *added + strlen(name) + 1);
    if (added == NULL)
        return;
    added->logged = logged;
    added->has_no_context = call->function == GT_CU_cuLibraryGetKernel;
    memcpy(added->name, name, strlen(name) + 1);
}

/* A kernel may use all that follows a pointer. */
static void add_argument(gt_entry *entry, const void *value, size_t bytes)
{
    void *address = NULL;
    if (bytes == sizeof address)
        memcpy(&address, value, sizeof address);
    gt_tracked *memory = memory_at(address);
    if (memory != NULL)
        gt_entry_add_memory(entry, memory, offset_in(memory, address),
                            memory->bytes - offset_in(memory, address));
    else if (address != NULL && gt_cu_memory_at(address).type != GT_CU_MEMORY_UNKNOWN)
        (void)gt_entry_add(entry, GT_OPERAND_FOREIGN, 0);
    else
        gt_entry_add_value(entry, value, bytes);
}

/* The driver ends the list by calling the next index invalid. */
static bool add_arguments(const gt_api_call *call, const code *kernel, gt_entry *entry)
{
    const gt_call_operands *given = call->operands;
    const char *packed = NULL;
    for (void **at = given->extra; at != NULL && at[0] != NULL; at += 2)
        packed = (uintptr_t)at[0] == EXTRA_BUFFER ? at[1] : packed;
    for (size_t i = 0; i <= GT_MOST_OPERANDS; i++) {
        size_t offset = 0, bytes = 0;
        const CUresult status = kernel->has_no_context
                                    ? GT_CU(cuKernelGetParamInfo)(call->object, i, &offset, &bytes)
                                    : GT_CU(cuFuncGetParamInfo)(call->object, i, &offset, &bytes);
        if (status != 0 || (given->values == NULL && packed == NULL))
            return status == GT_CU_ERROR_INVALID_VALUE;
        add_argument(entry, given->values != NULL ? given->values[i] : packed + offset, bytes);
    }
    return true;
}

/* False if it has attributes, such as clusters. */
static bool describe_range(const gt_call_operands *given, gt_logged *head)
{
    struct {
        unsigned grid[3], block[3], shared_bytes;
        void *stream, *attributes;
        unsigned attribute_count;
    } config = {0};
    if (given->config != NULL)
        memcpy(&config, given->config, sizeof config);
    head->bytes = given->shared_bytes + config.shared_bytes;
    for (uint32_t i = 0; i < GT_LENGTH(head->global); i++) {
        head->local[i] = given->local != NULL ? given->local[i] : config.block[i];
        head->global[i] =
            head->local[i] * (given->global != NULL ? given->global[i] : config.grid[i]);
        head->dimensions = i == 0 || head->global[i] > 1 ? i + 1 : head->dimensions;
    }
    return config.attribute_count == 0;
}

static void describe_device(gt_logged *head)
{
    CUdevice device = 0;
    char name[NAME_BYTES] = "";
    int major = 0, minor = 0;
    (void)GT_CU(cuCtxGetDevice)(&device);
    (void)GT_CU(cuDeviceGetName)(name, sizeof name - 1, device);
    (void)GT_CU(cuDeviceGetAttribute)(&major, ATTRIBUTE_MAJOR, device);
    (void)GT_CU(cuDeviceGetAttribute)(&minor, ATTRIBUTE_MINOR, device);
    head->device = gt_store_keep_text(name);
    head->architecture = (uint32_t)(10 * major + minor);
}

static void describe_launch(const gt_api_call *call, gt_entry *entry)
{
    const code *kernel = gt_handles_find(&codes, call->object);
    if (call->operands == NULL) {
        gt_entry_refuse(entry, "");
    } else if (kernel == NULL) {
        gt_entry_refuse(entry, "of a kernel whose code wasn't seen to be loaded");
    } else if (!describe_range(call->operands, &entry->head)) {
        gt_entry_refuse(entry, "with attributes");
    } else if (!add_arguments(call, kernel, entry)) {
        gt_entry_refuse(entry, "on a driver that doesn't tell a kernel's parameters, as those for "
                               "CUDA 12.4 and later do");
    } else {
        entry->head.kind = GT_LOGGED_LAUNCH;
        entry->head.program = kernel->logged;
        gt_entry_name(entry, kernel->name);
        describe_device(&entry->head);
    }
}

static void describe_transfer(const gt_api_call *call, gt_entry *entry)
{
    gt_tracked *memory = memory_at(call->object);
    if (memory == NULL) {
        gt_entry_refuse(entry, "with a module's variable, an array or managed memory");
        return;
    }
    const size_t offset = offset_in(memory, call->object);
    entry->head.kind = call->kind == GT_CALL_UPLOAD ? GT_LOGGED_UPLOAD : GT_LOGGED_DOWNLOAD;
    entry->head.bytes = call->bytes;
    entry->head.transfer =
        gt_call_has(call, GT_CALL_PAGEABLE) ? GT_LOGGED_PAGEABLE : GT_LOGGED_PINNED;
    gt_entry_add_memory(entry, memory, offset,
                        call->host != NULL ? call->bytes : memory->bytes - offset);
}

static void describe_device_copy(const gt_api_call *call, gt_entry *entry)
{
    const gt_cu_ends *ends = call->more;
    gt_call_operands given = call->operands != NULL ? *call->operands : (gt_call_operands){0};
    if (ends != NULL)
        given = (gt_call_operands){gt_cu_pointer(ends->to), gt_cu_pointer(ends->from),
                                   .bytes = call->bytes};
    gt_tracked *to = memory_at(given.to);
    gt_tracked *from = memory_at(given.from);
    if (to == NULL || (from == NULL && given.value == NULL)) {
        gt_entry_refuse(entry, "");
        return;
    }
    entry->head.kind = from != NULL ? GT_LOGGED_COPY : GT_LOGGED_FILL;
    entry->head.bytes = given.bytes;
    entry->head.offset[0] = offset_in(to, given.to);
    entry->head.offset[1] = from != NULL ? offset_in(from, given.from) : 0;
    gt_entry_add_memory(entry, to, 0, to->bytes);
    if (from != NULL)
        gt_entry_add_memory(entry, from, 0, from->bytes);
    else
        gt_entry_add_value(entry, given.value, given.value_bytes);
}

static bool describe(const gt_api_call *call, gt_entry *entry)
{
    if (call->kind == GT_CALL_ALLOCATE)
        return note_allocation(call, entry);
    if (call->kind == GT_CALL_LAUNCH)
        describe_launch(call, entry);
    else if (call->kind == GT_CALL_DEVICE_COPY)
        describe_device_copy(call, entry);
    else if (gt_kind_is_copy(call->kind))
        describe_transfer(call, entry);
    else if (call->kind == GT_CALL_FREE)
        forget_memory(call->object);
    else if (call->kind == GT_CALL_KERNEL_NEW)
        note_kernel(call);
    else if (call->kind == GT_CALL_BUILD && call->made != NULL && call->text != NULL &&
             call->driver->library == &gt_cuda_library)
        note_module(call);
    return gt_kind_is_command(call->kind);
}

static bool read_memory(const gt_api_call *call, const gt_tracked *memory, void *to)
{
    (void)call;
    return GT_CU(cuCtxSynchronize)() == 0 &&
           GT_CU(cuMemcpyDtoH_v2)(to, (uintptr_t)memory->handle, memory->bytes) == 0;
}

const gt_capture_api gt_cuda_capture = {describe, read_memory};
