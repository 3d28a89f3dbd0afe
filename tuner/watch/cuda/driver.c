#include "watch/cuda/driver.h"

#include <stdlib.h>

#include "watch/cuda/real.h"

static bool ask_about(const void *address, unsigned count, gt_cu_memory *memory)
{
    unsigned attributes[] = {GT_CU_POINTER_TYPE, GT_CU_POINTER_IS_MANAGED,
                             GT_CU_POINTER_RANGE_START, GT_CU_POINTER_RANGE_BYTES};
    void *values[] = {&memory->type, &memory->is_managed, &memory->start, &memory->bytes};
    return GT_CU(cuPointerGetAttributes)(count, attributes, values, (uintptr_t)address) == 0;
}

gt_cu_memory gt_cu_memory_at(const void *address)
{
    gt_cu_memory memory = {0};
    return ask_about(address, 4, &memory) ? memory : (gt_cu_memory){0};
}

unsigned gt_cu_memory_type_at(const void *address)
{
    gt_cu_memory memory = {0};
    return ask_about(address, 2, &memory) && !memory.is_managed ? memory.type : GT_CU_MEMORY_DEVICE;
}

static bool is_out_of_memory(const gt_api_call *call)
{
    return call->status == GT_CU_ERROR_OUT_OF_MEMORY && call->kind != GT_CALL_WAIT &&
           call->kind != GT_CALL_GATE_OPEN;
}

static void *context_of(const gt_api_call *call)
{
    (void)call;
    CUcontext context = NULL;
    (void)GT_CU(cuCtxGetCurrent)(&context);
    return context;
}

/* It is always the current one. */
static size_t memory_bytes(void *context)
{
    (void)context;
    CUdevice device = 0;
    size_t bytes = 0;
    if (GT_CU(cuCtxGetDevice)(&device) == 0)
        (void)GT_CU(cuDeviceTotalMem_v2)(&bytes, device);
    return bytes;
}

static bool drain(const gt_api_call *call)
{
    return (call->queue != NULL ? GT_CU(cuStreamSynchronize)(call->queue)
                                : GT_CU(cuCtxSynchronize)()) == 0;
}

static void flush(const gt_api_call *call)
{
    if (call->queue != NULL)
        (void)GT_CU(cuStreamQuery)(call->queue);
}

static void forget(void *marker)
{
    (void)GT_CU(cuEventDestroy_v2)(marker);
}

static CUevent recorded_event(CUstream stream, unsigned flags)
{
    CUevent event = NULL;
    if (GT_CU(cuEventCreate)(&event, flags) != 0)
        return NULL;
    if (GT_CU(cuEventRecord)(event, stream) == 0)
        return event;
    forget(event);
    return NULL;
}

static void *mark(const gt_api_call *call, bool sleepy)
{
    return recorded_event(call->queue, GT_CU_UNTIMED_EVENT | (sleepy ? GT_CU_SLEEPY_EVENT : 0U));
}

static gt_progress poll(void *marker)
{
    const CUresult status = GT_CU(cuEventQuery)(marker);
    return status == 0                       ? GT_PROGRESS_DONE
           : status == GT_CU_ERROR_NOT_READY ? GT_PROGRESS_RUNNING
                                             : GT_PROGRESS_FAILED;
}

static bool await(void *marker)
{
    return GT_CU(cuEventSynchronize)(marker) == 0;
}

static bool can_divide(const gt_api_call *call)
{
    const gt_cu_memory memory = gt_cu_memory_at(call->object);
    const size_t offset = (uintptr_t)call->object - memory.start;
    return memory.type == GT_CU_MEMORY_DEVICE && !memory.is_managed && offset <= memory.bytes &&
           call->bytes <= memory.bytes - offset;
}

static bool copy_part(const gt_api_call *call, size_t offset, char *host, size_t bytes,
                      void **marker)
{
    const CUdeviceptr address = (uintptr_t)call->object + offset;
    const CUresult status = call->kind == GT_CALL_UPLOAD
                                ? GT_CU(cuMemcpyHtoDAsync_v2)(address, host, bytes, call->queue)
                                : GT_CU(cuMemcpyDtoHAsync_v2)(host, address, bytes, call->queue);
    return status == 0 && (marker == NULL || (*marker = mark(call, false)) != NULL);
}

static bool copy_from_device(const gt_api_call *call, const gt_held *source)
{
    return GT_CU(cuMemcpyDtoDAsync_v2)((uintptr_t)call->object, (uintptr_t)source->handle,
                                       call->bytes, call->queue) == 0;
}

static bool pinned_new(const gt_api_call *call, gt_held *held)
{
    (void)call;
    void *host = NULL;
    if (GT_CU(cuMemHostAlloc)(&host, held->bytes, GT_CU_PORTABLE) != 0)
        return false;
    held->handle = held->host = host;
    held->options = GT_CU_ON_HOST;
    return true;
}

