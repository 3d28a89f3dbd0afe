#include "watch/cuda/describe.h"

#include <stdio.h>

#include "watch/cuda/driver.h"
#include "watch/cuda/image.h"
#include "watch/cuda/real.h"
#include "watch/gates.h"
#include "watch/hash.h"
#include "watch/ring.h"

enum {
    NAME_BYTES = 256,
    /* The driver puts a pageable upload up to this size into the command, and returns. */
    INLINE_BYTES = 64 << 10,
};

/* Reading such memory is a hundred times slower, or has effects. */
static atomic_bool has_unreadable_memory;

void gt_cu_conclude_context(gt_api_call *call)
{
    const CUdevice device = (CUdevice)call->options;
    char name[NAME_BYTES] = "", pci[NAME_BYTES] = "", text[2 * NAME_BYTES];
    int integrated = 0;
    if (gt_this_process()->segment == NULL)
        return;
    (void)GT_CU(cuDeviceGetName)(name, sizeof name - 1, device);
    (void)GT_CU(cuDeviceGetPCIBusId)(pci, sizeof pci - 1, device);
    (void)GT_CU(cuDeviceGetAttribute)(&integrated, GT_CU_ATTRIBUTE_INTEGRATED, device);
    snprintf(text, sizeof text, "%s\t%s", name, pci);
    gt_ring_put_note((gt_record){.kind = GT_NOTE_DEVICE,
                                 .api = GT_API_CUDA,
                                 .detail = integrated ? GT_NOTED_SHARES_HOST_MEMORY : 0},
                     text);
}

/* The legacy stream is the current context's. */
void gt_cu_describe_context_wait(gt_api_call *call)
{
    if (call->context == NULL || call->context == call->driver->context_of(call))
        call->queue = gt_cu_pointer(GT_CU_LEGACY_STREAM);
}

/* A module is one device's, and a library every device's. */
static uint64_t device_of_load(const gt_api_call *call)
{
    CUdevice device = 0;
    if (call->function != GT_CU_cuLibraryLoadData && call->function != GT_CU_cuLibraryLoadFromFile)
        (void)GT_CU(cuCtxGetDevice)(&device);
    return (uint64_t)device;
}

void gt_cu_conclude_image(gt_api_call *call)
{
    if (gt_this_process()->segment != NULL)
        call->detail =
            gt_hash_bytes(device_of_load(call), call->text, gt_cuda_image_bytes(call->text));
}

void gt_cu_conclude_file(gt_api_call *call)
{
    call->detail = gt_hash_text(device_of_load(call), call->text);
}

void gt_cu_describe_pinning(gt_api_call *call)
{
    if (call->options & GT_CU_WRITE_COMBINED_OR_IO)
        has_unreadable_memory = true;
}

/* The address may be anywhere in the allocation. */
void gt_cu_describe_sharing(gt_api_call *call)
{
    const gt_cu_memory memory = gt_cu_memory_at(call->object);
    if (memory.start != 0)
        call->object = gt_cu_pointer(memory.start);
}

/* A command that is captured only describes work. */
void gt_cu_describe_command(gt_api_call *call)
{
    unsigned state = 0;
    if (!gt_is_gated(call->driver) || GT_CU(cuStreamIsCapturing)(call->queue, &state) != 0 ||
        state == 0)
        return;
    if (call->kind == GT_CALL_DOWNLOAD)
        call->flags |= GT_CALL_HOST_VISIBLE;
    call->flags &= ~(uint32_t)GT_CALL_BLOCKING;
    call->kind = GT_CALL_OTHER;
}

/* One end of a copy. */
typedef struct end {
    unsigned type;
    gt_host_span span; /* starts at the address or the array */
} end;

static end end_at(unsigned type, const void *host, CUdeviceptr address, CUarray array)
{
    char *start = type == GT_CU_MEMORY_HOST    ? (char *)host
                  : type == GT_CU_MEMORY_ARRAY ? (char *)array
                                               : gt_cu_pointer(address);
    return (end){type, {.start = start}};
}

static void shape(end *side, const CUDA_MEMCPY3D *box, size_t pitch, size_t height, size_t x,
                  size_t y, size_t z)
{
    const size_t slice_pitch = pitch * height;
    side->span =
        (gt_host_span){gt_cu_pointer((uintptr_t)side->span.start + x + y * pitch + z * slice_pitch),
                       box->WidthInBytes,
                       box->Height,
                       pitch,
                       box->Depth,
                       slice_pitch};
}

