#include "watch/opencl/capture_memory.h"

#include "watch/driver.h"
#include "watch/handles.h"
#include "watch/opencl/real.h"

#define ASK(function, object, name, answer)                                                        \
    (void)GT_CL(function)(object, name, sizeof(answer), &(answer), NULL)

/* An entry stays until its handle is used for another object. */
typedef struct object {
    gt_handle handle;
    gt_operand_kind kind;
    gt_tracked own;
    gt_tracked *whole; /* its own, unless it is a sub-buffer */
    size_t offset;
    size_t bytes;
    gt_logged_sampler sampler;
    bool has_host_pointer;
    size_t bytes_mapped_to_write;
} object;

static gt_handles objects;

static bool describe_format(cl_image_format format, gt_logged_image *image)
{
    static const struct {
        cl_channel_type type;
        char name[sizeof image->type];
        bool normalized;
    } types[] = {
        {CL_SIGNED_INT8, "char", false},   {CL_UNSIGNED_INT8, "uchar", false},
        {CL_SIGNED_INT16, "short", false}, {CL_UNSIGNED_INT16, "ushort", false},
        {CL_SIGNED_INT32, "int", false},   {CL_UNSIGNED_INT32, "uint", false},
        {CL_SNORM_INT8, "char", true},     {CL_UNORM_INT8, "uchar", true},
        {CL_SNORM_INT16, "short", true},   {CL_UNORM_INT16, "ushort", true},
        {CL_HALF_FLOAT, "half", false},    {CL_FLOAT, "float", false},
    };
    const cl_channel_order order = format.image_channel_order;
    image->bgra = order == CL_BGRA;
    image->channels = order == CL_RGBA || image->bgra ? 4 : order == CL_RG ? 2 : order == CL_R;
    for (size_t i = 0; i < GT_LENGTH(types); i++) {
        if (types[i].type != format.image_channel_data_type)
            continue;
        memcpy(image->type, types[i].name, sizeof image->type);
        image->normalized = types[i].normalized;
    }
    return image->channels > 0 && image->type[0] != '\0';
}

static bool describe_image(cl_mem handle, cl_mem_object_type type, gt_tracked *memory)
{
    cl_image_format format = {0};
    size_t size[3] = {0}, element_bytes = 0;
    if (type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE3D)
        return false;
    ASK(clGetImageInfo, handle, CL_IMAGE_FORMAT, format);
    ASK(clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE, element_bytes);
    ASK(clGetImageInfo, handle, CL_IMAGE_WIDTH, size[0]);
    ASK(clGetImageInfo, handle, CL_IMAGE_HEIGHT, size[1]);
    if (type == CL_MEM_OBJECT_IMAGE3D)
        ASK(clGetImageInfo, handle, CL_IMAGE_DEPTH, size[2]);
    for (size_t i = 0; i < GT_LENGTH(size); i++)
        memory->image.size[i] = size[i];
    memory->bytes = element_bytes * size[0] * size[1] * (size[2] > 0 ? size[2] : 1);
    return describe_format(format, &memory->image);
}

