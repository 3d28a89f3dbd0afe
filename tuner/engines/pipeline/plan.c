#include "engines/pipeline/plan.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum {
    CALLS_ONLY_BYTES = 64
};

/* A walk through the steps that runs none of them, to learn where each buffer's memory ends up. */
typedef struct rehearsal {
    gt_plan *plan;
    size_t *names; /* the memory behind each name */
    uint64_t steps;
} rehearsal;

static bool rehearse(rehearsal *walk, const gt_steps *steps, gt_error *error);

static bool rehearse_repeat(rehearsal *walk, const gt_step *step, gt_error *error)
{
    gt_scope *scope = &walk->plan->scope;
    int64_t passes = 0;
    if (!gt_expr_count(step->value, scope, 0, &passes, error))
        return false;
    for (int64_t pass = 0; pass < passes; pass++) {
        scope->slots[step->index_slot] = gt_integer(pass);
        if (!rehearse(walk, &step->body, error))
            return false;
    }
    return true;
}

static bool rehearse(rehearsal *walk, const gt_steps *steps, gt_error *error)
{
    walk->steps += steps->count + 1;
    if (walk->steps > GT_MOST_STEPS)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "a request would run more than %d steps",
                       GT_MOST_STEPS / 2);
    for (size_t i = 0; i < steps->count; i++) {
        const gt_step *step = &steps->items[i];
        bool runs = true;
        if (step->condition != NULL &&
            !gt_expr_test(step->condition, &walk->plan->scope, &runs, error))
            return false;
        if (runs && step->kind == GT_STEP_SWAP) {
            const size_t first = walk->names[step->buffer];
            walk->names[step->buffer] = walk->names[step->other];
            walk->names[step->other] = first;
        } else if (runs && step->kind == GT_STEP_REPEAT) {
            if (!rehearse_repeat(walk, step, error))
                return false;
        } else {
            walk->plan->work_count += runs;
        }
    }
    return true;
}

/* Gives buffers that can exchange names the same number in `groups`. */
static bool find_swaps(gt_plan *plan, const gt_steps *steps, size_t *groups, gt_error *error)
{
    for (size_t i = 0; i < steps->count; i++) {
        const gt_step *step = &steps->items[i];
        plan->has_until = plan->has_until || step->has_until;
        if (!find_swaps(plan, &step->body, groups, error))
            return false;
        if (step->kind != GT_STEP_SWAP)
            continue;
        gt_placed *first = &plan->buffers[step->buffer];
        gt_placed *second = &plan->buffers[step->other];
        if (first->extent.bytes != second->extent.bytes ||
            first->extent.width != second->extent.width ||
            first->extent.depth != second->extent.depth)
            return GT_FAIL_AT(error, step->position,
                              "'%s' has %zu bytes and '%s' %zu: only buffers of one size and "
                              "shape can be swapped",
                              first->buffer->name, first->extent.bytes, second->buffer->name,
                              second->extent.bytes);
        first->swapped = second->swapped = true;
        const size_t joined = groups[step->other];
        for (size_t j = 0; j < plan->buffer_count; j++)
            groups[j] = groups[j] == joined ? groups[step->buffer] : groups[j];
    }
    return true;
}

static gt_transfer storage_for(gt_transfer transfer)
{
    return gt_transfer_copies(transfer) ? GT_TRANSFER_PAGEABLE : transfer;
}

/* Makes the memory of `holder` fit to be read as `output`. */
static bool hold_output(gt_placed *holder, bool *claimed, const gt_placed *output, gt_error *error)
{
    const gt_transfer storage = storage_for(output->transfer);
    if ((*claimed || gt_role_is_uploaded(holder->buffer->role)) && holder->storage != storage)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                       "after `swap`, the memory of '%s' is read as '%s', so they can't have "
                       "different kinds of transfer",
                       holder->buffer->name, output->buffer->name);
    holder->storage = storage;
    *claimed = true;
    return true;
}

