#include "engines/pipeline/open_loop.h"

#include "base/clock.h"
#include "engines/pipeline/backlog.h"
#include "engines/pipeline/threads.h"

typedef struct loop {
    gt_service *service;
    gt_backlog backlog;
    pthread_barrier_t ready;
    int64_t start_cpu_ns;
    struct feeder *feeders;
} loop;

/* One host thread. It uses its slots in turn, and reads their results in the same order. */
typedef struct feeder {
    loop *loop;
    size_t number;
    size_t slots;
    uint64_t started;
    uint64_t finished;
    gt_items *carried; /* by each of its slots */
    gt_histogram latencies;
    gt_histogram lags;
} feeder;

static size_t slot_of(const feeder *self, uint64_t request)
{
    return self->number + (size_t)(request % self->slots) * self->loop->service->threads;
}

static bool finish_oldest(feeder *self, gt_error *error)
{
    gt_service *service = self->loop->service;
    const gt_items items = self->carried[self->finished % self->slots];
    if (!service->finish(service, slot_of(self, self->finished++), error))
        return false;
    gt_arrivals_add_ages(&self->loop->backlog.arrivals, items.first, items.count,
                         service->now_ns(service), &self->latencies);
    return true;
}

/* A thread that blocks starts nothing until its oldest request has ended. */
static bool take_turn(feeder *self, gt_error *error)
{
    gt_service *service = self->loop->service;
    gt_backlog *backlog = &self->loop->backlog;
    const int64_t now_ns = service->now_ns(service);
    if (service->wait == GT_WAIT_POLL) {
        const gt_items fresh = gt_backlog_see(backlog, now_ns);
        gt_arrivals_add_ages(&backlog->arrivals, fresh.first, fresh.count, now_ns, &self->lags);
    }
    const bool has_room = self->started - self->finished < self->slots;
    const gt_items items = has_room ? gt_backlog_take(backlog, now_ns) : (gt_items){0};
    if (items.count > 0) {
        self->carried[self->started % self->slots] = items;
        return service->start(service, slot_of(self, self->started++), items.count, error);
    }
    bool running = false;
    if (self->started > self->finished) {
        if (service->wait != GT_WAIT_BLOCK &&
            !service->is_running(service, slot_of(self, self->finished), &running, error))
            return false;
        if (!running)
            return finish_oldest(self, error);
    }
    const bool may_start = has_room && !gt_backlog_is_closed(backlog);
    if (may_start || running)
        service->pause(service, may_start ? gt_backlog_due_ns(backlog) : GT_FOREVER, running);
    return true;
}

/* No item arrives before every thread is there. */
static void start_together(loop *all)
{
    /* NOLINTNEXTLINE(bugprone-posix-return): it is negative for one thread */
    if (pthread_barrier_wait(&all->ready) == PTHREAD_BARRIER_SERIAL_THREAD) {
        all->start_cpu_ns = gt_process_cpu_ns();
        all->backlog.arrivals.start_ns = all->service->now_ns(all->service);
    }
    pthread_barrier_wait(&all->ready);
}

static bool run_feeder(void *context, size_t number, gt_error *error)
{
    loop *all = context;
    feeder *self = &all->feeders[number];
    bool ok = all->service->attach(all->service, number, error);
    start_together(all);
    while (ok && (self->started > self->finished || !gt_backlog_is_closed(&all->backlog)))
        ok = take_turn(self, error);
    if (!ok)
        gt_backlog_close(&all->backlog);
    return ok;
}

static void sum_up(const loop *all, gt_served *served)
{
    const int64_t from_ns = all->backlog.arrivals.start_ns;
    const int64_t to_ns = all->service->now_ns(all->service);
    *served = (gt_served){
        .from_ns = from_ns,
        .to_ns = to_ns,
        .cores = (double)(gt_process_cpu_ns() - all->start_cpu_ns) / (double)(to_ns - from_ns),
        .overload_rate = all->backlog.overload_rate,
    };
    for (size_t i = 0; i < all->service->threads; i++) {
        gt_histogram_merge(&served->latencies, &all->feeders[i].latencies);
        gt_histogram_merge(&served->lags, &all->feeders[i].lags);
    }
}

bool gt_open_loop_run(gt_service *service, const gt_arrivals *arrivals, int64_t length_ns,
                      gt_served *served, gt_error *error)
{
    gt_arena arena = {0};
    loop all = {service, .feeders = GT_NEW(&arena, feeder, service->threads)};
    for (size_t i = 0; i < service->threads; i++) {
        const size_t slots = (service->slots - i + service->threads - 1) / service->threads;
        all.feeders[i] = (feeder){&all, i, slots, .carried = GT_NEW(&arena, gt_items, slots)};
    }
    gt_backlog_init(&all.backlog, service, arrivals, length_ns);
    pthread_barrier_init(&all.ready, NULL, (unsigned)service->threads);
    const bool ok = gt_threads_run(&arena, service->threads, run_feeder, &all, error);
    if (ok)
        sum_up(&all, served);
    pthread_barrier_destroy(&all.ready);
    gt_arena_release(&arena);
    return ok;
}
