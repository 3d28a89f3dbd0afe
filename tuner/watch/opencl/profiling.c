#include "watch/opencl/profiling.h"

#include "watch/handles.h"

typedef struct asked_queue {
    gt_handle handle;
    cl_command_queue_properties properties;
    cl_queue_properties list[GT_CL_MOST_QUEUE_PROPERTIES];
    size_t count;
} asked_queue;

/* Under GT_LOCK_TIMERS. */
static gt_handles queues;

static bool is_timed(void)
{
    return gt_this_process()->modes & GT_MODE_TIMELINE;
}

/* `detail` says that it was added. */
void gt_cl_add_profiling(gt_api_call *call)
{
    gt_cl_queue_properties *list = call->more;
    if (!is_timed() || (call->options & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) != 0 ||
        (list != NULL && list->given_count + 2 > GT_CL_MOST_QUEUE_PROPERTIES))
        return;
    call->options |= CL_QUEUE_PROFILING_ENABLE;
    call->detail = true;
    if (list == NULL)
        return;
    size_t count = 0;
    list->own[count++] = CL_QUEUE_PROPERTIES;
    list->own[count++] = call->options;
    for (size_t i = 0; i + 1 < list->given_count; i += 2) {
        if (list->given[i] != CL_QUEUE_PROPERTIES) {
            list->own[count++] = list->given[i];
            list->own[count++] = list->given[i + 1];
        }
    }
    list->used = list->own;
}

void gt_cl_note_profiling(const gt_api_call *call)
{
    const gt_cl_queue_properties *list = call->more;
    gt_lock(GT_LOCK_TIMERS);
    gt_handles_remove(&queues, gt_call_made(call));
    asked_queue *asked =
        call->detail ? gt_handles_add(&queues, gt_call_made(call), sizeof *asked) : NULL;
    if (asked != NULL)
        asked->properties = call->options & ~(uint64_t)CL_QUEUE_PROFILING_ENABLE;
    for (; asked != NULL && list != NULL && asked->count < list->given_count; asked->count++)
        asked->list[asked->count] = list->given[asked->count];
    gt_unlock(GT_LOCK_TIMERS);
}

static void answer(gt_api_call *call, const void *value, size_t bytes)
{
    const gt_query *query = &call->query;
    const bool fits = query->value == NULL || query->room >= bytes;
    if (fits && query->value != NULL)
        memcpy(query->value, value, bytes);
    if (fits && query->needed != NULL)
        *query->needed = bytes;
    gt_call_answer(call, fits ? CL_SUCCESS : CL_INVALID_VALUE);
}

void gt_cl_hide_profiling(gt_api_call *call)
{
    if (!is_timed())
        return;
    void *queue = call->object;
    if (call->kind == GT_CALL_TIMESTAMP)
        (void)GT_CL(clGetEventInfo)(call->object, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue,
                                    NULL);
    gt_lock(GT_LOCK_TIMERS);
    const asked_queue *asked = gt_handles_find(&queues, queue);
    if (asked != NULL && call->kind == GT_CALL_TIMESTAMP)
        gt_call_answer(call, CL_PROFILING_INFO_NOT_AVAILABLE);
    else if (asked != NULL && call->query.name == CL_QUEUE_PROPERTIES)
        answer(call, &asked->properties, sizeof asked->properties);
    else if (asked != NULL && call->query.name == CL_QUEUE_PROPERTIES_ARRAY)
        answer(call, asked->list, asked->count * sizeof *asked->list);
    gt_unlock(GT_LOCK_TIMERS);
}
