#include "watch/fixes/fixes.h"

#include "watch/fixes/contexts.h"
#include "watch/fixes/fix.h"
#include "watch/fixes/queues.h"

static const struct {
    gt_fix fix;
    const gt_fix_hooks *hooks;
} fixes[] = {
#define FIX(fix, name) {fix, &gt_fix_##name},
#include "watch/fixes/fixes.def"
#undef FIX
};

static bool give_up(gt_owner owner)
{
    const gt_fixes armed = gt_this_process()->armed;
    bool held = false;
    for (size_t i = 0; i < GT_LENGTH(fixes); i++) {
        if (gt_fixes_get(armed, fixes[i].fix) != 0 && fixes[i].hooks->give_up != NULL)
            held = fixes[i].hooks->give_up(owner) || held;
    }
    return held;
}

bool gt_fixes_give_up_memory(void)
{
    return give_up((gt_owner){0});
}

void gt_fixes_before(gt_api_call *call)
{
    const gt_fixes armed = gt_this_process()->armed;
    const void *ending = gt_contexts_ending(call);
    if (ending != NULL || call->kind == GT_CALL_CONTEXT_END)
        (void)give_up((gt_owner){call->driver, ending});
    gt_queues_before(call);
    for (size_t i = 0; i < GT_LENGTH(fixes) && !call->answered; i++) {
        if (gt_fixes_get(armed, fixes[i].fix) != 0 && fixes[i].hooks->before != NULL)
            fixes[i].hooks->before(call);
    }
}

/* What would be given up counts as free. */
static void add_held_bytes(const gt_api_call *call, size_t *free_bytes)
{
    const gt_owner owner = {call->driver, call->driver->context_of(call)};
    gt_lock(GT_LOCK_OBJECTS);
    for (size_t i = 0; i < GT_LENGTH(fixes); i++)
        *free_bytes +=
            fixes[i].hooks->device_bytes != NULL ? fixes[i].hooks->device_bytes(owner) : 0;
    gt_unlock(GT_LOCK_OBJECTS);
}

void gt_fixes_after(gt_api_call *call)
{
    if (call->kind == GT_CALL_MEMORY_QUERY && call->status == 0 && call->more != NULL)
        add_held_bytes(call, call->more);
    const gt_fixes armed = gt_this_process()->armed;
    gt_contexts_after(call);
    gt_queues_after(call);
    for (size_t i = 0; i < GT_LENGTH(fixes); i++) {
        if (gt_fixes_get(armed, fixes[i].fix) != 0 && fixes[i].hooks->after != NULL)
            fixes[i].hooks->after(call);
    }
}
