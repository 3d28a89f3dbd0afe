#include "watch/fixes/contexts.h"

#include "watch/handles.h"

typedef struct context {
    gt_handle handle;
    size_t references;
} context;

static gt_handles contexts;

bool gt_contexts_ends_one(const gt_api_call *call)
{
    if (call->kind != GT_CALL_CONTEXT_RELEASE)
        return false;
    gt_lock(GT_LOCK_OBJECTS);
    context *known = gt_handles_find(&contexts, call->object);
    const bool ends = known != NULL && --known->references == 0;
    if (ends)
        gt_handles_remove(&contexts, call->object);
    gt_unlock(GT_LOCK_OBJECTS);
    return ends;
}

void gt_contexts_after(const gt_api_call *call)
{
    if (call->status != 0 || !call->driver->counts_references ||
        (call->kind != GT_CALL_CONTEXT_NEW && call->kind != GT_CALL_CONTEXT_RETAIN))
        return;
    gt_lock(GT_LOCK_OBJECTS);
    context *known = call->kind == GT_CALL_CONTEXT_NEW
                         ? gt_handles_add(&contexts, gt_call_made(call), sizeof *known)
                         : gt_handles_find(&contexts, call->object);
    if (known != NULL)
        known->references++;
    gt_unlock(GT_LOCK_OBJECTS);
}

bool gt_context_is_held(const gt_driver *driver, const void *context)
{
    return context != NULL &&
           (!driver->counts_references || gt_handles_find(&contexts, context) != NULL);
}
