#include "watch/timeline.h"

#include "watch/gates.h"
#include "watch/ring.h"

enum {
    EXCERPT_COMMANDS = 2048,
    FIRST_DOUBLING = 4 * EXCERPT_COMMANDS,
    MOST_UNREAD = 2 * EXCERPT_COMMANDS,
};

typedef struct timed {
    const gt_driver *driver;
    void *timer;
    int64_t call_start_ns;
    uint32_t thread;
} timed;

static _Atomic uint64_t commands;
static atomic_bool reading;
/* Under GT_LOCK_TIMERS. */
static timed unread[MOST_UNREAD];
static size_t first_unread;
static size_t unread_count;

/* The first command of the excerpt that this one would belong to. */
static uint64_t excerpt_of(uint64_t command)
{
    return command < FIRST_DOUBLING ? 0 : UINT64_C(1) << (63 - __builtin_clzll(command));
}

static bool push(timed command)
{
    gt_lock(GT_LOCK_TIMERS);
    const bool has_room = unread_count < MOST_UNREAD;
    if (has_room)
        unread[(first_unread + unread_count++) % MOST_UNREAD] = command;
    gt_unlock(GT_LOCK_TIMERS);
    return has_room;
}

/* The oldest, after dropping the one that was the oldest if it is `done`. */
static timed next_unread(bool done)
{
    gt_lock(GT_LOCK_TIMERS);
    first_unread = (first_unread + done) % MOST_UNREAD;
    unread_count -= done;
    const timed next = unread_count > 0 ? unread[first_unread] : (timed){0};
    gt_unlock(GT_LOCK_TIMERS);
    return next;
}

static gt_progress report(const timed *command)
{
    gt_command_times times;
    const gt_progress progress = command->driver->timer_read(command->timer, &times);
    if (progress == GT_PROGRESS_DONE)
        gt_ring_put((gt_record){.kind = GT_NOTE_COMMAND,
                                .start_ns = times.start_ns,
                                .end_ns = times.end_ns,
                                .detail = times.clock,
                                .object = (uint64_t)command->call_start_ns,
                                .thread = command->thread,
                                .event = (uint64_t)gt_now_ns()},
                    NULL, 0);
    return progress;
}

/* With `ending`, none is left: a timer mustn't outlive its context. */
static void read_timers(const gt_driver *ending)
{
    while (atomic_exchange(&reading, true)) {
        if (ending == NULL)
            return;
        gt_nap();
    }
    for (timed next = next_unread(false); next.timer != NULL; next = next_unread(true)) {
        if (report(&next) == GT_PROGRESS_RUNNING && ending == NULL)
            break;
        next.driver->timer_free(next.timer);
    }
    reading = false;
}

static bool is_timed(const gt_api_call *call)
{
    return gt_kind_is_command(call->kind) && call->kind != GT_CALL_MARK;
}

void gt_timeline_before(gt_api_call *call)
{
    const uint64_t command = is_timed(call) ? commands++ : commands;
    if (call->kind == GT_CALL_CONTEXT_END)
        read_timers(call->driver);
    if (command - excerpt_of(command) >= EXCERPT_COMMANDS)
        return;
    call->flags |= GT_CALL_IN_EXCERPT;
    if (is_timed(call) && !gt_is_gated(call->driver))
        call->timer = call->driver->timer_begin(call);
}

void gt_timeline_after(gt_api_call *call)
{
    const gt_driver *driver = call->driver;
    void *timer = call->timer != NULL ? driver->timer_end(call, call->timer) : NULL;
    if (timer != NULL && !push((timed){driver, timer, call->start_ns, gt_this_thread()}))
        driver->timer_free(timer);
    if ((call->kind == GT_CALL_WAIT || gt_call_has(call, GT_CALL_BLOCKING | GT_CALL_READY)) &&
        !gt_is_gated(driver))
        read_timers(NULL);
}
