#include "engines/pipeline/loop.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "engines/pipeline/timeline.h"

typedef enum period {
    WARMING,
    TIMING,
    DONE
} period;

typedef struct shared_state {
    gt_rig *rig;
    const gt_checker *checker;
    gt_pace pace;
    int64_t warm_until_ns;
    atomic_size_t timing; /* threads that are not done; the others keep up the load for them */
    atomic_bool failed;
} shared_state;

/* One host thread, which serves the slots from `first` on in steps of the count of threads. */
typedef struct feeder {
    shared_state *shared;
    size_t first;
    pthread_t thread;
    int64_t *started_ns; /* by slot; 0 for a request that didn't start at full load */
    period period;
    uint64_t rounds;
    uint64_t requests;
    int64_t window_ns; /* its start while timing, then its length */
    int64_t cpu_ns;    /* likewise */
    int64_t cpu_window_ns;
    volatile uint64_t sink;
    gt_histogram latencies;
    gt_timeline timeline;
    bool ok;
    gt_error error;
} feeder;

/* Built for the widest vectors at hand, so that it reads as fast as a program's own loop would. */
#if defined(__x86_64__) && defined(__GLIBC__)
__attribute__((target_clones("avx2", "default")))
#endif
static uint64_t
read_bytes(const uint8_t *bytes, size_t length)
{
    typedef uint64_t wide __attribute__((vector_size(32), aligned(1), may_alias));
    wide a = {0};
    wide b = {0};
    size_t at = 0;
    for (; at + 2 * sizeof(wide) <= length; at += 2 * sizeof(wide)) {
        a ^= *(const wide *)(bytes + at);
        b ^= *(const wide *)(bytes + at + sizeof(wide));
    }
    a ^= b;
    uint64_t all = a[0] ^ a[1] ^ a[2] ^ a[3];
    for (; at < length; at++)
        all ^= bytes[at];
    return all;
}

uint64_t gt_slot_read(const gt_slot *slot)
{
    const gt_plan *plan = slot->rig->plan;
    uint64_t all = 0;
    for (size_t i = 0; plan->pipeline->workload->touch_all && i < plan->buffer_count; i++) {
        if (gt_role_is_downloaded(plan->buffers[i].buffer->role))
            all ^= read_bytes(gt_slot_output(slot, i), plan->buffers[i].extent.bytes);
    }
    return all;
}

/* CPU time, not wall time: work that is kept off its core takes longer, as real work does. */
static void do_host_work(int64_t work_ns)
{
    const int64_t end_ns = gt_thread_cpu_ns() + work_ns;
    for (int64_t left_ns = work_ns; left_ns > 0; left_ns = end_ns - gt_thread_cpu_ns()) {
        const int64_t until_ns = gt_clock_ns() + left_ns;
        while (gt_clock_ns() < until_ns)
            continue;
    }
}

static bool start_request(feeder *self, gt_slot *slot, int64_t now_ns)
{
    const gt_rig *rig = slot->rig;
    const gt_pipeline *pipeline = rig->plan->pipeline;
    self->started_ns[slot->index] = now_ns;
    if (rig->parts.host)
        gt_slot_fill(slot, (slot->variant + 1) % pipeline->rotation.variants);
    if (rig->parts.device && !gt_slot_submit(slot, &self->error))
        return false;
    if (rig->parts.host && pipeline->workload->host_work_ns > 0)
        do_host_work(pipeline->workload->host_work_ns);
    return true;
}

static bool end_request(feeder *self, gt_slot *slot)
{
    const gt_rig *rig = slot->rig;
    const gt_checker *checker = self->shared->checker;
    if (rig->parts.device && !gt_slot_wait(slot, &self->error))
        return false;
    if (checker != NULL && !gt_check_sample(checker, slot, &self->error))
        return false;
    if (rig->parts.host)
        self->sink ^= gt_slot_read(slot);
    return !rig->timed ||
           gt_timeline_take(&self->timeline, slot, self->period == TIMING, &self->error);
}

static bool has_timed_enough(const feeder *self, int64_t length_ns)
{
    const gt_pace *pace = &self->shared->pace;
    const gt_plan *plan = self->shared->rig->plan;
    const double items = (double)(self->requests * plan->batch * plan->threads);
    return length_ns >= pace->window_ns ||
           (length_ns >= pace->window_ns / 4 &&
            items * GT_SECOND < pace->give_up_below * (double)length_ns);
}

/* `round_ns` is the round's time, and `now_ns` that of its last result. */
static void end_round(feeder *self, int64_t round_ns, int64_t now_ns)
{
    shared_state *shared = self->shared;
    if (self->period == WARMING && self->rounds >= shared->pace.warm_rounds &&
        now_ns >= shared->warm_until_ns) {
        self->period = TIMING;
        self->window_ns = round_ns;
        self->cpu_ns = gt_process_cpu_ns();
        self->cpu_window_ns = now_ns;
    } else if (self->period == TIMING && has_timed_enough(self, round_ns - self->window_ns)) {
        self->period = DONE;
        self->window_ns = round_ns - self->window_ns;
        self->cpu_ns = gt_process_cpu_ns() - self->cpu_ns;
        self->cpu_window_ns = now_ns - self->cpu_window_ns;
        atomic_fetch_sub(&shared->timing, 1);
    }
    self->rounds++;
}

