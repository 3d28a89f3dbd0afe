/* The stand-in's device, context, memory and modules. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

enum {
    MOST_NOTES = 256,
    NOTE_BYTES = 96,
    MOST_BLOCKS = 1024,
    MEMORY_BYTES = 1 << 30,
};

typedef struct block {
    char *host;
    gt_cu_address address;
    size_t bytes;
    bool pinned;
} block;

struct gt_cu_module {
    gt_cu_function blend;
    gt_cu_function other;
};

/* The driver's interface leaves its state nowhere else to live. */
static struct {
    pthread_mutex_t lock;
    gt_cu_status sticky;
    char notes[MOST_NOTES][NOTE_BYTES];
    size_t note_count;
    block blocks[MOST_BLOCKS];
    size_t block_count;
    size_t device_bytes;
} driver = {.lock = PTHREAD_MUTEX_INITIALIZER};
static _Thread_local bool has_context;
static _Thread_local bool had_context; /* before the last push */

gt_cu_status enter(void)
{
    pthread_mutex_lock(&driver.lock);
    return has_context ? driver.sticky : INVALID_CONTEXT;
}

gt_cu_status leave(gt_cu_status status)
{
    pthread_mutex_unlock(&driver.lock);
    return status;
}

void poison_context(void)
{
    driver.sticky = LAUNCH_FAILED;
}

void note(const char *format, ...)
{
    const char *path = getenv("STAND_IN_LOG");
    if (path == NULL || driver.note_count == MOST_NOTES)
        return;
    char *line = driver.notes[driver.note_count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, NOTE_BYTES, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < driver.note_count; i++) {
        if (strcmp(driver.notes[i], line) == 0)
            return;
    }
    driver.note_count++;
    FILE *file = fopen(path, "ae");
    if (file != NULL) {
        fprintf(file, "%s\n", line);
        fclose(file);
    }
}

gt_cu_status cuInit(unsigned flags)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible != NULL && visible[0] == '\0')
        return GT_CU_NO_DEVICE;
    return flags == 0 ? GT_CU_SUCCESS : GT_CU_INVALID_VALUE;
}

/* NVRTC calls this to reach the driver's cache, and does without if it fails. */
gt_cu_status cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    *table = NULL;
    return GT_CU_INVALID_VALUE;
}

gt_cu_status cuDriverGetVersion(int *version)
{
    const char *given = getenv("STAND_IN_API");
    *version = given != NULL ? (int)strtol(given, NULL, 10) : 13000;
    return GT_CU_SUCCESS;
}

gt_cu_status cuGetErrorName(gt_cu_status status, const char **name)
{
    *name = status == LAUNCH_FAILED     ? "CUDA_ERROR_LAUNCH_FAILED"
            : status == GT_CU_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE"
                                        : NULL;
    return *name != NULL ? GT_CU_SUCCESS : GT_CU_INVALID_VALUE;
}

gt_cu_status cuGetErrorString(gt_cu_status status, const char **text)
{
    return cuGetErrorName(status, text);
}

gt_cu_status cuDeviceGetCount(int *count)
{
    *count = 1;
    return GT_CU_SUCCESS;
}

gt_cu_status cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return GT_CU_SUCCESS;
}

static gt_cu_status check_device(int device)
{
    return device == 0 ? GT_CU_SUCCESS : GT_CU_INVALID_VALUE;
}

gt_cu_status cuDeviceGetName(char *name, int bytes, int device)
{
    snprintf(name, (size_t)bytes, "Stand-in GPU");
    return check_device(device);
}

gt_cu_status cuDeviceGetUuid_v2(uint8_t *uuid, int device)
{
    for (int i = 0; i < GT_CU_UUID_BYTES; i++)
        uuid[i] = (uint8_t)(0x11 * i);
    return check_device(device);
}

gt_cu_status cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = MEMORY_BYTES;
    return check_device(device);
}

gt_cu_status cuDeviceGetAttribute(int *value, gt_cu_device_attribute attribute, int device)
{
    static const int values[] = {
        [GT_CU_MULTIPROCESSORS] = 4,  [GT_CU_CAN_MAP_HOST_MEMORY] = 1,
        [GT_CU_PCI_BUS] = 0xfb,       [GT_CU_PCI_DOMAIN] = 0xe,
        [GT_CU_CAPABILITY_MAJOR] = 8, [GT_CU_SHARED_BYTES_OPT_IN] = 96 << 10,
    };
    *value = values[attribute];
    return check_device(device);
}

