/* Allocates and frees what a trial runs in. */
#include "engines/pipeline/resources.h"

#include "engines/pipeline/threads.h"

static bool staging_init(gt_resources *resources, const gt_placed *placed, gt_block *staging,
                         gt_error *error)
{
    if (!gt_transfer_copies(placed->transfer))
        return true;
    resources->host_bytes += placed->extent.bytes;
    return gt_memory_cache_take_host(&resources->plan->pipeline->memory_cache, placed->transfer,
                                     placed->extent.bytes, staging, error);
}

static bool is_guarded(const gt_plan *plan, const gt_placed *placed)
{
    return plan->guarded && placed->writable && !placed->buffer->image;
}

static bool hold_constant(gt_slot *slot, size_t index, gt_error *error)
{
    gt_resources *resources = slot->resources;
    const gt_placed *placed = &resources->plan->buffers[index];
    gt_held *held = &slot->held[index];
    resources->device_bytes += slot->index == 0 ? placed->extent.bytes : 0;
    if (resources->plan->calls_only)
        return true;
    gt_memory *shared = gt_plan_init_memory(resources->plan, index, slot->lane, error);
    held->memory = shared;
    if (shared == NULL || !is_guarded(resources->plan, placed))
        return shared != NULL;
    held->memory = gt_slot_guarded_memory(slot, index, placed->extent.bytes, error);
    return held->memory != NULL && resources->ops->copy(slot->lane, held->memory, 0, shared, 0,
                                                        placed->extent.bytes, true, error);
}

static bool hold_buffer(gt_slot *slot, size_t index, gt_error *error)
{
    gt_resources *resources = slot->resources;
    const gt_plan *plan = resources->plan;
    const gt_placed *placed = &plan->buffers[index];
    const gt_role role = placed->buffer->role;
    gt_held *held = &slot->held[index];
    if (role == GT_ROLE_CONSTANT)
        return hold_constant(slot, index, error);
    const gt_memory_spec spec = gt_placed_memory(placed, placed->storage);
    if (is_guarded(plan, placed))
        held->memory = gt_slot_guarded_memory(slot, index, spec.bytes, error);
    else if (gt_memory_cache_take_memory(&plan->pipeline->memory_cache, &spec, &held->own, error))
        held->memory = held->own.memory;
    if (held->memory == NULL)
        return false;
    resources->device_bytes += placed->storage != GT_TRANSFER_ZERO_COPY ? spec.bytes : 0;
    resources->host_bytes += gt_transfer_copies(placed->storage) ? 0 : spec.bytes;
    resources->awaits_work = resources->awaits_work || !gt_transfer_copies(placed->storage);
    return (!gt_role_is_uploaded(role) || staging_init(resources, placed, &held->upload, error)) &&
           (!gt_role_is_downloaded(role) ||
            staging_init(resources, placed, &held->download, error));
}

static void init_steps(gt_slot *slot, gt_resources *resources, size_t index)
{
    const gt_plan *plan = resources->plan;
    slot->resources = resources;
    slot->index = index;
    slot->names = GT_NEW(&slot->arena, size_t, plan->buffer_count);
    slot->launches = GT_NEW(&slot->arena, gt_launch, plan->pipeline->workload->step_count);
    slot->scope = gt_scope_copy(&slot->arena, &plan->scope);
}

void gt_slot_init_beside(gt_slot *slot, gt_resources *resources, const gt_slot *owner)
{
    *slot = (gt_slot){.lane = owner->lane, .held = owner->held, .filled = true};
    init_steps(slot, resources, owner->index);
}

/* As programs copy when they have one request at a time. NVIDIA's OpenCL is then half again as
 * fast: it hands a pageable copy that mustn't block to a thread of its own. */
static gt_blocking blocking_of(const gt_resources *resources)
{
    const gt_plan *plan = resources->plan;
    if (plan->in_flight > plan->threads || resources->wait != GT_WAIT_BLOCK)
        return GT_BLOCKING_NONE;
    const bool up = gt_setting_transfer(&plan->feed) == GT_TRANSFER_PAGEABLE;
    const bool down = gt_setting_transfer_out(&plan->feed) == GT_TRANSFER_PAGEABLE;
    return plan->pipeline->workload->blocking &
           ((up ? GT_BLOCKING_UPLOADS : 0U) | (down ? GT_BLOCKING_DOWNLOADS : 0U));
}

static bool slot_init(gt_resources *resources, size_t index, gt_error *error)
{
    const gt_plan *plan = resources->plan;
    gt_slot *slot = &resources->slots[index];
    init_steps(slot, resources, index);
    slot->held = GT_NEW(&slot->arena, gt_held, plan->buffer_count);
    slot->commands =
        resources->timed ? GT_NEW(&slot->arena, gt_span, GT_MOST_TIMED_COMMANDS) : NULL;
    slot->lane = resources->ops->lane_new(resources->queues[index % plan->queues], resources->wait,
                                          blocking_of(resources), error);
    bool ok = slot->lane != NULL;
    for (size_t i = 0; ok && i < plan->buffer_count; i++)
        ok = hold_buffer(slot, i, error);
    return ok;
}

