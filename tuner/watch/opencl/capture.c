/* OpenCL's programs, kernels and commands, as entries of a capture's log. */
#include "watch/opencl/capture.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "watch/capture/store.h"
#include "watch/handles.h"
#include "watch/hash.h"
#include "watch/opencl/arguments.h"
#include "watch/opencl/capture_memory.h"

enum {
    NAME_BYTES = 1024,
    MOST_DEVICES = 64,
};

typedef struct program {
    gt_handle handle;
    gt_logged_code logged; /* its code is fetched at its first launch */
    bool is_reloaded;      /* from a binary whose source was seen */
} program;

typedef struct argument {
    size_t bytes;
    void *value; /* NULL for local memory and the like */
    bool is_shared_memory;
} argument;

typedef struct kernel {
    gt_handle handle;
    argument *arguments;
    size_t count;
} kernel;

static gt_handles programs;
static gt_handles origins; /* programs too, by the hash of a binary that they gave out */
static gt_handles kernels;

static void note_build(const gt_api_call *call)
{
    const bool links = gt_call_has(call, GT_CALL_MAKES_PROGRAM);
    program *built = links ? NULL : gt_handles_find(&programs, call->object);
    if (built != NULL && built->is_reloaded)
        return;
    built = gt_handles_add(&programs, links ? gt_call_made(call) : call->object, sizeof *built);
    char folder[PATH_MAX];
    if (built != NULL)
        built->logged =
            (gt_logged_code){.options = gt_store_keep_text(call->text),
                             .origin = gt_store_keep_text(getcwd(folder, sizeof folder)),
                             .is_binary = links};
}

static gt_content keep_source(cl_program handle)
{
    size_t bytes = 0;
    (void)GT_CL(clGetProgramInfo)(handle, CL_PROGRAM_SOURCE, 0, NULL, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (text != NULL && bytes > 0)
        (void)GT_CL(clGetProgramInfo)(handle, CL_PROGRAM_SOURCE, bytes, text, NULL);
    const gt_content content = gt_store_keep_text(text);
    free(text);
    return content;
}

static void *key_of(const void *binary, size_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)(uintptr_t)gt_hash_bytes(bytes, binary, bytes);
}

