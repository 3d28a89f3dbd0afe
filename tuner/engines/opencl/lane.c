/* The events of one request: which to keep, and waiting for them. */
#include <string.h>

#include "engines/opencl/internal.h"

static void keep(gt_lane *lane, gt_cl_events *events, cl_event event)
{
    if (events->count == events->capacity) { /* only in a lane's first requests */
        events->capacity = 2 * events->capacity + 4;
        cl_event *grown = GT_NEW(&lane->arena, cl_event, events->capacity);
        if (events->count > 0)
            memcpy(grown, events->items, events->count * sizeof(cl_event));
        events->items = grown;
    }
    events->items[events->count++] = event;
}

static void release(gt_cl_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        clReleaseEvent(events->items[i]);
    events->count = 0;
}

gt_lane *gt_cl_lane_new(gt_queue *queue, gt_wait wait, gt_blocking blocking, gt_error *error)
{
    (void)wait; /* OpenCL has one kind of event */
    (void)error;
    gt_lane *lane = gt_object_new(sizeof *lane);
    lane->queue = queue->handle;
    lane->timed = queue->timed;
    lane->blocking = blocking;
    return lane;
}

void gt_cl_lane_free(gt_lane *lane)
{
    if (lane == NULL)
        return;
    for (size_t i = 0; i < GT_COUNT(lane->awaited); i++)
        release(&lane->awaited[i]);
    release(&lane->history);
    gt_object_free(lane);
}

cl_event *gt_cl_event_place(gt_lane *lane, gt_cl_watch watch)
{
    return lane->timed || watch != GT_CL_WATCH_NONE ? &lane->newest : NULL;
}

bool gt_cl_enqueued(gt_lane *lane, gt_cl_watch watch, cl_int status, const char *call,
                    gt_error *error)
{
    if (!gt_cl_check(status, call, error))
        return false;
    if (lane->timed)
        keep(lane, &lane->history, lane->newest);
    if (watch == GT_CL_WATCH_NONE)
        return true;
    if (lane->timed)
        clRetainEvent(lane->newest);
    if (watch != GT_CL_WATCH_MAP)
        release(&lane->awaited[watch]);
    keep(lane, &lane->awaited[watch], lane->newest);
    return true;
}

bool gt_cl_ready(gt_lane *lane, bool *done, gt_error *error)
{
    *done = true;
    for (size_t kind = 0; kind < GT_COUNT(lane->awaited); kind++) {
        const gt_cl_events *events = &lane->awaited[kind];
        for (size_t i = 0; i < events->count && *done; i++) {
            cl_int state = CL_COMPLETE;
            const cl_int status = clGetEventInfo(
                events->items[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
            if (!gt_cl_check(status, "clGetEventInfo", error))
                return false;
            *done = state <= CL_COMPLETE; /* below it is an error, which the wait reports */
        }
    }
    return true;
}

/* The queue is in order, so the last event should do. But on NVIDIA the map of a buffer in host
 * memory completes before the kernel that writes it has, and its results would be stale. */
bool gt_cl_wait(gt_lane *lane, gt_error *error)
{
    for (size_t kind = 0; kind < GT_COUNT(lane->awaited); kind++) {
        gt_cl_events *events = &lane->awaited[kind];
        if (events->count == 0)
            continue;
        const cl_int status = clWaitForEvents((cl_uint)events->count, events->items);
        release(events);
        if (!gt_cl_check(status, "clWaitForEvents", error))
            return false;
    }
    return true;
}

static bool event_time(cl_event event, cl_profiling_info what, int64_t *time_ns, gt_error *error)
{
    cl_ulong time = 0;
    const cl_int status = clGetEventProfilingInfo(event, what, sizeof time, &time, NULL);
    *time_ns = (int64_t)time;
    return gt_cl_check(status, "clGetEventProfilingInfo", error);
}

bool gt_cl_take_times(gt_lane *lane, gt_interval *times, size_t count, gt_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count && i < lane->history.count; i++) {
        cl_event event = lane->history.items[i];
        ok = gt_cl_check(clWaitForEvents(1, &event), "clWaitForEvents", error) &&
             event_time(event, CL_PROFILING_COMMAND_START, &times[i].start_ns, error) &&
             event_time(event, CL_PROFILING_COMMAND_END, &times[i].end_ns, error);
    }
    release(&lane->history);
    return ok;
}
