#include "watch/digest.h"

#include "watch/gates.h"
#include "watch/hash.h"

/* The read may be waiting for the program, in a way that no gate shows. */
static const int64_t patience_ns = INT64_C(5000000000);

static atomic_bool has_launched;
static atomic_bool waited_in_vain;

/* Once the call has returned, the program may free the memory at any time. */
static bool await_read(const gt_api_call *call)
{
    const gt_driver *driver = call->driver;
    if (gt_call_has(call, GT_CALL_BLOCKING))
        return true;
    void *marker = gt_is_gated(driver) || waited_in_vain ? NULL : driver->mark(call, false);
    if (marker == NULL)
        return false;
    const int64_t deadline_ns = gt_now_ns() + patience_ns;
    gt_progress progress;
    while ((progress = driver->poll(marker)) == GT_PROGRESS_RUNNING && gt_now_ns() < deadline_ns)
        gt_nap();
    driver->forget(marker);
    if (progress == GT_PROGRESS_RUNNING)
        waited_in_vain = true;
    return progress == GT_PROGRESS_DONE;
}

void gt_digest_follow(const gt_api_call *call)
{
    gt_segment *segment = gt_this_process()->segment;
    if (call->kind == GT_CALL_LAUNCH)
        has_launched = true;
    /* Programs get pinned memory by mapping a new buffer, whose bytes are anything. */
    const bool maps_results = call->kind == GT_CALL_MAP && call->span.start != NULL && has_launched;
    if (call->kind != GT_CALL_DOWNLOAD && !maps_results) {
        segment->unseen_reads += gt_call_has(call, GT_CALL_HOST_VISIBLE);
    } else if (call->span.start != NULL && await_read(call)) {
        segment->digest += gt_span_hash(&call->span);
        segment->reads++;
    } else {
        segment->unseen_reads++;
    }
}
