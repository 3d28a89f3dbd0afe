/* flush: `each` submits every command at once. `late` puts the program's clFlush off until its next
 * call that isn't one more command for that queue.
 *
 * Only a callback, shared memory or another thread could wait for the work without such a call, so
 * a program that has any of those keeps its flushes. */
#include "watch/fixes/fix.h"
#include "watch/gates.h"
#include "watch/opencl/real.h"

static _Atomic(cl_command_queue) owed; /* retained */
static _Atomic uint32_t only_thread;
static atomic_bool keeps_flushes;

static bool may_put_off(const gt_api_call *call)
{
    uint32_t first_thread = 0;
    if (only_thread == 0)
        atomic_compare_exchange_strong(&only_thread, &first_thread, gt_this_thread());
    if (gt_has_callbacks(call->driver) || only_thread != gt_this_thread() ||
        gt_has_unseen_work(call->driver))
        keeps_flushes = true;
    return !keeps_flushes && gt_fixes_get(call->fixes, GT_FIX_FLUSH) == GT_FIX_FLUSH_LATE;
}

static bool only_adds_work(const gt_api_call *call)
{
    return call->kind == GT_CALL_ARGUMENT ||
           (call->queue == owed && !gt_call_has(call, GT_CALL_BLOCKING) &&
            (gt_kind_is_command(call->kind) || call->kind == GT_CALL_FLUSH));
}

static void pay(void)
{
    cl_command_queue queue = owed != NULL ? atomic_exchange(&owed, NULL) : NULL;
    if (queue == NULL)
        return;
    (void)GT_CL(clFlush)(queue);
    (void)GT_CL(clReleaseCommandQueue)(queue);
}

static void before(gt_api_call *call)
{
    if (call->driver->api != GT_API_OPENCL)
        return;
    const bool late = may_put_off(call);
    if (!late || !only_adds_work(call))
        pay();
    if (!late || call->kind != GT_CALL_FLUSH ||
        (owed == NULL && GT_CL(clRetainCommandQueue)(call->queue) != CL_SUCCESS))
        return;
    owed = call->queue;
    /* A second thread may have begun to wait meanwhile. */
    if (keeps_flushes)
        pay();
    gt_call_answer(call, CL_SUCCESS);
    gt_count_applied(GT_FIX_FLUSH);
}

static void after(gt_api_call *call)
{
    if (gt_fixes_get(call->fixes, GT_FIX_FLUSH) != GT_FIX_FLUSH_EACH || call->status != 0 ||
        !gt_kind_is_command(call->kind) || gt_call_has(call, GT_CALL_BLOCKING) ||
        call->queue == NULL || gt_is_gated(call->driver))
        return;
    call->driver->flush(call);
    gt_count_applied(GT_FIX_FLUSH);
}

const gt_fix_hooks gt_fix_flush = {.before = before, .after = after};