/* Libraries compile once, and make their programs from the binary. */
static void note_binaries(const gt_api_call *call)
{
    const program *built = gt_handles_find(&programs, call->object);
    void *const *binaries = call->query.value;
    size_t sizes[MOST_DEVICES] = {0};
    if (call->function != GT_CL_clGetProgramInfo || call->query.name != CL_PROGRAM_BINARIES ||
        binaries == NULL || built == NULL || built->logged.is_binary)
        return;
    gt_logged_code logged = built->logged;
    logged.code = logged.code != 0 ? logged.code : keep_source(call->object);
    (void)GT_CL(clGetProgramInfo)(call->object, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    for (size_t i = 0; logged.code != 0 && i < MOST_DEVICES; i++) {
        program *origin =
            sizes[i] > 0 && binaries[i] != NULL
                ? gt_handles_add(&origins, key_of(binaries[i], sizes[i]), sizeof *origin)
                : NULL;
        if (origin != NULL)
            origin->logged = logged;
    }
}

static void note_program(const gt_api_call *call)
{
    const gt_cl_sources *given = call->more;
    const program *origin =
        call->function == GT_CL_clCreateProgramWithBinary
            ? gt_handles_find(&origins, key_of(given->parts[0], given->lengths[0]))
            : NULL;
    program *made = gt_handles_add(&programs, gt_call_made(call), sizeof *made);
    if (made != NULL && origin != NULL) {
        made->logged = origin->logged;
        made->is_reloaded = true;
    }
}

static gt_content keep_binary(cl_program handle, cl_device_id device)
{
    __typeof__(clGetProgramInfo) *ask = GT_CL(clGetProgramInfo);
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t sizes[MOST_DEVICES] = {0}, list_bytes = 0;
    void *binaries[MOST_DEVICES] = {0};
    (void)ask(handle, CL_PROGRAM_DEVICES, sizeof devices, devices, &list_bytes);
    (void)ask(handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL);
    size_t own = 0;
    /* Some drivers don't skip a device that is given no room. */
    for (size_t i = 0; i < MOST_DEVICES && devices[i] != NULL; i++) {
        binaries[i] = malloc(sizes[i] + 1);
        own = devices[i] == device ? i : own;
    }
    const bool has = sizes[own] > 0 && binaries[own] != NULL &&
                     ask(handle, CL_PROGRAM_BINARIES, list_bytes, binaries, NULL) == CL_SUCCESS;
    const gt_content content = has ? gt_store_keep(binaries[own], sizes[own]) : 0;
    for (size_t i = 0; i < MOST_DEVICES; i++)
        free(binaries[i]);
    return content;
}

static gt_logged_code code_of(cl_kernel handle, cl_device_id device)
{
    cl_program owner = NULL;
    (void)GT_CL(clGetKernelInfo)(handle, CL_KERNEL_PROGRAM, sizeof(cl_program), &owner, NULL);
    program *built = gt_handles_find(&programs, owner);
    if (built == NULL)
        return (gt_logged_code){0};
    gt_logged_code *logged = &built->logged;
    if (logged->code == 0 && !logged->is_binary)
        logged->code = keep_source(owner);
    if (logged->code == 0) {
        logged->is_binary = true;
        logged->code = keep_binary(owner, device);
    }
    return *logged;
}

/* A new kernel at an old one's address sets every argument again, so none is ever forgotten. */
static void set_argument(void *handle, size_t index, argument given)
{
    kernel *self = gt_handles_find(&kernels, handle);
    self = self != NULL ? self : gt_handles_add(&kernels, handle, sizeof *self);
    if (self == NULL || index >= GT_MOST_OPERANDS)
        return;
    if (index >= self->count) {
        argument *grown = realloc(self->arguments, (index + 1) * sizeof *grown);
        if (grown == NULL)
            return;
        memset(grown + self->count, 0, (index + 1 - self->count) * sizeof *grown);
        self->arguments = grown;
        self->count = index + 1;
    }
    void *copy = given.value != NULL ? malloc(given.bytes) : NULL;
    if (copy != NULL)
        memcpy(copy, given.value, given.bytes);
    free(self->arguments[index].value);
    self->arguments[index] = (argument){given.bytes, copy, given.is_shared_memory};
}

static void clone_arguments(const gt_api_call *call)
{
    const kernel *original = gt_handles_find(&kernels, call->object);
    for (size_t i = 0; original != NULL && i < original->count; i++)
        set_argument(gt_call_made(call), i, original->arguments[i]);
}

static void add_argument(gt_entry *entry, const argument *given)
{
    void *handle = NULL;
    if (given->value != NULL && given->bytes == sizeof handle)
        memcpy(&handle, given->value, sizeof handle);
    if (given->is_shared_memory)
        (void)gt_entry_add(entry, GT_OPERAND_FOREIGN, 0);
    else if (given->value == NULL)
        (void)gt_entry_add(entry, GT_OPERAND_NOTHING, given->bytes);
    else if (!gt_cl_capture_operand(entry, handle))
        gt_entry_add_value(entry, given->value, given->bytes);
}

static void describe_range(const gt_call_operands *range, gt_logged *head)
{
    head->dimensions = (uint32_t)range->dimensions;
    for (size_t i = 0; i < range->dimensions; i++) {
        head->global[i] = range->global[i];
        head->local[i] = range->local != NULL ? range->local[i] : 0;
        head->offset[i] = range->offset != NULL ? range->offset[i] : 0;
    }
}

static bool describe_launch(const gt_api_call *call, gt_entry *entry)
{
    static const size_t one = 1;
    static const gt_call_operands task = {.dimensions = 1, .global = &one, .local = &one};
    const gt_call_operands *range = call->function == GT_CL_clEnqueueTask ? &task : call->operands;
    const kernel *self = gt_handles_find(&kernels, call->object);
    char name[NAME_BYTES] = "", device_name[NAME_BYTES] = "";
    cl_device_id device = NULL;
    cl_uint count = 0;
    if (range == NULL) {
        gt_entry_refuse(entry, "");
        return true;
    }
    /* These would fail or do nothing. */
    if (range->dimensions > GT_LENGTH(entry->head.global) || range->global == NULL ||
        GT_CL(clGetKernelInfo)(call->object, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) != 0)
        return false;
    for (size_t i = 0; i < range->dimensions; i++) {
        if (range->global[i] == 0)
            return false;
    }
    (void)GT_CL(clGetKernelInfo)(call->object, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name,
                                 NULL);
    (void)GT_CL(clGetCommandQueueInfo)(call->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
                                       NULL);
    (void)GT_CL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof device_name - 1, device_name, NULL);
    entry->head.kind = GT_LOGGED_LAUNCH;
    entry->head.program = code_of(call->object, device);
    entry->head.device = gt_store_keep_text(device_name);
    gt_entry_name(entry, name);
    describe_range(range, &entry->head);
    for (size_t i = 0; i < count; i++)
        add_argument(entry, self != NULL && i < self->count
                                ? &self->arguments[i]
                                : &(argument){.is_shared_memory = true});
    return true;
}