static bool should_stop(const shared_state *shared)
{
    return atomic_load_explicit(&shared->timing, memory_order_relaxed) == 0 ||
           atomic_load_explicit(&shared->failed, memory_order_relaxed);
}

/* Once it is time to stop, the round's last slot is left idle. */
static bool run_round(feeder *self, bool *stopping)
{
    gt_slot *slots = self->shared->rig->slots;
    const gt_plan *plan = self->shared->rig->plan;
    int64_t first_ns = 0;
    int64_t later_ns = 0; /* the sum of each result's time after the first */
    int64_t results = 0;
    for (size_t i = self->first; i < plan->in_flight; i += plan->threads) {
        if (!end_request(self, &slots[i]))
            return false;
        const int64_t now_ns = gt_clock_ns();
        first_ns = results++ == 0 ? now_ns : first_ns;
        later_ns += now_ns - first_ns;
        self->requests += self->period == TIMING;
        if (self->period == TIMING && self->started_ns[i] != 0)
            gt_histogram_add(&self->latencies, now_ns - self->started_ns[i]);
        if (i + plan->threads >= plan->in_flight) {
            end_round(self, first_ns + later_ns / results, now_ns);
            *stopping = should_stop(self->shared);
        }
        if (!*stopping && !start_request(self, &slots[i], now_ns))
            return false;
    }
    return true;
}

static bool feed(feeder *self)
{
    gt_slot *slots = self->shared->rig->slots;
    const gt_plan *plan = self->shared->rig->plan;
    bool ok = true;
    for (size_t i = self->first; ok && i < plan->in_flight; i += plan->threads)
        ok = start_request(self, &slots[i], 0);
    for (bool stopping = false; ok && !stopping;)
        ok = run_round(self, &stopping);
    for (size_t i = self->first; ok && i + plan->threads < plan->in_flight; i += plan->threads)
        ok = end_request(self, &slots[i]);
    return ok;
}

static void *run_feeder(void *argument)
{
    feeder *self = argument;
    const gt_rig *rig = self->shared->rig;
    self->ok =
        (self->first == 0 || rig->ops->attach_thread(rig->device, &self->error)) && feed(self);
    if (!self->ok)
        atomic_store(&self->shared->failed, true);
    return NULL;
}

static bool run_feeders(feeder *feeders, size_t count, gt_error *error)
{
    size_t started = 1;
    int cause = 0;
    while (started < count && (cause = pthread_create(&feeders[started].thread, NULL, run_feeder,
                                                      &feeders[started])) == 0)
        started++;
    if (cause == 0)
        run_feeder(&feeders[0]);
    else
        atomic_store(&feeders[0].shared->failed, true);
    for (size_t i = 1; i < started; i++)
        pthread_join(feeders[i].thread, NULL);
    if (cause != 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "can't start a thread: %s", strerror(cause));
    for (size_t i = 0; i < count; i++) {
        if (!feeders[i].ok) {
            *error = feeders[i].error;
            return false;
        }
    }
    return true;
}

static void sum_up(const gt_rig *rig, const feeder *feeders, gt_result *result,
                   gt_histogram *latencies)
{
    const gt_plan *plan = rig->plan;
    double requests_per_ns = 0;
    for (size_t i = 0; i < plan->threads; i++) {
        requests_per_ns += (double)feeders[i].requests / (double)feeders[i].window_ns;
        result->requests += feeders[i].requests;
        gt_histogram_merge(latencies, &feeders[i].latencies);
        gt_timeline_collect(&feeders[i].timeline, plan->arena, result);
    }
    gt_timeline_finish(result);
    gt_metrics *metrics = &result->metrics;
    gt_metrics_put(metrics, GT_THROUGHPUT, GT_UNIT_NONE,
                   requests_per_ns * GT_SECOND * (double)plan->batch);
    gt_metrics_put_latencies(metrics, latencies);
    gt_metrics_put(metrics, GT_HOST_CORES, GT_UNIT_NONE,
                   (double)feeders[0].cpu_ns / (double)feeders[0].cpu_window_ns);
}

bool gt_loop_run(gt_rig *rig, const gt_checker *checker, const gt_pace *pace, gt_result *result,
                 gt_histogram *latencies, gt_error *error)
{
    const gt_plan *plan = rig->plan;
    shared_state shared = {rig,           checker, *pace, gt_clock_ns() + pace->warm_ns,
                           plan->threads, false};
    feeder *feeders = GT_NEW(plan->arena, feeder, plan->threads);
    for (size_t i = 0; i < plan->threads; i++) {
        feeders[i].shared = &shared;
        feeders[i].first = i;
        feeders[i].started_ns = GT_NEW(plan->arena, int64_t, plan->in_flight + 8);
        if (rig->timed)
            gt_timeline_init(&feeders[i].timeline, plan);
    }
    for (size_t i = 1; i < plan->in_flight; i++) /* neighbours carry different data too */
        rig->slots[i].variant = (rig->slots[0].variant + i) % plan->pipeline->rotation.variants;
    if (!run_feeders(feeders, plan->threads, error))
        return false;
    sum_up(rig, feeders, result, latencies);
    return true;
}
