#include "watch/opencl/driver.h"

#include "watch/gates.h"
#include "watch/opencl/real.h"

enum {
    MOST_DEVICES = 64
};

/* Leaves `answer` as it is on failure. */
#define ASK(function, object, name, answer)                                                        \
    (GT_CL(function)(object, name, sizeof(__typeof__(answer)), &(answer), NULL) == CL_SUCCESS)

/* A call that waits gives CL_OUT_OF_RESOURCES for an earlier kernel's fault too. */
static bool is_out_of_memory(const gt_api_call *call)
{
    const bool may_be_earlier = gt_call_has(call, GT_CALL_BLOCKING) || call->kind == GT_CALL_FLUSH;
    return call->kind != GT_CALL_WAIT &&
           (call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
            (!may_be_earlier &&
             (call->status == CL_OUT_OF_RESOURCES || call->status == CL_OUT_OF_HOST_MEMORY)));
}

static void *context_of(const gt_api_call *call)
{
    void *context = call->context;
    if (context == NULL)
        (void)ASK(clGetCommandQueueInfo, call->queue, CL_QUEUE_CONTEXT, context);
    return context;
}

/* Of its smallest device. */
static size_t memory_bytes(void *context)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t least = 0;
    (void)ASK(clGetContextInfo, context, CL_CONTEXT_DEVICES, devices);
    for (size_t i = 0; i < MOST_DEVICES && devices[i] != NULL; i++) {
        cl_ulong bytes = 0;
        (void)ASK(clGetDeviceInfo, devices[i], CL_DEVICE_GLOBAL_MEM_SIZE, bytes);
        least = i == 0 ? bytes : gt_smaller(least, bytes);
    }
    return least;
}

static cl_command_queue_properties properties_of(cl_command_queue queue)
{
    cl_command_queue_properties properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    (void)ASK(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, properties);
    return properties;
}