gt_cu_status cuDevicePrimaryCtxRetain(gt_cu_context **context, int device)
{
    *context = (gt_cu_context *)&driver;
    return check_device(device);
}

gt_cu_status cuDevicePrimaryCtxRelease_v2(int device)
{
    return check_device(device);
}

gt_cu_status cuCtxSetCurrent(gt_cu_context *context)
{
    has_context = context == (gt_cu_context *)&driver;
    return GT_CU_SUCCESS;
}

gt_cu_status cuCtxGetCurrent(gt_cu_context **context)
{
    *context = has_context ? (gt_cu_context *)&driver : NULL;
    return GT_CU_SUCCESS;
}

gt_cu_status cuCtxPushCurrent_v2(gt_cu_context *context)
{
    had_context = has_context;
    return cuCtxSetCurrent(context);
}

gt_cu_status cuCtxPopCurrent_v2(gt_cu_context **context)
{
    const gt_cu_status status = cuCtxGetCurrent(context);
    has_context = had_context;
    return status;
}

gt_cu_status cuCtxGetDevice(int *device)
{
    *device = 0;
    return has_context ? GT_CU_SUCCESS : INVALID_CONTEXT;
}

static const block *block_of(gt_cu_address address, size_t bytes)
{
    for (size_t i = 0; i < driver.block_count; i++) {
        const block *at = &driver.blocks[i];
        if (address >= at->address && address + bytes <= at->address + at->bytes)
            return at;
    }
    return NULL;
}

char *reach(gt_cu_address address, size_t bytes)
{
    const block *at = block_of(address, bytes);
    return at != NULL ? at->host + (address - at->address) : NULL;
}

bool is_pinned(const void *host)
{
    return block_of((uintptr_t)host, 1) != NULL;
}

static size_t free_bytes(void)
{
    const char *given = getenv("STAND_IN_FREE_BYTES");
    return given != NULL ? strtoul(given, NULL, 10) - driver.device_bytes : MEMORY_BYTES;
}

static gt_cu_status allocate(size_t bytes, bool pinned, block *made)
{
    const gt_cu_status status = enter();
    if (status != GT_CU_SUCCESS || bytes == 0)
        return leave(status != GT_CU_SUCCESS ? status : GT_CU_INVALID_VALUE);
    const bool fits = bytes <= (pinned ? MEMORY_BYTES : free_bytes());
    char *host = fits && driver.block_count < MOST_BLOCKS ? malloc(bytes) : NULL;
    if (host == NULL)
        return leave(GT_CU_OUT_OF_MEMORY);
    *made = (block){host, (uintptr_t)host | (pinned ? 0 : DEVICE_TAG), bytes, pinned};
    driver.blocks[driver.block_count++] = *made;
    driver.device_bytes += pinned ? 0 : bytes;
    return leave(GT_CU_SUCCESS);
}

static void remove_block(const block *at)
{
    free(at->host);
    driver.device_bytes -= at->pinned ? 0 : at->bytes;
    driver.blocks[at - driver.blocks] = driver.blocks[driver.block_count - 1];
    driver.block_count--;
}

/* As in the real driver, it waits for the device. */
static gt_cu_status release(gt_cu_address address, bool pinned, bool waits)
{
    gt_cu_status status = enter();
    const block *at = block_of(address, 1);
    if (at == NULL || at->address != address || at->pinned != pinned)
        abort();
    if (status == GT_CU_SUCCESS && waits)
        status = drain_all();
    remove_block(at);
    return leave(status);
}

gt_cu_status cuDevicePrimaryCtxReset_v2(int device)
{
    (void)enter();
    (void)drain_all();
    while (driver.block_count > 0)
        remove_block(driver.blocks);
    return leave(check_device(device));
}

gt_cu_status cuMemGetInfo_v2(size_t *available, size_t *total)
{
    const gt_cu_status status = enter();
    *available = free_bytes();
    *total = MEMORY_BYTES;
    return leave(status);
}

gt_cu_status cuPointerGetAttributes(unsigned count, const unsigned *attributes, void **values,
                                    gt_cu_address address)
{
    enum {
        TYPE = 2,
        IS_MANAGED = 8,
        START = 11,
        BYTES = 12
    };
    (void)enter();
    const block *found = block_of(address, 1);
    const block at = found != NULL ? *found : (block){0};
    for (unsigned i = 0; i < count; i++) {
        if (attributes[i] == TYPE || attributes[i] == IS_MANAGED)
            *(unsigned *)values[i] = attributes[i] != TYPE || found == NULL ? 0 : at.pinned ? 1 : 2;
        else if (attributes[i] == START || attributes[i] == BYTES)
            *(uint64_t *)values[i] = attributes[i] == START ? at.address : at.bytes;
    }
    return leave(GT_CU_SUCCESS);
}

