/* A pipeline's life, and each kind of trial from start to end. */
#include "engines/pipeline/pipeline.h"

#include <math.h>

#include "base/clock.h"
#include "engines/pipeline/guarded_run.h"
#include "engines/pipeline/idle_parameters.h"
#include "engines/pipeline/link.h"
#include "engines/pipeline/loop.h"
#include "engines/pipeline/slot_service.h"
#include "host/system.h"

/* A device that has been idle needs a moment to raise its clocks and its link's speed. */
static const int64_t first_warm_ns = 30 * GT_MS;
static const int64_t least_warm_ns = 2 * GT_MS;

typedef struct trial {
    gt_pipeline *pipeline;
    const gt_request *request;
    gt_arena *arena;
    gt_result *result;
    gt_histogram *latencies;
    gt_plan plan;
    gt_checker checker;
    gt_guarded_outcome guarded;
    gt_resources resources;
    int64_t single_ns; /* one request on its own */
} trial;

/* Several workers may each keep this much, so it is a small share of either memory. */
static size_t spare_room_bytes(const gt_device_info *device)
{
    const double host_bytes = (double)gt_system_limits("").memory_bytes;
    return (size_t)fmin(fmin(host_bytes, (double)device->memory_bytes) / 40, 0x1p31);
}

gt_pipeline *gt_pipeline_new(const gt_pipeline_spec *spec, gt_error *error)
{
    gt_pipeline *pipeline = gt_object_new(sizeof *pipeline);
    pipeline->spec = *spec;
    pipeline->ops = spec->ops;
    pipeline->workload = spec->workload;
    bool ok = true;
    if (spec->workload != NULL) {
        pipeline->inits = GT_NEW(&pipeline->arena, gt_generated, spec->workload->buffer_count);
        pipeline->expects = GT_NEW(&pipeline->arena, gt_generated, spec->workload->buffer_count);
        ok = gt_rotation_init(&pipeline->rotation, &pipeline->arena, spec->workload, spec->baseline,
                              error);
    }
    if (ok && (pipeline->device = spec->ops->device_new(spec->device, error)) != NULL) {
        pipeline->memory_cache.ops = spec->ops;
        pipeline->memory_cache.device = pipeline->device;
        pipeline->memory_cache.room_bytes = spare_room_bytes(spec->device);
        pipeline->queues = (gt_queues){.ops = spec->ops, .device = pipeline->device};
        return pipeline;
    }
    gt_pipeline_free(pipeline);
    return NULL;
}

void gt_pipeline_free(gt_pipeline *pipeline)
{
    if (pipeline == NULL)
        return;
    for (size_t i = 0; pipeline->workload != NULL && i < pipeline->workload->buffer_count; i++) {
        gt_generated_release(pipeline->ops, &pipeline->inits[i]);
        gt_generated_release(pipeline->ops, &pipeline->expects[i]);
    }
    for (size_t i = 0; i < GT_PROGRAMS_KEPT; i++)
        gt_built_release(pipeline->ops, &pipeline->programs[i]);
    gt_memory_cache_release(&pipeline->memory_cache);
    gt_queues_release(&pipeline->queues);
    pipeline->ops->device_free(pipeline->device);
    gt_object_free(pipeline);
}

bool gt_pipeline_is_spoiled(const gt_pipeline *pipeline)
{
    return pipeline->spoiled;
}

bool gt_pipeline_build(gt_pipeline *pipeline, const gt_setting *setting, gt_arena *arena,
                       gt_error *error)
{
    gt_plan plan;
    return gt_plan_init(&plan, arena, pipeline, setting, setting, error);
}

static bool run_single(trial *self, const gt_checker *checker, gt_error *error)
{
    gt_slot *slot = &self->resources.slots[0];
    const int64_t start_ns = gt_clock_ns();
    if (!gt_slot_run(slot, (slot->requests_done + 1) % self->pipeline->rotation.variants, error))
        return false;
    self->single_ns = gt_clock_ns() - start_ns + self->pipeline->workload->host_work_ns;
    gt_slot_check_inputs_kept(slot);
    return checker == NULL || gt_check_whole(checker, slot, error);
}

