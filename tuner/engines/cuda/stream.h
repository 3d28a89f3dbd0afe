/* Queues as streams, and lanes as events on them. */
#ifndef GT_ENGINES_CUDA_STREAM_H
#define GT_ENGINES_CUDA_STREAM_H

#include "engines/cuda/objects.h"

struct gt_lane {
    const gt_cu_driver *cu;
    gt_cu_stream *stream;
    gt_cu_event *sealed; /* a stream runs in order, so this one event covers every command */
    bool pending;        /* it has been recorded, and not yet seen to be done */

    gt_cu_event *epoch; /* NULL unless the queue is timed */
    gt_arena arena;
    gt_cu_event **marks; /* before and after each command; kept for the next request */
    size_t mark_count;
    size_t marks_used;
};

gt_queue *gt_cuda_queue_new(gt_device *device, bool timed, gt_error *error);
void gt_cuda_queue_free(gt_queue *queue);
bool gt_cuda_finish(gt_queue *queue, gt_error *error);
gt_lane *gt_cuda_lane_new(gt_queue *queue, gt_wait wait, gt_blocking blocking, gt_error *error);
void gt_cuda_lane_free(gt_lane *lane);
bool gt_cuda_seal(gt_lane *lane, gt_error *error);
bool gt_cuda_ready(gt_lane *lane, bool *done, gt_error *error);
bool gt_cuda_wait(gt_lane *lane, gt_error *error);

/* On a timed lane: notes the device's time at the start or the end of a command. */
bool gt_cuda_mark(gt_lane *lane, gt_error *error);
bool gt_cuda_take_times(gt_lane *lane, gt_interval *times, size_t count, gt_error *error);

#endif