/* A buffer that is copied to or from an image has no origin, and its rows lie close. */
static gt_logged_place place_of(const gt_call_place *given, const size_t *region)
{
    gt_logged_place place = {.row_bytes = given->row_bytes > 0 ? given->row_bytes : region[0]};
    place.slice_bytes = given->slice_bytes > 0 ? given->slice_bytes : place.row_bytes * region[1];
    for (size_t i = 0; given->origin != NULL && i < GT_LENGTH(place.origin); i++)
        place.origin[i] = given->origin[i];
    return place;
}

static void describe_region(const gt_call_operands *given, gt_entry *entry)
{
    const gt_logged_place places[] = {place_of(&given->to_place, given->region),
                                      place_of(&given->from_place, given->region)};
    entry->head.dimensions = GT_LENGTH(entry->head.global);
    for (size_t i = 0; i < entry->head.dimensions; i++)
        entry->head.global[i] = given->region[i];
    entry->head.bytes = 0;
    gt_entry_add_value(entry, places, sizeof places);
}

static bool describe_device_copy(const gt_api_call *call, gt_entry *entry)
{
    const gt_call_operands *given = call->operands;
    if (call->function == GT_CL_clEnqueueMigrateMemObjects)
        return false;
    if (given == NULL || !gt_cl_capture_operand(entry, given->to) ||
        entry->operands[0].kind != GT_OPERAND_MEMORY ||
        (given->value == NULL && !gt_cl_capture_operand(entry, given->from))) {
        gt_entry_refuse(entry, "");
        return true;
    }
    if (given->value != NULL)
        gt_entry_add_value(entry, given->value, given->value_bytes);
    entry->head.kind = given->value != NULL ? GT_LOGGED_FILL : GT_LOGGED_COPY;
    entry->head.offset[0] = given->to_offset;
    entry->head.offset[1] = given->from_offset;
    entry->head.bytes = call->bytes;
    if (given->region != NULL)
        describe_region(given, entry);
    return true;
}

static bool describe(const gt_api_call *call, gt_entry *entry)
{
    const gt_call_operands *given = call->operands;
    if (call->kind == GT_CALL_LAUNCH)
        return describe_launch(call, entry);
    if (call->kind == GT_CALL_DEVICE_COPY)
        return describe_device_copy(call, entry);
    if (gt_kind_is_command(call->kind))
        return gt_cl_capture_transfer(call, entry);
    if (call->kind == GT_CALL_BUILD)
        note_build(call);
    else if (call->kind == GT_CALL_PROGRAM_NEW)
        note_program(call);
    else if (call->kind == GT_CALL_PROGRAM_QUERY)
        note_binaries(call);
    else if (call->function == GT_CL_clCloneKernel)
        clone_arguments(call);
    else if (call->kind == GT_CALL_ARGUMENT)
        set_argument(given->to, given->index,
                     (argument){given->value_bytes, (void *)given->value,
                                call->function == GT_CL_clSetKernelArgSVMPointer});
    else
        return gt_cl_capture_object(call, entry);
    return false;
}

const gt_capture_api gt_opencl_capture = {describe, gt_cl_capture_read};