/* Whether that many rounds would fit the allowance, if requests in flight didn't overlap at all. */
static bool rounds_fit(const trial *self, int64_t rounds)
{
    const int64_t allowance_ns = self->request->allowance_ns;
    return allowance_ns == 0 ||
           self->single_ns * rounds * (int64_t)self->plan.in_flight <= allowance_ns;
}

static void report_single(const trial *self)
{
    gt_result *result = self->result;
    result->rough = true;
    result->requests = 1;
    gt_histogram_add(self->latencies, self->single_ns * (int64_t)self->plan.in_flight);
    gt_metrics_put(&result->metrics, GT_THROUGHPUT, GT_UNIT_NONE,
                   (double)self->plan.batch * GT_SECOND / (double)self->single_ns);
    gt_metrics_put_latencies(&result->metrics, self->latencies);
}

static gt_pace take_pace(const trial *self)
{
    const int64_t window_ns = self->request->window_ns;
    const gt_pace pace = {
        .warm_ns = gt_max_ns(gt_min_ns(window_ns / 5, 200 * GT_MS),
                             self->pipeline->warm ? least_warm_ns : first_warm_ns),
        .warm_rounds = self->plan.in_flight > 1 && rounds_fit(self, 5) ? 1 : 0,
        .window_ns = window_ns,
        .give_up_below = self->request->give_up_below,
    };
    self->pipeline->warm = true;
    return pace;
}

static bool run_loop(trial *self, const gt_checker *checker, gt_error *error)
{
    const gt_pace pace = take_pace(self);
    self->result->timed.from_ns = gt_clock_ns() + pace.warm_ns;
    const bool ok =
        gt_loop_run(&self->resources, checker, &pace, self->result, self->latencies, error);
    self->result->timed.to_ns = gt_clock_ns();
    return ok;
}

static void describe_traffic(const trial *self)
{
    gt_traffic *traffic = &self->result->traffic;
    const gt_slot *slot = &self->resources.slots[0];
    traffic->launches = (double)slot->launches_done / (double)slot->requests_done;
    traffic->waits = (double)slot->waits_done / (double)slot->requests_done;
    traffic->host_bytes = self->resources.host_bytes;
    for (size_t i = 0; i < self->plan.buffer_count; i++) {
        const gt_placed *placed = &self->plan.buffers[i];
        if (gt_role_is_uploaded(placed->buffer->role))
            traffic->upload_bytes += placed->extent.bytes;
        if (gt_role_is_downloaded(placed->buffer->role))
            traffic->download_bytes += placed->extent.bytes;
    }
    gt_metrics_put(&self->result->metrics, GT_DEVICE_MEMORY, GT_UNIT_BYTES,
                   (double)self->resources.device_bytes);
}

static bool check_whole(const void *checker, const gt_slot *slot, gt_error *error)
{
    return gt_check_whole(checker, slot, error);
}

/* A timeline is of full requests, back to back, whatever the load. */
static bool run_checked(trial *self, gt_error *error)
{
    const gt_checker *checker = &self->checker;
    if (!gt_load_is_given(&self->pipeline->workload->load) || self->resources.timed)
        return run_loop(self, checker, error) &&
               gt_resources_each_slot(&self->resources, check_whole, checker, error);
    const gt_pace pace = take_pace(self);
    return gt_slot_service_run(&self->resources, checker, &pace, self->request, self->result,
                               self->latencies, error);
}

/* The first request may hold a compilation, so a slow one is given a second chance. */
static bool time_requests(trial *self, gt_error *error)
{
    const gt_checker *checker = &self->checker;
    if (!run_single(self, checker, error) ||
        (!self->guarded.ran && !rounds_fit(self, 5) && !run_single(self, checker, error)))
        return false;
    if (self->plan.in_flight > 1 && !rounds_fit(self, 3))
        report_single(self);
    else if (!run_checked(self, error))
        return false;
    describe_traffic(self);
    self->result->unverified_reason = gt_check_doubt(checker, &self->resources.slots[0]);
    self->result->verified = self->result->unverified_reason == NULL;
    self->result->devices_differ = checker->devices_differ;
    return true;
}