gt_cu_status cuMemAlloc_v2(gt_cu_address *address, size_t bytes)
{
    block made = {0};
    const gt_cu_status status = allocate(bytes, false, &made);
    *address = made.address;
    return status;
}

gt_cu_status cuMemFree_v2(gt_cu_address address)
{
    return release(address, false, true);
}

gt_cu_status cuMemAllocAsync(gt_cu_address *address, size_t bytes, gt_cu_stream *stream)
{
    (void)stream;
    return cuMemAlloc_v2(address, bytes);
}

gt_cu_status cuMemFreeAsync(gt_cu_address address, gt_cu_stream *stream)
{
    const gt_cu_status status = cuStreamSynchronize(stream);
    return status != GT_CU_SUCCESS ? status : release(address, false, false);
}

gt_cu_status cuMemHostAlloc(void **host, size_t bytes, unsigned flags)
{
    (void)flags;
    block made = {0};
    const gt_cu_status status = allocate(bytes, true, &made);
    *host = made.host;
    return status;
}

gt_cu_status cuMemFreeHost(void *host)
{
    return release((uintptr_t)host, true, true);
}

gt_cu_status cuMemHostGetDevicePointer_v2(gt_cu_address *address, void *host, unsigned flags)
{
    const gt_cu_status status = enter();
    *address = (uintptr_t)host;
    return leave(flags == 0 && is_pinned(host) ? status : GT_CU_INVALID_VALUE);
}

gt_cu_status cuModuleLoadDataEx(gt_cu_module **module, const void *image, unsigned option_count,
                                const gt_cu_jit_option *options, void **values)
{
    const gt_cu_status status = enter();
    const bool cubin = strncmp(image, "\177ELF", 4) == 0;
    const bool fat = strncmp(image, "\x50\xed\x55\xba", 4) == 0;
    if (!cubin && !fat && strstr(image, ".version") == NULL) {
        if (option_count == 2 && options[0] == GT_CU_JIT_ERROR_LOG)
            snprintf(values[0], (uintptr_t)values[1], "Missing .version directive");
        return leave(GT_CU_INVALID_PTX);
    }
    if (status != GT_CU_SUCCESS)
        return leave(status);
    note("load %s", cubin ? "cubin" : "ptx");
    *module = malloc(sizeof **module);
    if (*module == NULL)
        return leave(GT_CU_OUT_OF_MEMORY);
    **module = (gt_cu_module){{true, 48 << 10}, {false, 48 << 10}};
    return leave(GT_CU_SUCCESS);
}

gt_cu_status cuModuleLoadData(gt_cu_module **module, const void *image)
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

gt_cu_status cuModuleUnload(gt_cu_module *module)
{
    free(module);
    return GT_CU_SUCCESS;
}

gt_cu_status cuModuleGetFunction(gt_cu_function **function, gt_cu_module *module, const char *name)
{
    const gt_cu_status status = enter();
    note("function %s", name);
    *function = strstr(name, "blend") != NULL ? &module->blend : &module->other;
    return leave(status);
}

gt_cu_status cuFuncGetAttribute(int *value, gt_cu_function_attribute attribute,
                                gt_cu_function *function)
{
    *value = attribute == GT_CU_MOST_THREADS                ? MOST_THREADS
             : attribute == GT_CU_MOST_DYNAMIC_SHARED_BYTES ? function->shared_bytes
                                                            : 0;
    return GT_CU_SUCCESS;
}

gt_cu_status cuFuncSetAttribute(gt_cu_function *function, gt_cu_function_attribute attribute,
                                int value)
{
    const gt_cu_status status = enter();
    if (attribute == GT_CU_MOST_DYNAMIC_SHARED_BYTES)
        function->shared_bytes = value;
    return leave(status);
}

gt_cu_status cuFuncGetParamInfo(gt_cu_function *function, size_t index, size_t *offset,
                                size_t *bytes)
{
    *offset = 8 * index;
    *bytes = index < 2 ? 8 : 4;
    return function->is_blend && index < 3 ? GT_CU_SUCCESS : GT_CU_INVALID_VALUE;
}