static bool is_in_order(cl_command_queue queue)
{
    return (properties_of(queue) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

static bool drain(const gt_api_call *call)
{
    return is_in_order(call->queue) &&
           (call->wait_count == 0 ||
            GT_CL(clWaitForEvents)((cl_uint)call->wait_count, (const cl_event *)call->waits) ==
                CL_SUCCESS) &&
           GT_CL(clFinish)(call->queue) == CL_SUCCESS;
}

static void flush(const gt_api_call *call)
{
    if (call->queue != NULL)
        (void)GT_CL(clFlush)(call->queue);
    for (size_t i = 0; call->queue == NULL && i < call->wait_count; i++) {
        void *queue = NULL;
        if (ASK(clGetEventInfo, call->waits[i], CL_EVENT_COMMAND_QUEUE, queue) && queue != NULL)
            (void)GT_CL(clFlush)(queue);
    }
}

static void *mark(const gt_api_call *call, bool sleepy)
{
    (void)sleepy;
    cl_event marker = NULL;
    if ((gt_call_has(call, GT_CALL_BLOCKING) && !is_in_order(call->queue)) ||
        GT_CL(clEnqueueMarkerWithWaitList)(call->queue, 0, NULL, &marker) != CL_SUCCESS)
        return NULL;
    flush(call);
    return marker;
}

static cl_int state_of(cl_event event)
{
    cl_int state = CL_INVALID_EVENT;
    (void)ASK(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, state);
    return state;
}

static bool await(void *marker)
{
    return GT_CL(clWaitForEvents)(1, &(cl_event){marker}) == CL_SUCCESS;
}

/* Asking for an event's state synchronizes nothing, so one that is complete is also waited for. */
static gt_progress poll(void *marker)
{
    const cl_int state = state_of(marker);
    return state > CL_COMPLETE                     ? GT_PROGRESS_RUNNING
           : state == CL_COMPLETE && await(marker) ? GT_PROGRESS_DONE
                                                   : GT_PROGRESS_FAILED;
}

static void forget(void *marker)
{
    (void)GT_CL(clReleaseEvent)(marker);
}

static bool waits_are_valid(const gt_api_call *call, const void *context)
{
    for (size_t i = 0; call->waits != NULL && i < call->wait_count; i++) {
        void *own = NULL;
        if (!ASK(clGetEventInfo, call->waits[i], CL_EVENT_CONTEXT, own) || own != context)
            return false;
    }
    return (call->waits != NULL) == (call->wait_count > 0);
}

static bool can_divide(const gt_api_call *call)
{
    const cl_mem_flags refused =
        CL_MEM_HOST_NO_ACCESS |
        (call->kind == GT_CALL_UPLOAD ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY);
    /* An event's times would be those of the last part alone. */
    const bool is_timed = call->event != NULL && call->event != &call->own_event;
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    size_t bytes = 0;
    void *context = NULL;
    return ASK(clGetMemObjectInfo, call->object, CL_MEM_TYPE, type) &&
           type == CL_MEM_OBJECT_BUFFER &&
           ASK(clGetMemObjectInfo, call->object, CL_MEM_FLAGS, flags) &&
           (flags & (refused | CL_MEM_USE_HOST_PTR)) == 0 &&
           ASK(clGetMemObjectInfo, call->object, CL_MEM_SIZE, bytes) && call->offset <= bytes &&
           call->bytes <= bytes - call->offset &&
           ASK(clGetMemObjectInfo, call->object, CL_MEM_CONTEXT, context) &&
           context == context_of(call) && waits_are_valid(call, context) &&
           !(is_timed && (properties_of(call->queue) & CL_QUEUE_PROFILING_ENABLE));
}

static bool enqueue_copy(const gt_api_call *call, cl_bool blocking, size_t offset, char *host,
                         size_t bytes, void **event)
{
    offset += call->offset;
    return (call->kind == GT_CALL_UPLOAD
                ? GT_CL(clEnqueueWriteBuffer)(call->queue, call->object, blocking, offset, bytes,
                                              host, 0, NULL, (cl_event *)event)
                : GT_CL(clEnqueueReadBuffer)(call->queue, call->object, blocking, offset, bytes,
                                             host, 0, NULL, (cl_event *)event)) == CL_SUCCESS;
}

static bool copy_part(const gt_api_call *call, size_t offset, char *host, size_t bytes,
                      void **marker)
{
    return enqueue_copy(call, CL_FALSE, offset, host, bytes, marker) &&
           GT_CL(clFlush)(call->queue) == CL_SUCCESS;
}

static bool copy_from_device(const gt_api_call *call, const gt_held *source)
{
    return GT_CL(clEnqueueCopyBuffer)(call->queue, source->handle, call->object, 0, call->offset,
                                      call->bytes, 0, NULL, NULL) == CL_SUCCESS;
}

/* Copying the first byte again gives an event of the right type. */
static bool complete(const gt_api_call *call)
{
    if (GT_CL(clFinish)(call->queue) != CL_SUCCESS)
        return false;
    if (call->event == NULL || call->event == &call->own_event)
        return true;
    if (!enqueue_copy(call, CL_TRUE, 0, call->span.start, 1, call->event))
        return false;
    (void)await(*call->event);
    return true;
}

/* The program's own may be held up by its work. */
static cl_command_queue queue_beside(const gt_api_call *call, cl_context context)
{
    void *device = NULL;
    return ASK(clGetCommandQueueInfo, call->queue, CL_QUEUE_DEVICE, device)
               ? GT_CL(clCreateCommandQueue)(context, device, 0, NULL)
               : NULL;
}

static bool pinned_new(const gt_api_call *call, gt_held *held)
{
    held->handle =
        GT_CL(clCreateBuffer)(held->context, CL_MEM_ALLOC_HOST_PTR, held->bytes, NULL, NULL);
    held->queue = held->handle != NULL ? queue_beside(call, held->context) : NULL;
    if (held->queue != NULL)
        held->host = GT_CL(clEnqueueMapBuffer)(held->queue, held->handle, CL_TRUE,
                                               CL_MAP_READ | CL_MAP_WRITE, 0, held->bytes, 0, NULL,
                                               NULL, NULL);
    return held->host != NULL;
}

static bool device_copy_new(const gt_api_call *call, const void *data, gt_held *held)
{
    held->handle = GT_CL(clCreateBuffer)(held->context, CL_MEM_READ_ONLY, held->bytes, NULL, NULL);
    cl_command_queue queue = held->handle != NULL ? queue_beside(call, held->context) : NULL;
    if (queue == NULL)
        return false;
    const bool ok = GT_CL(clEnqueueWriteBuffer)(queue, held->handle, CL_TRUE, 0, held->bytes, data,
                                                0, NULL, NULL) == CL_SUCCESS &&
                    GT_CL(clFinish)(queue) == CL_SUCCESS;
    (void)GT_CL(clReleaseCommandQueue)(queue);
    return ok;
}

static void release(const gt_held *held)
{
    if (held->host != NULL) {
        (void)GT_CL(clEnqueueUnmapMemObject)(held->queue, held->handle, held->host, 0, NULL, NULL);
        if (!gt_has_callbacks(held->driver))
            (void)GT_CL(clFinish)(held->queue);
    }
    if (held->queue != NULL)
        (void)GT_CL(clReleaseCommandQueue)(held->queue);
    (void)GT_CL(clReleaseMemObject)(held->handle);
}

/* A timer is the command's event. */
static void *timer_begin(gt_api_call *call)
{
    if (call->event == NULL)
        call->event = &call->own_event;
    return call->event;
}

static void *timer_end(gt_api_call *call, void *begun)
{
    cl_event event = call->status == CL_SUCCESS ? *(void **)begun : NULL;
    return event != NULL && GT_CL(clRetainEvent)(event) == CL_SUCCESS ? event : NULL;
}

static gt_progress timer_read(void *timer, gt_command_times *times)
{
    const cl_int state = state_of(timer);
    if (state > CL_COMPLETE)
        return GT_PROGRESS_RUNNING;
    return state == CL_COMPLETE &&
                   ASK(clGetEventInfo, timer, CL_EVENT_COMMAND_QUEUE, times->clock) &&
                   ASK(clGetEventProfilingInfo, timer, CL_PROFILING_COMMAND_START,
                       times->start_ns) &&
                   ASK(clGetEventProfilingInfo, timer, CL_PROFILING_COMMAND_END, times->end_ns)
               ? GT_PROGRESS_DONE
               : GT_PROGRESS_FAILED;
}

static bool timer_is_held(void *timer)
{
    return state_of(timer) == CL_QUEUED;
}

const gt_driver gt_opencl_driver = {
    .api = GT_API_OPENCL,
    .library = &gt_opencl_library,
    .counts_references = true,
    .invalid_value = CL_INVALID_MEM_OBJECT,
    GT_DRIVER_FUNCTIONS,
    .complete = complete,
    .timer_is_held = timer_is_held,
    .timer_free = forget,
};
