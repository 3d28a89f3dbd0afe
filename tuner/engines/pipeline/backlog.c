#include "engines/pipeline/backlog.h"

#include "base/clock.h"

/* A service that is behind is timed for so many lengths and rounds, to see whether it gains. */
enum {
    LENGTHS_BEHIND = 4,
    ROUNDS_BEHIND = 4
};

void gt_backlog_init(gt_backlog *backlog, const gt_service *service, const gt_arrivals *arrivals,
                     int64_t length_ns)
{
    *backlog = (gt_backlog){.service = service,
                            .arrivals = *arrivals,
                            .length_ns = length_ns,
                            .end = UINT64_MAX,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
}

gt_items gt_backlog_see(gt_backlog *backlog, int64_t now_ns)
{
    const uint64_t arrived = gt_arrivals_count(&backlog->arrivals, now_ns);
    uint64_t seen = backlog->seen;
    if (arrived <= seen || !atomic_compare_exchange_strong(&backlog->seen, &seen, arrived))
        return (gt_items){0};
    return (gt_items){seen, arrived - seen};
}

static void end_at(gt_backlog *backlog, uint64_t item)
{
    atomic_compare_exchange_strong(&backlog->end, &(uint64_t){UINT64_MAX}, item);
}

/* The pace is held against the mean rate, so a burst or a stall that is over is no overload. */
static void follow_queue(gt_backlog *backlog, uint64_t taken, uint64_t arrived, int64_t now_ns)
{
    const gt_service *service = backlog->service;
    pthread_mutex_lock(&backlog->lock);
    if (backlog->behind_ns == 0) {
        backlog->behind_ns = now_ns;
        backlog->behind_taken = taken;
    }
    const int64_t spent_ns = now_ns - backlog->behind_ns;
    if (backlog->end == UINT64_MAX && spent_ns >= LENGTHS_BEHIND * backlog->length_ns &&
        taken >= backlog->behind_taken + ROUNDS_BEHIND * service->slots * service->batch) {
        const double pace_ns = (double)spent_ns / (double)(taken - backlog->behind_taken);
        const bool overloaded = pace_ns > backlog->arrivals.gap_ns;
        backlog->overload_rate = overloaded ? GT_SECOND / pace_ns : 0;
        end_at(backlog, overloaded ? taken : arrived);
    }
    pthread_mutex_unlock(&backlog->lock);
}

static int64_t time_up_ns(const gt_backlog *backlog, uint64_t taken)
{
    return taken > 0 ? backlog->arrivals.start_ns + backlog->length_ns : GT_FOREVER;
}

static int64_t patience_ends_ns(const gt_backlog *backlog, uint64_t item)
{
    return gt_arrivals_time_ns(&backlog->arrivals, item) + backlog->service->max_wait_ns;
}

gt_items gt_backlog_take(gt_backlog *backlog, int64_t now_ns)
{
    const uint64_t batch = backlog->service->batch;
    const uint64_t arrived = gt_arrivals_count(&backlog->arrivals, now_ns);
    uint64_t taken = backlog->taken;
    const uint64_t waiting = arrived > taken ? arrived - taken : 0;
    const uint64_t count = waiting >= batch                             ? batch
                           : now_ns >= patience_ends_ns(backlog, taken) ? waiting
                                                                        : 0;
    if (now_ns >= time_up_ns(backlog, taken) && waiting <= batch)
        end_at(backlog, taken + count);
    else if (now_ns >= time_up_ns(backlog, taken))
        follow_queue(backlog, taken, arrived, now_ns);
    if (count == 0 || taken >= backlog->end ||
        !atomic_compare_exchange_strong(&backlog->taken, &taken, taken + count))
        return (gt_items){0};
    return (gt_items){taken, count};
}

int64_t gt_backlog_due_ns(const gt_backlog *backlog)
{
    const uint64_t taken = backlog->taken;
    const int64_t full_ns =
        gt_arrivals_time_ns(&backlog->arrivals, taken + backlog->service->batch - 1);
    return gt_min_ns(gt_min_ns(full_ns, patience_ends_ns(backlog, taken)),
                     time_up_ns(backlog, taken));
}

bool gt_backlog_is_closed(const gt_backlog *backlog)
{
    return backlog->taken >= backlog->end;
}

void gt_backlog_close(gt_backlog *backlog)
{
    backlog->end = 0;
}
