/* wait: waits in the chosen way first. The program's own wait follows, and finds the work done. */
#include "watch/fixes/fix.h"
#include "watch/gates.h"

static void poll_until_done(const gt_driver *driver, void *marker, uint32_t way)
{
    while (driver->poll(marker) == GT_PROGRESS_RUNNING) {
        if (way != GT_FIX_WAIT_POLL)
            gt_nap();
    }
}

static bool wait_for_queue(const gt_api_call *call, uint32_t way)
{
    const gt_driver *driver = call->driver;
    void *marker = driver->mark(call, way == GT_FIX_WAIT_BLOCK);
    if (marker == NULL)
        return false;
    if (way == GT_FIX_WAIT_BLOCK)
        (void)driver->await(marker);
    else
        poll_until_done(driver, marker, way);
    driver->forget(marker);
    return true;
}

/* How the program's events are waited for is settled when they are made, so to block is to sleep.
 */
static bool wait_for_events(const gt_api_call *call, uint32_t way)
{
    call->driver->flush(call);
    for (size_t i = 0; i < call->wait_count; i++)
        poll_until_done(call->driver, call->waits[i], way);
    return true;
}

static void before(gt_api_call *call)
{
    const uint32_t way = gt_fixes_get(call->fixes, GT_FIX_WAIT);
    const bool waits = call->kind == GT_CALL_WAIT ||
                       (gt_call_has(call, GT_CALL_BLOCKING) && call->kind != GT_CALL_UPLOAD);
    /* OpenCL has no way to block but the one that the program uses. */
    if (way == 0 || !waits || (way == GT_FIX_WAIT_BLOCK && call->driver->api == GT_API_OPENCL) ||
        gt_is_gated(call->driver))
        return;
    if (call->queue != NULL ? wait_for_queue(call, way)
                            : call->waits != NULL && wait_for_events(call, way))
        gt_count_applied(GT_FIX_WAIT);
}

const gt_fix_hooks gt_fix_wait = {.before = before};
