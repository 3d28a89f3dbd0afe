#include "watch/fixes/copies.h"

#include <stdlib.h>

#include "watch/fixes/queues.h"
#include "watch/gates.h"

/* Earlier work could still be writing the host's bytes, and waiting for it would cost overlap.
 * A callback may not wait at all. */
static bool would_start_at_once(const gt_api_call *call)
{
    if (call->wait_count > 0 || !call->driver->counts_references ||
        gt_has_unseen_work(call->driver) || gt_has_callbacks(call->driver))
        return false;
    gt_lock(GT_LOCK_OBJECTS);
    const bool idle = gt_queue_is_idle(call->queue);
    gt_unlock(GT_LOCK_OBJECTS);
    return idle;
}

bool gt_copy_can_be_replaced(const gt_api_call *call)
{
    return call->host != NULL && gt_call_has(call, GT_CALL_PAGEABLE) &&
           !gt_is_gated(call->driver) &&
           (gt_call_has(call, GT_CALL_BLOCKING) || would_start_at_once(call)) &&
           call->driver->can_divide(call);
}

gt_shared_memory *gt_shared_memory_new(const gt_api_call *call, size_t held_bytes,
                                       size_t host_bytes)
{
    gt_shared_memory *memory = malloc(sizeof *memory + host_bytes);
    if (memory == NULL)
        return NULL;
    memory->held = (gt_held){call->driver, call->driver->context_of(call), .bytes = held_bytes};
    atomic_init(&memory->users, 1);
    return memory;
}

void gt_shared_memory_let_go(gt_shared_memory *memory)
{
    if (memory == NULL || --memory->users > 0)
        return;
    if (memory->held.handle != NULL)
        memory->held.driver->release(&memory->held);
    free(memory);
}