static bool source_init(gt_resources *resources, size_t index, gt_error *error)
{
    const gt_plan *plan = resources->plan;
    const gt_placed *placed = &plan->buffers[index];
    const gt_buffer *buffer = placed->buffer;
    gt_source_data *source = &resources->sources[index];
    if (gt_role_is_downloaded(buffer->role) && gt_transfer_copies(placed->transfer))
        resources->last_download = index;
    if (plan->calls_only || buffer->role == GT_ROLE_CONSTANT || buffer->init.kind == GT_DATA_NONE)
        return true;
    if (gt_role_is_uploaded(buffer->role)) {
        const bool kernels_write_it = buffer->role == GT_ROLE_INOUT || placed->swapped;
        source->rewrite = plan->pipeline->workload->touch_all ||
                          (kernels_write_it && !gt_transfer_copies(placed->storage));
        return gt_plan_init_table(plan, index, &source->table, error);
    }
    source->refill = buffer->init.kind == GT_DATA_NUMBER;
    if (source->refill) {
        gt_value value;
        return gt_expr_eval(buffer->init.value, &plan->scope, &value, error) &&
               gt_scalar_store(buffer->type.scalar, value, source->pattern, error);
    }
    resources->device_bytes += placed->extent.bytes;
    source->original = gt_plan_init_memory(plan, index, resources->slots[0].lane, error);
    return source->original != NULL;
}

static bool build_empty(gt_resources *resources, gt_error *error)
{
    const gt_pipeline_spec *spec = &resources->plan->pipeline->spec;
    spec->on_build(true);
    resources->empty = resources->ops->empty_kernel_new(resources->device, error);
    spec->on_build(false);
    return resources->empty != NULL;
}

typedef struct slot_work {
    const gt_resources *resources;
    gt_slot_job *job;
    const void *context;
} slot_work;

static bool work_on_share(void *context, size_t member, gt_error *error)
{
    const slot_work *work = context;
    const gt_plan *plan = work->resources->plan;
    bool ok = true;
    for (size_t i = member; ok && i < plan->in_flight; i += plan->threads)
        ok = work->job(work->context, &work->resources->slots[i], error);
    return ok;
}

bool gt_resources_each_slot(const gt_resources *resources, gt_slot_job *job, const void *context,
                            gt_error *error)
{
    slot_work work = {resources, job, context};
    return gt_threads_run(resources->plan->arena, resources->plan->threads, work_on_share, &work,
                          error);
}

static bool poison_host(const void *context, const gt_slot *slot, gt_error *error)
{
    (void)context;
    (void)error;
    gt_slot_poison_host(slot);
    return true;
}

bool gt_resources_init(gt_resources *resources, const gt_plan *plan, bool timed, gt_error *error)
{
    *resources = (gt_resources){
        .plan = plan,
        .ops = plan->pipeline->ops,
        .device = plan->pipeline->device,
        .queues = GT_NEW(plan->arena, gt_queue *, plan->queues),
        .slots = GT_NEW(plan->arena, gt_slot, plan->in_flight),
        .sources = GT_NEW(plan->arena, gt_source_data, plan->buffer_count),
        .parts = {.host = !plan->calls_only, .transfers = true, .device = true},
        .wait = gt_setting_wait(&plan->feed),
        .flush = gt_setting_flush(&plan->feed),
        .timed = timed,
    };
    /* What an earlier trial left would lie beside the guarded buffers, in the same memory. */
    if (plan->guarded && plan->pipeline->rotation.huge_items &&
        plan->pipeline->spec.device->shares_host_memory)
        gt_memory_cache_release(&plan->pipeline->memory_cache);
    bool ok = !plan->calls_only || build_empty(resources, error);
    for (size_t i = 0; ok && i < plan->queues; i++)
        ok = (resources->queues[i] = gt_queues_take(&plan->pipeline->queues, i, timed, error)) !=
             NULL;
    for (size_t i = 0; ok && i < plan->in_flight; i++)
        ok = slot_init(resources, i, error);
    for (size_t i = 0; ok && i < plan->buffer_count; i++)
        ok = source_init(resources, i, error);
    for (size_t i = 0; ok && i < plan->in_flight; i++)
        ok = gt_slot_poison_device(&resources->slots[i], plan->poison, error);
    return ok && gt_resources_record(resources, error) &&
           gt_resources_each_slot(resources, poison_host, NULL, error);
}

