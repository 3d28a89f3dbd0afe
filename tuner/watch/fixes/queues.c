#include "watch/fixes/queues.h"

enum {
    MOST_QUEUES = 64,
    RECENT_EVENTS = 8,
};

typedef struct recent_event {
    const void *event;
    uint64_t proves; /* the queue's commands up to this ticket are done once it is */
} recent_event;

typedef struct queue {
    const void *handle;
    const void *context;
    size_t references;
    bool in_order;
    uint64_t submitted; /* its last ticket */
    uint64_t done;
    recent_event recent[RECENT_EVENTS];
    size_t event_count;
} queue;

static _Atomic uint64_t tickets;
static queue queues[MOST_QUEUES];
static size_t queue_count;
/* The last ticket of a command whose end will never be seen. */
static uint64_t lost;

static queue *find(const void *handle)
{
    for (queue *at = queues; at < queues + queue_count; at++) {
        if (at->handle == handle)
            return at;
    }
    return NULL;
}

static void advance(queue *known, uint64_t ticket)
{
    if (known != NULL && ticket > known->done)
        known->done = ticket;
}

static void release_queue(const void *handle)
{
    queue *known = find(handle);
    if (known == NULL || --known->references > 0)
        return;
    if (known->submitted > known->done && known->submitted > lost)
        lost = known->submitted;
    *known = queues[--queue_count];
}

/* Either way it is forgotten, since a released event's handle may come back as another's. */
static void take_event(const void *event, bool is_done)
{
    for (queue *at = queues; at < queues + queue_count; at++) {
        for (recent_event *recent = at->recent; recent < at->recent + RECENT_EVENTS; recent++) {
            if (recent->event != event)
                continue;
            advance(is_done ? at : NULL, recent->proves);
            *recent = (recent_event){0};
        }
    }
}

void gt_queues_before(gt_api_call *call)
{
    call->ticket = tickets;
    if (!call->driver->counts_references ||
        (call->kind != GT_CALL_QUEUE_RELEASE && call->kind != GT_CALL_EVENT_RELEASE))
        return;
    gt_lock(GT_LOCK_OBJECTS);
    if (call->kind == GT_CALL_QUEUE_RELEASE)
        release_queue(call->queue);
    else
        take_event(call->object, false);
    gt_unlock(GT_LOCK_OBJECTS);
}

static void follow_command(const gt_api_call *call)
{
    queue *known = find(call->queue);
    /* A blocking upload promises only that the host's bytes have been taken. */
    const bool is_done =
        call->answered || (gt_call_has(call, GT_CALL_BLOCKING) && call->kind != GT_CALL_UPLOAD);
    if (is_done) {
        advance(known != NULL && known->in_order ? known : NULL, call->ticket);
        return;
    }
    const uint64_t ticket = ++tickets;
    if (known == NULL) {
        lost = ticket;
        return;
    }
    known->submitted = ticket;
    /* A ticket in between is another thread's, whose command may be behind this one. */
    if (call->event != NULL && call->own_event == NULL && known->in_order)
        known->recent[known->event_count++ % RECENT_EVENTS] =
            (recent_event){*call->event, ticket == call->ticket + 1 ? ticket : call->ticket};
}

static void follow(const gt_api_call *call)
{
    if (gt_kind_is_command(call->kind)) {
        follow_command(call);
    } else if (call->kind == GT_CALL_QUEUE_NEW && queue_count < MOST_QUEUES) {
        queues[queue_count++] = (queue){gt_call_made(call), call->context, 1,
                                        .in_order = !gt_call_has(call, GT_CALL_OUT_OF_ORDER)};
    } else if (call->kind == GT_CALL_QUEUE_RETAIN && find(call->queue) != NULL) {
        find(call->queue)->references++;
    } else if (call->kind == GT_CALL_WAIT || gt_call_has(call, GT_CALL_READY)) {
        advance(find(call->queue), call->ticket);
        for (size_t i = 0; i < call->wait_count; i++)
            take_event(call->waits[i], true);
    }
}

void gt_queues_after(const gt_api_call *call)
{
    if (call->status != 0 || !call->driver->counts_references || call->kind == GT_CALL_ARGUMENT)
        return;
    gt_lock(GT_LOCK_OBJECTS);
    follow(call);
    gt_unlock(GT_LOCK_OBJECTS);
}

bool gt_queue_is_idle(const void *handle)
{
    const queue *known = find(handle);
    return known != NULL && known->done >= known->submitted;
}

bool gt_queues_have_done(const void *context, uint64_t after, uint64_t last)
{
    for (const queue *at = queues; at < queues + queue_count; at++) {
        if (at->context == context && at->done < last && at->done < at->submitted &&
            at->submitted > after)
            return false;
    }
    return lost <= after;
}
