/* The ways to wait for a request. */
#include "base/clock.h"
#include "engines/pipeline/resources.h"

static const int64_t nap_ns = 20 * GT_US;

bool gt_slot_wait(gt_slot *slot, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    if (!slot->flushed && !resources->ops->flush(slot->lane, error))
        return false;
    for (bool done = resources->wait == GT_WAIT_BLOCK; !done;) {
        if (!resources->ops->ready(slot->lane, &done, error))
            return false;
        if (!done && resources->wait == GT_WAIT_SLEEP)
            gt_sleep_ns(nap_ns);
    }
    return resources->ops->wait(slot->lane, error);
}