static size_t *identity(gt_arena *arena, size_t count)
{
    size_t *numbers = GT_NEW(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

/* With an `until`, the count of swaps isn't known, so any buffer of a group may be the output. */
static bool choose_storage(gt_plan *plan, gt_error *error)
{
    const gt_steps none = {0};
    const gt_steps *steps = plan->calls_only ? &none : &plan->pipeline->workload->steps;
    size_t *groups = identity(plan->arena, plan->buffer_count);
    rehearsal walk = {plan, identity(plan->arena, plan->buffer_count), 0};
    if (!find_swaps(plan, steps, groups, error) ||
        (!plan->has_until && !rehearse(&walk, steps, error)))
        return false;
    bool *claimed = GT_NEW(plan->arena, bool, plan->buffer_count);
    for (size_t name = 0; name < plan->buffer_count; name++) {
        const gt_placed *output = &plan->buffers[name];
        for (size_t i = 0; i < plan->buffer_count; i++) {
            const bool holds = plan->has_until ? groups[i] == groups[name] : walk.names[name] == i;
            if (holds && gt_role_is_downloaded(output->buffer->role) &&
                !hold_output(&plan->buffers[i], &claimed[i], output, error))
                return false;
        }
    }
    return true;
}

static bool place_buffer(gt_plan *plan, const gt_buffer *buffer, gt_placed *placed, gt_error *error)
{
    const gt_device_info *device = plan->pipeline->spec.device;
    placed->buffer = buffer;
    if (!gt_buffer_extent(plan->pipeline->workload, buffer, &plan->scope, &placed->extent, error))
        return false;
    if (plan->calls_only)
        placed->extent =
            (gt_extent){.items = 1, .item_bytes = CALLS_ONLY_BYTES, .bytes = CALLS_ONLY_BYTES};
    if (gt_role_is_uploaded(buffer->role)) {
        placed->transfer = gt_setting_transfer(&plan->feed);
        placed->storage = storage_for(placed->transfer);
    } else if (buffer->role == GT_ROLE_OUTPUT) {
        placed->transfer = gt_setting_transfer_out(&plan->feed);
    }
    if (!device->transfers[placed->transfer])
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "%s has no %s mode through %s", device->name,
                       gt_transfer_name(placed->transfer), gt_engine_name(device->engine));
    return true;
}

static bool plan_setting(gt_plan *plan, const gt_setting *setting, gt_error *error)
{
    const gt_workload *workload = plan->pipeline->workload;
    plan->setting = *setting;
    plan->scope = gt_scope_new(plan->arena, workload);
    plan->batch = (uint64_t)gt_setting_count(setting, GT_KNOB_BATCH);
    plan->in_flight = (size_t)gt_setting_count(&plan->feed, GT_KNOB_IN_FLIGHT);
    plan->queues = (size_t)gt_setting_count(&plan->feed, GT_KNOB_QUEUES);
    plan->threads = (size_t)gt_setting_count(&plan->feed, GT_KNOB_HOST_THREADS);
    plan->buffer_count = workload->buffer_count;
    plan->buffers = GT_NEW(plan->arena, gt_placed, plan->buffer_count);
    if (plan->queues > plan->in_flight || plan->threads > plan->in_flight)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "queues and host_threads exceed in_flight");
    const gt_expr *broken = NULL;
    if (!gt_scope_bind(&plan->scope, workload, setting, &broken, error))
        return false;
    if (broken != NULL)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "it breaks `%s`", gt_expr_text(broken));
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (!place_buffer(plan, &workload->buffers[i], &plan->buffers[i], error))
            return false;
    }
    return choose_storage(plan, error);
}

static void find_writable(gt_plan *plan, const gt_steps *steps)
{
    for (const gt_step *step = steps->items; step < steps->items + steps->count; step++) {
        const gt_signature *signature = &plan->built->signatures[step->id];
        if (step->kind == GT_STEP_REPEAT)
            find_writable(plan, &step->body);
        if (step->kind == GT_STEP_FILL || step->kind == GT_STEP_SWAP)
            plan->buffers[step->buffer].writable = true;
        if (step->kind == GT_STEP_SWAP)
            plan->buffers[step->other].writable = true;
        for (size_t i = 0; i < step->argument_count; i++) {
            if (step->arguments[i].kind == GT_ARGUMENT_BUFFER &&
                !(signature->known && signature->parameters[i].read_only))
                plan->buffers[step->arguments[i].buffer].writable = true;
        }
    }
}

bool gt_plan_init(gt_plan *plan, gt_arena *arena, gt_pipeline *pipeline, const gt_setting *setting,
                  const gt_setting *feed, gt_error *error)
{
    *plan = (gt_plan){.arena = arena, .pipeline = pipeline, .feed = *feed};
    if (!plan_setting(plan, setting, error) ||
        (plan->built = gt_program_get(pipeline, &plan->scope, error)) == NULL)
        return false;
    find_writable(plan, &pipeline->workload->steps);
    return true;
}

bool gt_plan_init_baseline(gt_plan *plan, const gt_plan *other, gt_error *error)
{
    gt_setting setting = *other->pipeline->spec.baseline;
    gt_setting_put(&setting, "batch", gt_integer((int64_t)other->batch));
    *plan = (gt_plan){.arena = other->arena, .pipeline = other->pipeline};
    return plan_setting(plan, &setting, error);
}

bool gt_plan_init_calls_only(gt_plan *plan, gt_arena *arena, gt_pipeline *pipeline,
                             const gt_setting *setting, uint64_t launches, uint64_t waits,
                             gt_error *error)
{
    *plan = (gt_plan){.arena = arena, .pipeline = pipeline, .feed = *setting};
    plan->calls_only = true;
    plan->empty_launches = launches;
    plan->empty_waits = waits;
    return plan_setting(plan, setting, error);
}

const char *gt_plan_shared_path(const gt_plan *plan, const gt_device_info *device, const char *kind,
                                uint64_t batch, const char *detail)
{
    const char *key = gt_arena_format(plan->arena, "%s\n%s\n%" PRIu32 "\n%s", device->platform,
                                      device->name, device->ordinal, detail);
    return gt_arena_format(plan->arena, "%s/%s-%016" PRIx64 "-%" PRIu64,
                           plan->pipeline->spec.folder, kind,
                           (uint64_t)XXH3_64bits(key, strlen(key)), batch);
}

gt_memory_spec gt_placed_memory(const gt_placed *placed, gt_transfer storage)
{
    return (gt_memory_spec){
        .transfer = storage,
        .bytes = placed->extent.bytes,
        .image = placed->buffer->image && placed->extent.width > 0, /* not in a calls_only plan */
        .width = placed->extent.width,
        .height = placed->extent.height,
        .depth = placed->extent.depth,
        .channels = placed->buffer->channels,
        .normalized = placed->buffer->normalized,
        .bgra = placed->buffer->bgra,
        .scalar = placed->buffer->type.scalar,
    };
}