static void describe_sampler(cl_sampler handle, object *made)
{
    cl_bool normalized = CL_FALSE;
    cl_filter_mode filter = 0;
    cl_addressing_mode addressing = CL_ADDRESS_NONE;
    ASK(clGetSamplerInfo, handle, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    ASK(clGetSamplerInfo, handle, CL_SAMPLER_FILTER_MODE, filter);
    ASK(clGetSamplerInfo, handle, CL_SAMPLER_ADDRESSING_MODE, addressing);
    made->kind = GT_OPERAND_SAMPLER;
    made->sampler = (gt_logged_sampler){normalized != CL_FALSE, filter == CL_FILTER_LINEAR,
                                        (uint8_t)(addressing - CL_ADDRESS_NONE)};
}

static void describe_memory(const gt_api_call *call, cl_mem handle, object *made)
{
    const object *parent = call->object != NULL ? gt_handles_find(&objects, call->object) : NULL;
    cl_mem_object_type type = 0;
    ASK(clGetMemObjectInfo, handle, CL_MEM_TYPE, type);
    ASK(clGetMemObjectInfo, handle, CL_MEM_SIZE, made->bytes);
    made->own = gt_tracked_make(handle, made->bytes);
    made->whole = &made->own;
    made->kind = GT_OPERAND_FOREIGN;
    if (type == CL_MEM_OBJECT_BUFFER && parent != NULL) {
        ASK(clGetMemObjectInfo, handle, CL_MEM_OFFSET, made->offset);
        made->whole = parent->whole;
        made->kind = parent->kind;
    } else if (call->object == NULL &&
               (type == CL_MEM_OBJECT_BUFFER || describe_image(handle, type, &made->own))) {
        made->bytes = made->own.bytes;
        made->kind = GT_OPERAND_MEMORY;
    }
}

static bool add_transfer(gt_entry *entry, gt_logged_kind kind, const object *memory, size_t offset,
                         size_t bytes)
{
    entry->head.kind = kind;
    entry->head.bytes = entry->head.bytes > 0 ? entry->head.bytes : bytes;
    gt_entry_add_memory(entry, memory->whole, memory->offset + offset, bytes);
    return true;
}

bool gt_cl_capture_object(const gt_api_call *call, gt_entry *entry)
{
    void *handle = gt_call_made(call);
    const bool is_sampler = call->function == GT_CL_clCreateSampler ||
                            call->function == GT_CL_clCreateSamplerWithProperties;
    const bool is_memory = (call->kind == GT_CALL_ALLOCATE || call->kind == GT_CALL_MEMORY_SHARE) &&
                           call->function != GT_CL_clSVMAlloc;
    object *made = is_sampler || is_memory ? gt_handles_add(&objects, handle, sizeof *made) : NULL;
    if (made == NULL)
        return false;
    if (is_sampler) {
        describe_sampler(handle, made);
        return false;
    }
    cl_mem_flags flags = 0;
    describe_memory(call, handle, made);
    ASK(clGetMemObjectInfo, handle, CL_MEM_FLAGS, flags);
    made->has_host_pointer = (flags & CL_MEM_USE_HOST_PTR) != 0;
    entry->head.transfer = made->has_host_pointer ? GT_LOGGED_HOST_PTR : GT_LOGGED_PAGEABLE;
    return made->kind == GT_OPERAND_MEMORY && made->whole == &made->own &&
           (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0 &&
           add_transfer(entry, GT_LOGGED_UPLOAD, made, 0, made->bytes);
}

/* A map for reading is a download, and the end of one for writing an upload. */
static bool describe_mapping(const gt_api_call *call, object *memory, gt_entry *entry)
{
    entry->head.transfer = memory->has_host_pointer ? GT_LOGGED_HOST_PTR : GT_LOGGED_MAPPED;
    if (call->kind == GT_CALL_UNMAP) {
        entry->head.bytes = memory->bytes_mapped_to_write;
        memory->bytes_mapped_to_write = 0;
        return entry->head.bytes > 0 &&
               add_transfer(entry, GT_LOGGED_UPLOAD, memory, 0, memory->bytes);
    }
    if (call->options & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
        memory->bytes_mapped_to_write = call->bytes > 0 ? call->bytes : memory->bytes;
    return (call->options & CL_MAP_READ) != 0 &&
           add_transfer(entry, GT_LOGGED_DOWNLOAD, memory, 0, memory->bytes);
}

bool gt_cl_capture_transfer(const gt_api_call *call, gt_entry *entry)
{
    object *memory = gt_handles_find(&objects, call->object);
    if (memory == NULL || memory->kind != GT_OPERAND_MEMORY)
        return false;
    entry->head.bytes = call->bytes;
    if (!gt_kind_is_copy(call->kind))
        return describe_mapping(call, memory, entry);
    const bool is_plain = call->host != NULL;
    entry->head.transfer =
        gt_call_has(call, GT_CALL_PAGEABLE) ? GT_LOGGED_PAGEABLE : GT_LOGGED_PINNED;
    entry->head.returns_early = !gt_call_has(call, GT_CALL_BLOCKING);
    return add_transfer(entry, call->kind == GT_CALL_UPLOAD ? GT_LOGGED_UPLOAD : GT_LOGGED_DOWNLOAD,
                        memory, is_plain ? call->offset : 0,
                        is_plain ? call->bytes : memory->bytes);
}

bool gt_cl_capture_operand(gt_entry *entry, const void *handle)
{
    const object *found = gt_handles_find(&objects, handle);
    if (found != NULL && found->kind == GT_OPERAND_MEMORY)
        gt_entry_add_memory(entry, found->whole, found->offset, found->bytes);
    else if (found != NULL)
        gt_entry_add(entry, found->kind, 0)->sampler = found->sampler;
    return found != NULL;
}

/* By way of a buffer of the library's own if the program has shut the host out. */
bool gt_cl_capture_read(const gt_api_call *call, const gt_tracked *memory, void *to)
{
    static const size_t origin[3];
    const uint64_t *size = memory->image.size;
    const size_t region[3] = {size[0], size[1], size[2] > 0 ? size[2] : 1};
    cl_command_queue queue = call->queue;
    cl_mem_flags flags = 0;
    if ((call->wait_count > 0 &&
         GT_CL(clWaitForEvents)((cl_uint)call->wait_count, (const cl_event *)call->waits) != 0) ||
        GT_CL(clFinish)(queue) != CL_SUCCESS)
        return false;
    ASK(clGetMemObjectInfo, memory->handle, CL_MEM_FLAGS, flags);
    if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0)
        return (size[0] > 0 ? GT_CL(clEnqueueReadImage)(queue, memory->handle, CL_TRUE, origin,
                                                        region, 0, 0, to, 0, NULL, NULL)
                            : GT_CL(clEnqueueReadBuffer)(queue, memory->handle, CL_TRUE, 0,
                                                         memory->bytes, to, 0, NULL, NULL)) == 0;
    cl_mem copy = GT_CL(clCreateBuffer)(call->driver->context_of(call), CL_MEM_READ_WRITE,
                                        memory->bytes, NULL, NULL);
    if (copy == NULL)
        return false;
    const cl_int status = size[0] > 0
                              ? GT_CL(clEnqueueCopyImageToBuffer)(queue, memory->handle, copy,
                                                                  origin, region, 0, 0, NULL, NULL)
                              : GT_CL(clEnqueueCopyBuffer)(queue, memory->handle, copy, 0, 0,
                                                           memory->bytes, 0, NULL, NULL);
    const bool ok = status == CL_SUCCESS &&
                    gt_cl_capture_read(call, &(gt_tracked){copy, .bytes = memory->bytes}, to);
    (void)GT_CL(clReleaseMemObject)(copy);
    return ok;
}
