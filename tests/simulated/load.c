/* Fixed service times behind the product's own loop for a load. The loop has one thread, which
 * spends its share of the host's time, and a clock of its own. */
#include <err.h>

#include "base/clock.h"
#include "engines/pipeline/load_trial.h"
#include "simulated.h"

enum {
    LOOK_NS = 20,
    MOST_SLOTS = 1024,
    SIZES = 32,
};

typedef struct machine {
    gt_service service;
    double threads;
    simulated_request sizes[SIZES]; /* padded to a power of two, or to the batch */
    int64_t now_ns;
    int64_t pause_at_ns;
    int64_t last_end_ns;
    int64_t ends_ns[MOST_SLOTS];
    int64_t awaited_ns;
} machine;

static bool find_capacity(gt_service *service, int64_t window_ns, double *capacity, gt_error *error)
{
    (void)error;
    machine *self = (machine *)service;
    self->now_ns += window_ns;
    self->pause_at_ns = self->now_ns + window_ns / 5;
    *capacity = (double)service->batch * GT_SECOND / self->sizes[SIZES - 1].period_ns;
    return true;
}

static bool prepare(gt_service *service, gt_error *error)
{
    (void)service;
    (void)error;
    return true;
}

static bool attach(gt_service *service, size_t thread, gt_error *error)
{
    (void)thread;
    return prepare(service, error);
}

static bool start(gt_service *service, size_t slot, uint64_t items, gt_error *error)
{
    (void)error;
    machine *self = (machine *)service;
    const simulated_request *times = &self->sizes[items > 1 ? 64 - __builtin_clzll(items - 1) : 0];
    self->last_end_ns = self->ends_ns[slot] =
        gt_max_ns(self->now_ns + (int64_t)(times->host_ns + times->device_ns),
                  self->last_end_ns + (int64_t)times->period_ns);
    self->now_ns += (int64_t)(times->host_ns / self->threads);
    return true;
}

static bool is_running(gt_service *service, size_t slot, bool *running, gt_error *error)
{
    (void)error;
    machine *self = (machine *)service;
    self->awaited_ns = self->ends_ns[slot];
    *running = self->now_ns < self->awaited_ns;
    return true;
}

static bool finish(gt_service *service, size_t slot, gt_error *error)
{
    (void)error;
    machine *self = (machine *)service;
    self->now_ns = gt_max_ns(self->now_ns, self->ends_ns[slot]);
    return true;
}

static int64_t now_ns(gt_service *service)
{
    machine *self = (machine *)service;
    if (self->now_ns >= self->pause_at_ns) {
        self->now_ns += (int64_t)(simulated(TRAIT_PAUSE_MS) * GT_MS);
        self->pause_at_ns = GT_FOREVER;
    }
    return self->now_ns += LOOK_NS;
}

static void pause_until(gt_service *service, int64_t until_ns, bool running)
{
    machine *self = (machine *)service;
    self->now_ns =
        gt_max_ns(self->now_ns, running ? gt_min_ns(until_ns, self->awaited_ns) : until_ns);
}

int64_t simulated_load(simulated_process process, const gt_request *request, double speed,
                       gt_result *result, gt_histogram *latencies)
{
    const gt_setting *setting = &request->setting;
    const uint64_t batch = (uint64_t)gt_setting_count(setting, GT_KNOB_BATCH);
    machine self = {{(size_t)gt_setting_count(setting, GT_KNOB_IN_FLIGHT), 1, batch,
                     gt_setting_max_wait_ns(setting), gt_setting_wait(setting), find_capacity,
                     prepare, attach, start, is_running, finish, now_ns, pause_until},
                    .threads = (double)gt_setting_count(setting, GT_KNOB_HOST_THREADS)};
    for (size_t i = 0; i < SIZES; i++) {
        const uint64_t items = UINT64_C(1) << i;
        const simulated_request usual =
            simulated_request_of(process, request, items < batch ? items : batch);
        self.sizes[i] = (simulated_request){usual.host_ns / speed, usual.device_ns / speed,
                                            usual.period_ns / speed};
    }
    gt_arena arena = {0};
    gt_error error;
    if (!gt_load_trial_run(&arena, &self.service, process.workload, request, result, latencies,
                           &error))
        errx(2, "%s", error.message);
    gt_arena_release(&arena);
    return self.now_ns;
}
