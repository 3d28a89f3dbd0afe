#include "watch/gates.h"

static _Atomic int64_t closed[GT_API_COUNT];
static atomic_bool unseen_work[GT_API_COUNT];
static atomic_bool callbacks[GT_API_COUNT];

bool gt_is_gated(const gt_driver *driver)
{
    return closed[driver->api] > 0;
}

bool gt_has_unseen_work(const gt_driver *driver)
{
    return unseen_work[driver->api];
}

void gt_note_unseen_work(gt_api_call *call)
{
    unseen_work[call->driver->api] = true;
}

bool gt_has_callbacks(const gt_driver *driver)
{
    return callbacks[driver->api];
}

void gt_note_callback(gt_api_call *call)
{
    callbacks[call->driver->api] = true;
}

void gt_gates_before(const gt_api_call *call)
{
    if (call->kind == GT_CALL_GATE_CLOSE)
        closed[call->driver->api]++;
}

/* A gate that the library didn't see close can't open another. */
void gt_gates_after(const gt_api_call *call)
{
    if (call->kind != (call->status == 0 ? GT_CALL_GATE_OPEN : GT_CALL_GATE_CLOSE))
        return;
    _Atomic int64_t *gates = &closed[call->driver->api];
    int64_t count = *gates;
    while (count > 0 && !atomic_compare_exchange_weak(gates, &count, count - 1))
        continue;
}