static CUDA_MEMCPY3D box_of(const CUDA_MEMCPY2D *plane)
{
#define BOTH_ENDS(field) .src##field = plane->src##field, .dst##field = plane->dst##field
    return (CUDA_MEMCPY3D){BOTH_ENDS(XInBytes),     BOTH_ENDS(Y),
                           BOTH_ENDS(MemoryType),   BOTH_ENDS(Host),
                           BOTH_ENDS(Device),       BOTH_ENDS(Array),
                           BOTH_ENDS(Pitch),        .WidthInBytes = plane->WidthInBytes,
                           .Height = plane->Height, .Depth = 1};
#undef BOTH_ENDS
}

static void ends_of_box(const CUDA_MEMCPY3D *box, end *to, end *from)
{
    *to = end_at(box->dstMemoryType, box->dstHost, box->dstDevice, box->dstArray);
    *from = end_at(box->srcMemoryType, box->srcHost, box->srcDevice, box->srcArray);
    shape(to, box, box->dstPitch, box->dstHeight, box->dstXInBytes, box->dstY, box->dstZ);
    shape(from, box, box->srcPitch, box->srcHeight, box->srcXInBytes, box->srcY, box->srcZ);
}

/* What the driver says it is: unknown stands for pageable, and device for managed too. */
static unsigned true_type(const end *side)
{
    if (side->type == GT_CU_MEMORY_DEVICE || side->type == GT_CU_MEMORY_ARRAY)
        return GT_CU_MEMORY_DEVICE;
    return gt_cu_memory_type_at(side->span.start);
}

static void describe_host(gt_api_call *call, unsigned type)
{
    const bool is_async = gt_call_has(call, GT_CALL_NAMED_ASYNC);
    const bool pageable = type == GT_CU_MEMORY_UNKNOWN;
    if (pageable)
        call->flags |= GT_CALL_PAGEABLE;
    if (!is_async || (pageable && (call->kind == GT_CALL_DOWNLOAD || call->bytes > INLINE_BYTES)))
        call->flags |= GT_CALL_BLOCKING;
    if (type == GT_CU_MEMORY_DEVICE ||
        (!pageable && has_unreadable_memory && call->kind == GT_CALL_UPLOAD))
        call->span.start = NULL;
}

static void describe_ends(gt_api_call *call, const gt_cu_ends *ends)
{
    end to = {call->kind == GT_CALL_UPLOAD ? GT_CU_MEMORY_DEVICE : GT_CU_MEMORY_UNIFIED,
              gt_linear_span(gt_cu_pointer(ends->to), call->bytes)};
    end from = {call->kind == GT_CALL_DOWNLOAD ? GT_CU_MEMORY_DEVICE : GT_CU_MEMORY_UNIFIED,
                gt_linear_span(gt_cu_pointer(ends->from), call->bytes)};
    const bool is_plain = ends->plane == NULL && ends->box == NULL;
    if (!is_plain) {
        const CUDA_MEMCPY3D box = ends->plane != NULL ? box_of(ends->plane) : *ends->box;
        ends_of_box(&box, &to, &from);
        call->bytes = gt_span_bytes(&to.span);
    }
    const unsigned to_type = true_type(&to), from_type = true_type(&from);
    const bool uploads = to_type == GT_CU_MEMORY_DEVICE;
    call->kind = GT_CALL_DEVICE_COPY;
    if (uploads == (from_type == GT_CU_MEMORY_DEVICE))
        return;
    call->kind = uploads ? GT_CALL_UPLOAD : GT_CALL_DOWNLOAD;
    call->object = (uploads ? to : from).span.start;
    call->span = (uploads ? from : to).span;
    call->host = is_plain ? call->span.start : NULL;
    describe_host(call, uploads ? from_type : to_type);
}

void gt_cu_describe_copy(gt_api_call *call)
{
    if (call->more != NULL)
        describe_ends(call, call->more);
    else if (call->span.start != NULL)
        describe_host(call, gt_cu_memory_type_at(call->span.start));
    gt_cu_describe_command(call);
}

void gt_cu_conclude_poll(gt_api_call *call)
{
    call->flags |= GT_CALL_READY;
}
