/* The ways to wait for a request. */
#include "engines/pipeline/resources.h"

bool gt_slot_wait(gt_slot *slot, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    if (!slot->flushed && !resources->ops->flush(slot->lane, error))
        return false;
    for (bool done = resources->wait == GT_WAIT_BLOCK; !done;) {
        if (!resources->ops->ready(slot->lane, &done, error))
            return false;
        if (!done && resources->wait == GT_WAIT_SLEEP)
            gt_sleep_ns(GT_NAP_NS);
    }
    return resources->ops->wait(slot->lane, error);
}