static bool with_resources(trial *self, bool (*use)(trial *self, gt_error *error), gt_error *error)
{
    const bool timed = self->request->kind == GT_TRIAL_TIMELINE;
    const bool ok =
        gt_resources_init(&self->resources, &self->plan, timed, error) && use(self, error);
    gt_resources_release(&self->resources);
    return ok;
}

static bool run_throughput(trial *self, gt_error *error)
{
    const gt_setting *setting = &self->request->setting;
    if (!gt_plan_init(&self->plan, self->arena, self->pipeline, setting, setting, error))
        return false;
    const bool ok =
        gt_checker_init(&self->checker, &self->plan, error) &&
        gt_guarded_run(&self->checker, self->request->allowance_ns, &self->guarded, error) &&
        with_resources(self, time_requests, error);
    gt_checker_release(&self->checker);
    self->result->wrong_like = self->guarded.wrong_like;
    /* In the host's memory, a write that missed the guard zones may have hit the worker's own. */
    const bool harmless =
        self->guarded.contained && !self->pipeline->spec.device->shares_host_memory;
    if (!ok && error->kind == GT_ERROR_WRONG && !harmless)
        self->pipeline->spoiled = true;
    return ok;
}

/* One whole request in every slot puts real data where the part that is left will find it. */
static bool time_ceiling(trial *self, gt_error *error)
{
    bool ok = run_single(self, NULL, error);
    for (size_t i = 1; ok && i < self->plan.in_flight; i++)
        ok = gt_slot_run(&self->resources.slots[i], 0, error);
    if (self->request->kind == GT_TRIAL_HOST)
        self->resources.parts = (gt_parts){.host = true};
    if (self->request->kind == GT_TRIAL_KERNELS)
        ok = ok && gt_resources_keep_resident(&self->resources, error);
    return ok && run_loop(self, NULL, error);
}

static bool run_host(trial *self, gt_error *error)
{
    const gt_setting *setting = &self->request->setting;
    return gt_plan_init(&self->plan, self->arena, self->pipeline, setting, setting, error) &&
           with_resources(self, time_ceiling, error);
}

/* In device memory, and with a second request waiting so that the device is never idle. */
static bool run_kernels(trial *self, gt_error *error)
{
    const gt_setting *setting = &self->request->setting;
    gt_setting feed = *setting;
    gt_setting_put(&feed, "transfer", gt_string("pageable"));
    gt_setting_put(&feed, "transfer_out", gt_string("same"));
    if (gt_setting_count(setting, GT_KNOB_IN_FLIGHT) == 1)
        gt_setting_put(&feed, "in_flight", gt_integer(2));
    return gt_plan_init(&self->plan, self->arena, self->pipeline, setting, &feed, error) &&
           with_resources(self, time_ceiling, error);
}

static bool run_launches(trial *self, gt_error *error)
{
    return gt_plan_init_calls_only(&self->plan, self->arena, self->pipeline,
                                   &self->request->setting, self->request->launches,
                                   self->request->waits, error) &&
           with_resources(self, time_ceiling, error);
}

static bool run_link(trial *self, gt_error *error)
{
    return gt_link_measure(self->pipeline, self->request->window_ns, &self->result->link, error);
}

static bool run_code(trial *self, gt_error *error)
{
    (void)error;
    self->result->idle_parameters =
        gt_find_idle_parameters(self->pipeline, &self->request->setting, self->arena);
    return true;
}

bool gt_pipeline_run(gt_pipeline *pipeline, const gt_request *request, gt_arena *arena,
                     gt_result *result, gt_histogram *latencies, gt_error *error)
{
    static bool (*const kinds[GT_TRIAL_KIND_COUNT])(trial * self, gt_error * error) = {
        [GT_TRIAL_THROUGHPUT] = run_throughput,
        [GT_TRIAL_TIMELINE] = run_throughput,
        [GT_TRIAL_KERNELS] = run_kernels,
        [GT_TRIAL_LAUNCHES] = run_launches,
        [GT_TRIAL_HOST] = run_host,
        [GT_TRIAL_LINK] = run_link,
        [GT_TRIAL_CODE] = run_code,
        [GT_TRIAL_RATE] = run_throughput,
    };
    *result = (gt_result){0};
    trial self = {pipeline, request, arena, result, latencies, .single_ns = 0};
    return kinds[request->kind](&self, error);
}
