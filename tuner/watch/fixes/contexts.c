#include "watch/fixes/contexts.h"

#include "watch/handles.h"

typedef struct context {
    gt_handle handle;
    size_t references;
} context;

static gt_handles contexts;

static void *context_of(const gt_api_call *call)
{
    if (!call->driver->counts_references)
        return NULL;
    switch (call->kind) {
    case GT_CALL_CONTEXT_RETAIN:
    case GT_CALL_CONTEXT_RELEASE:
        return call->object;
    case GT_CALL_QUEUE_NEW:
    case GT_CALL_QUEUE_RETAIN:
    case GT_CALL_QUEUE_RELEASE:
        return call->driver->context_of(call);
    default:
        return call->kind == GT_CALL_CONTEXT_NEW ? gt_call_made(call) : NULL;
    }
}

static bool releases(const gt_api_call *call)
{
    return call->kind == GT_CALL_CONTEXT_RELEASE || call->kind == GT_CALL_QUEUE_RELEASE;
}

void *gt_contexts_ending(const gt_api_call *call)
{
    void *handle = releases(call) ? context_of(call) : NULL;
    if (handle == NULL)
        return NULL;
    gt_lock(GT_LOCK_OBJECTS);
    context *known = gt_handles_find(&contexts, handle);
    const bool ends = known != NULL && --known->references == 0;
    if (ends)
        gt_handles_remove(&contexts, handle);
    gt_unlock(GT_LOCK_OBJECTS);
    return ends ? handle : NULL;
}

void gt_contexts_after(const gt_api_call *call)
{
    void *handle = call->status == 0 && !releases(call) ? context_of(call) : NULL;
    if (handle == NULL)
        return;
    gt_lock(GT_LOCK_OBJECTS);
    context *known = call->kind == GT_CALL_CONTEXT_NEW
                         ? gt_handles_add(&contexts, handle, sizeof *known)
                         : gt_handles_find(&contexts, handle);
    if (known != NULL)
        known->references++;
    gt_unlock(GT_LOCK_OBJECTS);
}

bool gt_context_is_held(const gt_driver *driver, const void *context)
{
    return context != NULL &&
           (!driver->counts_references || gt_handles_find(&contexts, context) != NULL);
}
