/* Holds a queue's commands behind a user event, as a driver that batches its work would. */
#include "layer.h"

#include <err.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_HELD = 256,
    LONG_HOLD_MS = 2
};

typedef struct gate {
    cl_command_queue queue; /* NULL while the gate is unused */
    cl_event opened;
    double closed_ms;
} gate;

static gate gates[MOST_HELD];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The thread's own time, which a busy machine doesn't stretch. */
static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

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
        *unused =
            (gate){queue, layer_next->clCreateUserEvent(layer_context_of(queue), NULL), now_ms()};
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
        if (now_ms() - closed->closed_ms > LONG_HOLD_MS)
            usleep((useconds_t)(1000 * layer_planted(FAULT_LATE_START_MS)));
        layer_next->clSetUserEventStatus(closed->opened, CL_COMPLETE);
        layer_next->clReleaseEvent(closed->opened);
        closed->queue = NULL;
    }
    pthread_mutex_unlock(&lock);
}