/* In a stream's order, since cuMemFree would wait for all of the program's work. */
static bool device_copy_new(const gt_api_call *call, const void *data, gt_held *held)
{
    (void)call;
    CUstream stream = NULL;
    CUdeviceptr address = 0;
    if (GT_CU(cuStreamCreate)(&stream, GT_CU_NON_BLOCKING_STREAM) != 0)
        return false;
    if (GT_CU(cuMemAllocAsync)(&address, held->bytes, stream) != 0) {
        (void)GT_CU(cuStreamDestroy_v2)(stream);
        return false;
    }
    held->queue = stream;
    held->handle = gt_cu_pointer(address);
    return GT_CU(cuMemcpyHtoDAsync_v2)(address, data, held->bytes, stream) == 0 &&
           GT_CU(cuStreamSynchronize)(stream) == 0;
}

static void release(const gt_held *held)
{
    CUcontext popped = NULL;
    if (GT_CU(cuCtxPushCurrent_v2)(held->context) != 0)
        return;
    if (held->queue != NULL) {
        (void)GT_CU(cuMemFreeAsync)((uintptr_t)held->handle, held->queue);
        (void)GT_CU(cuStreamSynchronize)(held->queue);
        (void)GT_CU(cuStreamDestroy_v2)(held->queue);
    } else if (held->options & GT_CU_ON_HOST) {
        (void)GT_CU(cuMemFreeHost)(held->handle);
    } else {
        (void)GT_CU(cuMemFree_v2)((uintptr_t)held->handle);
    }
    (void)GT_CU(cuCtxPopCurrent_v2)(&popped);
}

/* CUDA tells only the time between two events, so each run of timers counts from its first. */
typedef struct origin {
    CUevent event;
    void *context;
    uint64_t clock;
    size_t users;
} origin;

typedef struct timer {
    CUevent start;
    CUevent end;
    origin *origin;
} timer;

/* Under GT_LOCK_TIMERS. NULL while no timer is unread. */
static origin *last_origin;
static uint64_t clocks;

static void *timer_begin(gt_api_call *call)
{
    return recorded_event(call->queue, 0);
}

static origin *take_origin(void *context, CUevent start)
{
    gt_lock(GT_LOCK_TIMERS);
    if (last_origin == NULL || last_origin->context != context) {
        last_origin = malloc(sizeof *last_origin);
        if (last_origin != NULL)
            *last_origin = (origin){start, context, ++clocks, 0};
    }
    origin *taken = last_origin;
    if (taken != NULL)
        taken->users++;
    gt_unlock(GT_LOCK_TIMERS);
    return taken;
}

static void *timer_end(gt_api_call *call, void *begun)
{
    CUevent end = call->status == 0 ? recorded_event(call->queue, 0) : NULL;
    timer *made = end != NULL ? malloc(sizeof *made) : NULL;
    origin *from = made != NULL ? take_origin(context_of(call), begun) : NULL;
    if (from != NULL) {
        *made = (timer){begun, end, from};
        return made;
    }
    free(made);
    forget(begun);
    if (end != NULL)
        forget(end);
    return NULL;
}

static gt_progress timer_read(void *handle, gt_command_times *times)
{
    const timer *self = handle;
    const gt_progress progress = poll(self->end);
    float start_ms = 0, length_ms = 0;
    if (progress != GT_PROGRESS_DONE)
        return progress;
    if (GT_CU(cuEventElapsedTime)(&start_ms, self->origin->event, self->start) != 0 ||
        GT_CU(cuEventElapsedTime)(&length_ms, self->start, self->end) != 0)
        return GT_PROGRESS_FAILED;
    const int64_t start_ns = (int64_t)(start_ms * 1e6);
    *times =
        (gt_command_times){self->origin->clock, start_ns, start_ns + (int64_t)(length_ms * 1e6)};
    return GT_PROGRESS_DONE;
}

static void timer_free(void *handle)
{
    timer *self = handle;
    gt_lock(GT_LOCK_TIMERS);
    const origin from = *self->origin;
    if (--self->origin->users == 0) {
        last_origin = last_origin == self->origin ? NULL : last_origin;
        free(self->origin);
    }
    gt_unlock(GT_LOCK_TIMERS);
    if (from.users == 1)
        forget(from.event);
    if (self->start != from.event)
        forget(self->start);
    forget(self->end);
    free(self);
}

const gt_driver gt_cuda_driver = {
    .api = GT_API_CUDA,
    .library = &gt_cuda_library,
    .invalid_value = GT_CU_ERROR_INVALID_VALUE,
    GT_DRIVER_FUNCTIONS,
    .complete = drain,
    .timer_free = timer_free,
};
