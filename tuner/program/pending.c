#include "program/pending.h"

#include <math.h>

#include "base/clock.h"

enum {
    EVENTS = 4096,
    QUEUES = 256,
    /* A device that ends within this many launches' time of the last one has kept up. */
    MANY_LAUNCHES = 8,
    CUDA_THREAD_STREAM = 2,
};
/* No framework takes longer from one launch to the next: more is the program's own work. */
static const double longest_dispatch_ns = 50 * GT_US;

typedef struct event {
    uint64_t queue;
    uint64_t command;
} event;

void gt_pending_init(gt_pending *pending, gt_arena *arena)
{
    pending->events = gt_table_make(arena, EVENTS, sizeof(event));
    pending->out_of_order = gt_table_make(arena, QUEUES, sizeof(bool));
}

bool gt_pending_has_work(const gt_pending *pending, uint32_t process)
{
    for (size_t i = 0; i < pending->queue_count; i++) {
        if (pending->queues[i].process == process)
            return true;
    }
    return false;
}

static uint64_t queue_key(const gt_record *record)
{
    const bool is_threads = record->api == GT_API_CUDA && record->queue == CUDA_THREAD_STREAM;
    return gt_handle_key(record, is_threads ? gt_key(record->thread, 0) : record->queue);
}

static gt_busy_queue *find(gt_pending *pending, uint64_t key)
{
    for (size_t i = 0; i < pending->queue_count; i++) {
        if (pending->queues[i].key == key)
            return &pending->queues[i];
    }
    return NULL;
}

static gt_busy_queue *find_or_add(gt_pending *pending, const gt_record *record)
{
    gt_busy_queue *queue = find(pending, queue_key(record));
    if (queue != NULL)
        return queue;
    queue = &pending->queues[pending->queue_count < GT_MOST_BUSY_QUEUES
                                 ? pending->queue_count++
                                 : pending->commands % GT_MOST_BUSY_QUEUES];
    *queue = (gt_busy_queue){queue_key(record), record->process, .last_end_ns = record->start_ns};
    return queue;
}

static void submit(gt_pending *pending, const gt_seen_call *call, const gt_copy *copy)
{
    const gt_record *record = call->record;
    gt_busy_queue *queue = find_or_add(pending, record);
    if (record->kind == GT_CALL_LAUNCH) {
        queue->launches++;
        queue->launching_ns +=
            fmin((double)(record->end_ns - queue->last_end_ns), longest_dispatch_ns);
        queue->last_launch_ns = call->ns;
        queue->launcher = call->origin;
    }
    const bool stays_on_device =
        record->kind == GT_CALL_LAUNCH || record->kind == GT_CALL_DEVICE_COPY;
    queue->has_kernels = queue->has_kernels || stays_on_device;
    queue->has_host_memory = queue->has_host_memory || !stays_on_device;
    queue->has_first_launch = queue->has_first_launch || call->is_first_launch;
    queue->has_copy = queue->has_copy || copy != NULL;
    queue->copy = copy != NULL ? *copy : queue->copy;
    queue->last_command = ++pending->commands;
    queue->last_end_ns = record->end_ns;
    queue->flushed = false;
}

/* Returns what the wait's time went on. */
static gt_use judge_wait(const gt_pending *pending, gt_accounts *accounts, const gt_seen_call *call,
                         const gt_busy_queue *queue, double ns)
{
    const gt_amount wait = {1, ns, 0};
    if (pending->driver_holds_work && !queue->flushed)
        gt_accounts_add(
            accounts, GT_PATTERN_HELD_WORK, call->origin,
            (gt_amount){1, fmin(ns, (double)(call->record->start_ns - queue->last_end_ns)), 0});
    if (!queue->has_kernels && queue->has_copy) {
        gt_copies_add_time(accounts, &queue->copy, ns);
        return queue->copy.uploads ? GT_USE_UPLOAD : GT_USE_DOWNLOAD;
    }
    gt_accounts_add(accounts, GT_PATTERN_WAIT, call->origin, wait);
    if (queue->has_first_launch)
        gt_accounts_add(accounts, GT_PATTERN_FIRST_WAIT, queue->launcher, wait);
    if (queue->launches >= MANY_LAUNCHES &&
        ns <= MANY_LAUNCHES * queue->launching_ns / queue->launches)
        gt_accounts_add(accounts, GT_PATTERN_LAUNCH_RUN, queue->launcher,
                        (gt_amount){queue->launches, queue->launching_ns, 0});
    return GT_USE_WAIT;
}

static void open_wait(gt_pending *pending, const gt_seen_call *call, const gt_busy_queue *queue)
{
    const bool *out_of_order = gt_table_find(&pending->out_of_order, queue->key);
    call->thread->wait = (gt_open_wait){
        .is_open = call->record->kind == GT_CALL_WAIT && !queue->has_host_memory &&
                   !pending->host_sees_memory,
        .origin = call->origin,
        .queue = out_of_order != NULL && *out_of_order ? 0 : queue->key,
        .end_ns = call->record->end_ns,
        .ns = call->ns,
        .launch_ns = queue->last_launch_ns,
    };
}

