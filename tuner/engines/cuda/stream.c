#include "engines/cuda/stream.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"

#define WAITING "waiting for the device"
#define TIMING "timing a command"

struct gt_queue {
    gt_device *device;
    gt_cu_stream *stream;
    bool timed;
};

/* The driver gives times as floats, which blur as they grow: so the count starts again whenever
 * no timed queue is left. */
static bool start_timing(gt_queue *queue, gt_error *error)
{
    gt_device *device = queue->device;
    const gt_cu_driver *cu = &device->cu;
    queue->timed = true;
    return device->timed_queues++ > 0 ||
           (gt_cu_check(cu, cu->event_create(&device->epoch, 0), TIMING, error) &&
            gt_cu_check(cu, cu->event_record(device->epoch, queue->stream), TIMING, error) &&
            gt_cuda_finish(queue, error));
}

gt_queue *gt_cuda_queue_new(gt_device *device, bool timed, gt_error *error)
{
    gt_queue *queue = gt_cuda_object_new(sizeof *queue, error);
    if (queue == NULL)
        return NULL;
    const gt_cu_driver *cu = &device->cu;
    queue->device = device;
    if (gt_cu_check(cu, cu->stream_create(&queue->stream, GT_CU_STREAM_NON_BLOCKING),
                    "creating a stream", error) &&
        (!timed || start_timing(queue, error)))
        return queue;
    gt_cuda_queue_free(queue);
    return NULL;
}

void gt_cuda_queue_free(gt_queue *queue)
{
    if (queue == NULL)
        return;
    gt_device *device = queue->device;
    if (queue->timed && --device->timed_queues == 0 && device->epoch != NULL) {
        device->cu.event_destroy(device->epoch);
        device->epoch = NULL;
    }
    if (queue->stream != NULL)
        device->cu.stream_destroy(queue->stream);
    free(queue);
}

bool gt_cuda_finish(gt_queue *queue, gt_error *error)
{
    const gt_cu_driver *cu = &queue->device->cu;
    return gt_cu_check(cu, cu->stream_wait(queue->stream), WAITING, error);
}

gt_lane *gt_cuda_lane_new(gt_queue *queue, gt_wait wait, gt_blocking blocking, gt_error *error)
{
    (void)blocking; /* the driver decides that for pageable memory */
    gt_lane *lane = gt_cuda_object_new(sizeof *lane, error);
    if (lane == NULL)
        return NULL;
    lane->cu = &queue->device->cu;
    lane->stream = queue->stream;
    lane->epoch = queue->timed ? queue->device->epoch : NULL;
    /* Without the flag the driver spins. With it, each record costs an interrupt. */
    const unsigned sleeps = wait == GT_WAIT_BLOCK ? GT_CU_EVENT_BLOCKING_SYNC : 0;
    if (gt_cu_check(lane->cu,
                    lane->cu->event_create(&lane->sealed, GT_CU_EVENT_DISABLE_TIMING | sleeps),
                    "creating an event", error))
        return lane;
    free(lane);
    return NULL;
}

void gt_cuda_lane_free(gt_lane *lane)
{
    if (lane == NULL)
        return;
    for (size_t i = 0; i < lane->mark_count; i++)
        lane->cu->event_destroy(lane->marks[i]);
    lane->cu->event_destroy(lane->sealed);
    gt_arena_release(&lane->arena);
    free(lane);
}

bool gt_cuda_seal(gt_lane *lane, gt_error *error)
{
    lane->pending = true;
    return gt_cu_check(lane->cu, lane->cu->event_record(lane->sealed, lane->stream),
                       "recording an event", error);
}

bool gt_cuda_ready(gt_lane *lane, bool *done, gt_error *error)
{
    const gt_cu_status status = lane->pending ? lane->cu->event_query(lane->sealed) : GT_CU_SUCCESS;
    *done = status == GT_CU_SUCCESS;
    lane->pending = !*done;
    return status == GT_CU_NOT_READY || gt_cu_check(lane->cu, status, WAITING, error);
}

/* Unlike OpenCL's, a query that finds the event done synchronizes as a wait does. */
bool gt_cuda_wait(gt_lane *lane, gt_error *error)
{
    if (lane->pending && !gt_cu_check(lane->cu, lane->cu->event_wait(lane->sealed), WAITING, error))
        return false;
    lane->pending = false;
    return true;
}

bool gt_cuda_mark(gt_lane *lane, gt_error *error)
{
    const gt_cu_driver *cu = lane->cu;
    if (lane->marks_used == lane->mark_count) {
        gt_cu_event *event = NULL;
        if (!gt_cu_check(cu, cu->event_create(&event, 0), TIMING, error))
            return false;
        *GT_PUSH(&lane->arena, lane->marks, lane->mark_count) = event;
    }
    return gt_cu_check(cu, cu->event_record(lane->marks[lane->marks_used++], lane->stream), TIMING,
                       error);
}

static bool elapsed(const gt_cu_driver *cu, gt_cu_event *start, gt_cu_event *end, int64_t *time_ns,
                    gt_error *error)
{
    float ms = 0;
    if (!gt_cu_check(cu, cu->event_elapsed(&ms, start, end), TIMING, error))
        return false;
    *time_ns = llround((double)ms * GT_MS);
    return true;
}

bool gt_cuda_take_times(gt_lane *lane, gt_interval *times, size_t count, gt_error *error)
{
    const size_t timed = lane->marks_used / 2;
    lane->marks_used = 0;
    if (count > timed)
        return GT_FAIL(error, GT_ERROR_FAILED, "only %zu of %zu commands were timed", timed, count);
    for (size_t i = 0; i < count; i++) {
        gt_cu_event *start = lane->marks[2 * i];
        int64_t length_ns = 0;
        if (!elapsed(lane->cu, lane->epoch, start, &times[i].start_ns, error) ||
            !elapsed(lane->cu, start, lane->marks[2 * i + 1], &length_ns, error))
            return false;
        times[i].end_ns = times[i].start_ns + length_ns;
    }
    return true;
}
