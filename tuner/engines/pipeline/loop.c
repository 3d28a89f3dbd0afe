#include "engines/pipeline/loop.h"

#include "base/clock.h"
#include "engines/pipeline/threads.h"
#include "engines/pipeline/timeline.h"

/* One host thread, which serves the slots from `first` on in steps of the count of threads. */
typedef struct feeder {
    gt_resources *resources;
    const gt_checker *checker;
    gt_window *window;
    size_t first;
    int64_t *started_ns; /* by slot; 0 for a request that didn't start at full load */
    gt_thread_timing progress;
    volatile uint64_t sink;
    gt_histogram latencies;
    gt_timeline timeline;
    gt_error *error;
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
    const gt_plan *plan = slot->resources->plan;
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

bool gt_slot_start(gt_slot *slot, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_pipeline *pipeline = resources->plan->pipeline;
    if (resources->parts.host)
        gt_slot_fill(slot, (slot->variant + 1) % pipeline->rotation.variants);
    if (resources->parts.device && !gt_slot_submit(slot, error))
        return false;
    if (resources->parts.host && pipeline->workload->host_work_ns > 0)
        do_host_work(pipeline->workload->host_work_ns);
    return true;
}

bool gt_slot_end(gt_slot *slot, const gt_checker *checker, volatile uint64_t *sink, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    if (resources->parts.device && !gt_slot_wait(slot, error))
        return false;
    if (checker != NULL && !gt_check_sample(checker, slot, error))
        return false;
    if (resources->parts.host)
        *sink ^= gt_slot_read(slot);
    return true;
}

static bool start_request(feeder *self, gt_slot *slot, int64_t now_ns)
{
    self->started_ns[slot->index] = now_ns;
    return gt_slot_start(slot, self->error);
}

static bool end_request(feeder *self, gt_slot *slot)
{
    return gt_slot_end(slot, self->checker, &self->sink, self->error) &&
           (!self->resources->timed ||
            gt_timeline_take(&self->timeline, slot, self->progress.timing, self->error));
}

/* Once it is time to stop, the round's last slot is left idle. */
static bool run_round(feeder *self, bool *stopping)
{
    gt_slot *slots = self->resources->slots;
    const gt_plan *plan = self->resources->plan;
    int64_t first_ns = 0;
    int64_t later_ns = 0; /* the sum of each result's time after the first */
    int64_t results = 0;
    for (size_t i = self->first; i < plan->in_flight; i += plan->threads) {
        if (!end_request(self, &slots[i]))
            return false;
        const int64_t now_ns = gt_clock_ns();
        first_ns = results++ == 0 ? now_ns : first_ns;
        later_ns += now_ns - first_ns;
        if (self->progress.timing && self->started_ns[i] != 0)
            gt_histogram_add(&self->latencies, now_ns - self->started_ns[i]);
        if (i + plan->threads >= plan->in_flight)
            *stopping = gt_window_end_round(self->window, &self->progress,
                                            first_ns + later_ns / results, now_ns);
        if (!*stopping && !start_request(self, &slots[i], now_ns))
            return false;
    }
    return true;
}

static bool feed(feeder *self)
{
    gt_slot *slots = self->resources->slots;
    const gt_plan *plan = self->resources->plan;
    bool ok = true;
    for (size_t i = self->first; ok && i < plan->in_flight; i += plan->threads)
        ok = start_request(self, &slots[i], 0);
    for (bool stopping = false; ok && !stopping;)
        ok = run_round(self, &stopping);
    for (size_t i = self->first; ok && i + plan->threads < plan->in_flight; i += plan->threads)
        ok = end_request(self, &slots[i]);
    return ok;
}

static bool run_feeder(void *feeders, size_t index, gt_error *error)
{
    feeder *self = (feeder *)feeders + index;
    const gt_resources *resources = self->resources;
    self->error = error;
    const bool ok =
        (index == 0 || resources->ops->attach_thread(resources->device, error)) && feed(self);
    if (!ok)
        gt_window_abandon(self->window);
    return ok;
}

static void sum_up(const gt_resources *resources, const feeder *feeders, gt_result *result,
                   gt_histogram *latencies)
{
    const gt_plan *plan = resources->plan;
    double throughput = 0;
    for (size_t i = 0; i < plan->threads; i++) {
        const gt_thread_timing *progress = &feeders[i].progress;
        throughput += gt_window_rate(feeders[i].window, progress);
        result->requests +=
            progress->timing ? progress->rounds * progress->round_items / plan->batch : 0;
        gt_histogram_merge(latencies, &feeders[i].latencies);
        gt_timeline_collect(&feeders[i].timeline, plan->arena, result);
    }
    gt_timeline_finish(result);
    gt_metrics *metrics = &result->metrics;
    gt_metrics_put(metrics, GT_THROUGHPUT, GT_UNIT_NONE, throughput);
    gt_metrics_put_latencies(metrics, latencies);
    gt_metrics_put(metrics, GT_HOST_CORES, GT_UNIT_NONE, gt_window_cores(feeders[0].window));
}

bool gt_loop_run(gt_resources *resources, const gt_checker *checker, const gt_pace *pace,
                 gt_result *result, gt_histogram *latencies, gt_error *error)
{
    const gt_plan *plan = resources->plan;
    gt_window window;
    feeder *feeders = GT_NEW(plan->arena, feeder, plan->threads);
    for (size_t i = 0; i < plan->threads; i++) {
        const size_t slots = (plan->in_flight - i + plan->threads - 1) / plan->threads;
        feeders[i].resources = resources;
        feeders[i].checker = checker;
        feeders[i].window = &window;
        feeders[i].first = i;
        feeders[i].progress.round_items = slots * plan->batch;
        feeders[i].started_ns = GT_NEW(plan->arena, int64_t, plan->in_flight + 8);
        if (resources->timed)
            gt_timeline_init(&feeders[i].timeline, plan);
    }
    for (size_t i = 1; i < plan->in_flight; i++) /* neighbours carry different data too */
        resources->slots[i].variant =
            (resources->slots[0].variant + i) % plan->pipeline->rotation.variants;
    gt_window_init(&window, pace, plan->threads, gt_clock_ns());
    if (!gt_threads_run(plan->arena, plan->threads, run_feeder, feeders, error))
        return false;
    sum_up(resources, feeders, result, latencies);
    return true;
}
