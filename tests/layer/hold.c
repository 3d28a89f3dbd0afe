/* Holds a queue's commands behind a user event, as a driver that batches its work would. */
#include "layer.h"

#include <err.h>
#include <pthread.h>

enum {
    MOST_HELD = 256
};

typedef struct gate {
    cl_command_queue queue; /* NULL while the gate is unused */
    cl_event opened;
} gate;

static gate gates[MOST_HELD];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static gate *gate_of(cl_command_queue queue)
{
    for (size_t i = 0; i < MOST_HELD; i++)
        if (gates[i].queue == queue)
            return &gates[i];
    return NULL;
}

cl_context layer_context_of(cl_command_queue queue)
{
    cl_context context = NULL;
    layer_next->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    return context;
}

void layer_hold(cl_command_queue queue)
{
    if (layer_planted(FAULT_HOLD) == 0)
        return;
    pthread_mutex_lock(&lock);
    if (gate_of(queue) == NULL) {
        gate *unused = gate_of(NULL);
        if (unused == NULL)
            errx(2, "the test layer holds at most %d queues", MOST_HELD);
        *unused = (gate){queue, layer_next->clCreateUserEvent(layer_context_of(queue), NULL)};
        layer_next->clEnqueueBarrierWithWaitList(queue, 1, &unused->opened, NULL);
    }
    pthread_mutex_unlock(&lock);
}

void layer_let_go(cl_command_queue queue)
{
    if (layer_planted(FAULT_HOLD) == 0 || queue == NULL)
        return;
    pthread_mutex_lock(&lock);
    gate *closed = gate_of(queue);
    if (closed != NULL) {
        layer_next->clSetUserEventStatus(closed->opened, CL_COMPLETE);
        layer_next->clReleaseEvent(closed->opened);
        closed->queue = NULL;
    }
    pthread_mutex_unlock(&lock);
}
