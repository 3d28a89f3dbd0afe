#include "watch/intercept.h"

#include <errno.h>
#include <stdlib.h>

#include "watch/capture/recorder.h"
#include "watch/contents.h"
#include "watch/digest.h"
#include "watch/fixes/fixes.h"
#include "watch/gates.h"
#include "watch/ring.h"
#include "watch/sample.h"
#include "watch/symbols.h"
#include "watch/timeline.h"

static GT_THREAD_LOCAL uint32_t depth;

bool gt_is_intercepting(void)
{
    return depth > 0;
}

/* Within a call, OpenCL may call the program back, and what that calls is the program's. */
static bool is_drivers_own(const gt_api_call *call, const void *caller)
{
    return depth > 0 && (call->driver->api != GT_API_OPENCL ||
                         gt_object_base(caller) == call->driver->library->base);
}

static void identify(gt_api_call *call, const void *caller)
{
    const uint64_t hash = gt_mix(gt_mix(call->function, (uintptr_t)caller), call->kind);
    const int size = gt_kind_is_copy(call->kind) ? __builtin_clzll(call->bytes | 1) : 0;
    call->caller =
        ((uint32_t)hash & ~GT_PLACE_BITS) | ((uint32_t)(uintptr_t)caller & GT_PLACE_BITS);
    call->site = (uint32_t)gt_mix(gt_mix(hash, (uintptr_t)call), (uint64_t)size);
}

static void begin_watching(gt_api_call *call, uint32_t modes, const void *caller)
{
    identify(call, caller);
    if (modes & GT_MODE_CAPTURE)
        gt_capture_before(call);
    if (modes & GT_MODE_DETAILS)
        gt_sample_choose(call, gt_now_ns());
    if (modes & GT_MODE_TIMELINE)
        gt_timeline_before(call);
    call->start_ns = gt_now_ns();
    gt_sample_begin(call);
}

bool gt_intercept_begin(gt_api_call *call, const void *caller)
{
    const gt_process *process = gt_this_process();
    if ((process->segment == NULL && process->armed == 0) || is_drivers_own(call, caller))
        return false;
    const int program_errno = errno;
    depth++;
    gt_process_uses_driver();
    call->given_object = call->object;
    if (call->kind == GT_CALL_KERNEL_NEW)
        call->detail = (uintptr_t)call->object;
    call->fixes = atomic_load_explicit(process->fixes, memory_order_relaxed);
    if (call->host != NULL)
        call->span = gt_linear_span(call->host, call->bytes);
    if (call->describe != NULL)
        call->describe(call);
    gt_gates_before(call);
    if (process->segment != NULL)
        begin_watching(call, process->modes, caller);
    if (process->armed != 0)
        gt_fixes_before(call);
    errno = program_errno;
    return true;
}

bool gt_intercept_again(gt_api_call *call)
{
    if (call->status == 0 || call->retried || !call->driver->is_out_of_memory(call))
        return false;
    call->retried = true;
    return gt_fixes_give_up_memory();
}

static const void *event_of(const gt_api_call *call)
{
    if (call->kind == GT_CALL_WAIT || call->kind == GT_CALL_POLL)
        return call->wait_count > 0 && call->waits != NULL ? call->waits[call->wait_count - 1]
                                                           : NULL;
    return call->event != NULL && call->status == 0 ? *call->event : NULL;
}

static void record(const gt_api_call *call, int64_t end_ns)
{
    const gt_stack stack = gt_sample_stack(call);
    const void *made = gt_call_made(call);
    gt_ring_put(
        (gt_record){
            .start_ns = call->start_ns,
            .end_ns = end_ns,
            .queue = (uintptr_t)call->queue,
            .object = (uintptr_t)(made != NULL ? made : call->given_object),
            .event = (uintptr_t)event_of(call),
            .bytes = call->bytes,
            .detail = call->detail,
            .thread = gt_this_thread(),
            .caller = call->caller,
            .site = call->site,
            .flags = call->flags | (call->status != 0 ? GT_CALL_FAILED : 0),
            .fixes = call->fixes,
            .function = (uint16_t)(call->driver->library->first_entry + call->function),
            .kind = (uint8_t)call->kind,
            .api = (uint8_t)call->driver->api,
        },
        stack.text, stack.length);
    free(stack.text);
    if (call->kind == GT_CALL_KERNEL_NEW && made != NULL)
        gt_ring_put_kernel(made, call->given_object, call->text);
}

static void end_watching(gt_api_call *call, uint32_t modes)
{
    const int64_t end_ns = gt_now_ns();
    gt_sample_end(call);
    if (call->status == 0 && (modes & GT_MODE_DETAILS))
        gt_contents_follow(call, end_ns);
    if ((modes & GT_MODE_DETAILS) &&
        (call->kind == GT_CALL_DISCOVER || call->kind == GT_CALL_CONTEXT_NEW))
        gt_sample_objects();
    if (call->status == 0 && (modes & GT_MODE_DIGEST))
        gt_digest_follow(call);
    if (modes & GT_MODE_CAPTURE)
        gt_capture_after(call);
    record(call, end_ns);
    if (modes & GT_MODE_TIMELINE)
        gt_timeline_after(call);
}

void gt_intercept_end(gt_api_call *call)
{
    const gt_process *process = gt_this_process();
    const int program_errno = errno;
    if (call->status == 0 && call->conclude != NULL)
        call->conclude(call);
    gt_gates_after(call);
    if (process->armed != 0)
        gt_fixes_after(call);
    if (process->segment != NULL)
        end_watching(call, process->modes);
    if (call->own_event != NULL)
        call->driver->forget(call->own_event);
    depth--;
    errno = program_errno;
}