/* A kernel that may write an input seldom does, and restoring it would lower the ceiling. */
static bool find_if_used_up(gt_slot *slot, size_t index, bool *used_up, gt_error *error)
{
    const gt_device_ops *ops = slot->resources->ops;
    const gt_placed *placed = &slot->resources->plan->buffers[index];
    const gt_held *held = &slot->held[index];
    *used_up = placed->writable;
    if (!placed->writable || placed->swapped)
        return true;
    if (!ops->download(slot->lane, held->upload.host, held->memory, placed->extent.bytes, true,
                       error) ||
        !ops->seal(slot->lane, error) || !ops->wait(slot->lane, error))
        return false;
    *used_up =
        !gt_table_matches(&slot->resources->sources[index].table, slot->variant, held->upload.host);
    return true;
}

bool gt_resources_keep_resident(gt_resources *resources, gt_error *error)
{
    const gt_plan *plan = resources->plan;
    gt_slot *slot = &resources->slots[0];
    resources->parts = (gt_parts){.device = true};
    resources->awaits_work = true;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        bool used_up = false;
        if (gt_role_is_uploaded(plan->buffers[i].buffer->role) &&
            !find_if_used_up(slot, i, &used_up, error))
            return false;
        if (used_up && (resources->sources[i].original =
                            gt_plan_init_memory(plan, i, slot->lane, error)) == NULL)
            return false;
    }
    return gt_resources_record(resources, error);
}

static void free_views(const gt_resources *resources, gt_held *held)
{
    for (size_t i = 0; held->views != NULL && i < resources->plan->batch; i++)
        resources->ops->memory_free(held->views[i]);
    held->views = NULL;
}

void gt_slot_replace_memory(gt_slot *slot, size_t buffer, gt_memory *memory)
{
    free_views(slot->resources, &slot->held[buffer]);
    slot->held[buffer].memory = memory;
    for (size_t i = 0; i < slot->resources->plan->pipeline->workload->step_count; i++) {
        const gt_launch *launch = &slot->launches[i];
        for (size_t j = 0; launch->arguments != NULL && j < launch->step->argument_count; j++)
            launch->arguments[j].memory = NULL;
    }
}

static void release_steps(const gt_slot *slot)
{
    const gt_resources *resources = slot->resources;
    for (size_t i = 0; i < resources->plan->pipeline->workload->step_count; i++) {
        const gt_launch *launch = &slot->launches[i];
        resources->ops->kernel_free(launch->kernel);
        for (size_t j = 0; launch->arguments != NULL && j < launch->step->argument_count; j++) {
            if (launch->arguments[j].owns_detour)
                resources->ops->memory_free(launch->arguments[j].detour);
        }
    }
}

/* After a failure its last request may still run, and write to the slot. */
void gt_slot_release_beside(gt_slot *slot)
{
    const gt_resources *resources = slot->resources;
    gt_error ignored;
    resources->ops->finish(resources->queues[slot->index % resources->plan->queues], &ignored);
    resources->ops->graph_free(slot->recording.graph);
    release_steps(slot);
    gt_arena_release(&slot->arena);
}

static void slot_release(const gt_resources *resources, gt_slot *slot)
{
    const gt_plan *plan = resources->plan;
    resources->ops->graph_free(slot->recording.graph);
    resources->ops->lane_free(slot->lane);
    release_steps(slot);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        gt_held *held = &slot->held[i];
        free_views(resources, held);
        gt_memory_cache_give(&plan->pipeline->memory_cache, &held->own);
        gt_memory_cache_give(&plan->pipeline->memory_cache, &held->upload);
        gt_memory_cache_give(&plan->pipeline->memory_cache, &held->download);
    }
    for (size_t i = 0; i < slot->guarded_count; i++)
        gt_guarded_release(resources->ops, &slot->guarded[i]);
    gt_arena_release(&slot->arena);
}

void gt_resources_release(gt_resources *resources)
{
    const gt_plan *plan = resources->plan;
    gt_error ignored;
    bool idle = true;
    for (size_t i = 0; i < plan->in_flight && resources->slots[i].lane != NULL; i++)
        idle = gt_slot_unmap(&resources->slots[i], &ignored) && idle;
    for (size_t i = 0; i < plan->queues && resources->queues[i] != NULL; i++)
        idle = resources->ops->finish(resources->queues[i], &ignored) && idle;
    plan->pipeline->spoiled = plan->pipeline->spoiled || !idle;
    for (size_t i = 0; i < plan->in_flight && resources->slots[i].resources != NULL; i++)
        slot_release(resources, &resources->slots[i]);
    for (size_t i = 0; i < plan->queues; i++)
        gt_queues_give(&plan->pipeline->queues, i, resources->queues[i]);
    resources->ops->kernel_free(resources->empty);
}