/* Whether the call, which has waited, saw the last of that queue's work end. */
static bool drains(gt_pending *pending, const gt_record *record, const gt_busy_queue *queue)
{
    if (record->flags & GT_CALL_ALL_QUEUES)
        return queue->process == record->process;
    if (record->queue != 0)
        return queue->key == queue_key(record);
    const event *awaited = gt_table_find(&pending->events, gt_handle_key(record, record->event));
    return awaited != NULL && awaited->queue == queue->key &&
           awaited->command >= queue->last_command;
}

static gt_use follow_wait(gt_pending *pending, gt_accounts *accounts, const gt_seen_call *call)
{
    gt_use use = GT_USE_WAIT;
    size_t drained = 0;
    call->thread->wait.is_open = false;
    for (size_t i = pending->queue_count; i-- > 0;) {
        const gt_busy_queue *queue = &pending->queues[i];
        if (!drains(pending, call->record, queue))
            continue;
        if (drained++ == 0) {
            use = judge_wait(pending, accounts, call, queue, call->waited_ns);
            open_wait(pending, call, queue);
        }
        pending->queues[i] = pending->queues[--pending->queue_count];
    }
    call->thread->wait.is_open = call->thread->wait.is_open && drained == 1;
    accounts->totals.drains += drained > 0;
    return use;
}

/* A command needs no result on the host. A time stamp needs the work to be done. */
static void close_wait(gt_accounts *accounts, const gt_seen_call *call)
{
    const gt_record *record = call->record;
    gt_open_wait *wait = &call->thread->wait;
    const bool is_command = gt_kind_is_command(record->kind) && record->kind != GT_CALL_MARK;
    const gt_amount lost = {
        1, fmin(wait->ns, (double)(record->start_ns - wait->end_ns) + wait->launch_ns), 0};
    if (wait->is_open && is_command)
        gt_accounts_add(accounts, GT_PATTERN_NEEDLESS_WAIT, wait->origin, lost);
    if (wait->is_open && is_command && wait->queue != queue_key(record))
        gt_accounts_add(accounts, GT_PATTERN_ORDERING_WAIT, wait->origin, lost);
    if (is_command || record->kind == GT_CALL_TIMESTAMP)
        wait->is_open = false;
}

static void follow_command(gt_pending *pending, gt_accounts *accounts, const gt_seen_call *call,
                           const gt_copy *copy)
{
    const gt_record *record = call->record;
    if (record->kind != GT_CALL_MARK && gt_pending_has_work(pending, record->process) &&
        find(pending, queue_key(record)) == NULL)
        gt_accounts_add(accounts, GT_PATTERN_OVERLAP, call->origin, (gt_amount){.count = 1});
    if (record->kind != GT_CALL_MARK && !gt_seen_has(call, GT_CALL_BLOCKING))
        submit(pending, call, copy);
    if (record->event != 0)
        *(event *)gt_table_get(&pending->events, gt_handle_key(record, record->event)) =
            (event){queue_key(record), pending->commands};
}

void gt_pending_follow(gt_pending *pending, gt_accounts *accounts, const gt_seen_call *call,
                       const gt_copy *copy)
{
    const gt_record *record = call->record;
    gt_use use = GT_USE_WAIT;
    if (!gt_seen_has(call, GT_CALL_FAILED)) {
        if (gt_seen_has(call, GT_CALL_WAS_HELD | GT_CALL_WAS_STARTED))
            pending->driver_holds_work = gt_seen_has(call, GT_CALL_WAS_HELD);
        pending->host_sees_memory =
            pending->host_sees_memory || gt_seen_has(call, GT_CALL_HOST_VISIBLE);
        close_wait(accounts, call);
        if (gt_kind_is_command(record->kind))
            follow_command(pending, accounts, call, copy);
        if (record->kind == GT_CALL_WAIT ||
            gt_seen_has(call, GT_CALL_BLOCKING | GT_CALL_READY | GT_CALL_ALL_QUEUES))
            use = follow_wait(pending, accounts, call);
    }
    gt_busy_queue *flushed =
        record->kind == GT_CALL_FLUSH ? find(pending, queue_key(record)) : NULL;
    if (flushed != NULL)
        flushed->flushed = true;
    if (record->kind == GT_CALL_QUEUE_NEW)
        *(bool *)gt_table_get(&pending->out_of_order, gt_handle_key(record, record->object)) =
            gt_seen_has(call, GT_CALL_OUT_OF_ORDER);
    accounts->totals.use_ns[use] += call->waited_ns;
}
