/* A kernel step: its range, its arguments and its launch. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "engines/pipeline/resources.h"

static bool optional_count(const gt_expr *expr, const gt_scope *scope, int64_t least, size_t *size,
                           gt_error *error)
{
    int64_t count = 0;
    if (expr != NULL && !gt_expr_count(expr, scope, least, &count, error))
        return false;
    *size = (size_t)count;
    return true;
}

static bool work_out_range(const gt_step *step, const gt_scope *scope, gt_range *range,
                           gt_error *error)
{
    *range = (gt_range){.dimensions = step->dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
    bool chosen = true;
    for (size_t i = 0; i < step->dimensions; i++) {
        if (!optional_count(step->global[i], scope, 1, &range->global[i], error) ||
            !optional_count(step->local[i], scope, 0, &range->local[i], error) ||
            !optional_count(step->offset[i], scope, 0, &range->offset[i], error))
            return false;
        chosen = chosen && range->local[i] != 0;
    }
    for (size_t i = 0; i < GT_COUNT(range->local); i++) {
        if (!chosen)
            range->local[i] = 0;
        else if (range->global[i] % range->local[i] != 0)
            return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                           "%s: local size %zu doesn't divide global size %zu. If the kernel "
                           "checks its bounds, write round_up(%s, %s)",
                           step->kernel, range->local[i], range->global[i],
                           gt_expr_text(step->global[i]), gt_expr_text(step->local[i]));
    }
    return optional_count(step->shared, scope, 0, &range->shared_bytes, error);
}

static bool value_varies(const gt_argument *argument)
{
    bool varies = gt_expr_uses_loop_index(argument->value);
    for (size_t i = 0; i < argument->field_count; i++) {
        for (size_t lane = 0; lane < argument->fields[i].type.lanes; lane++)
            varies = varies || gt_expr_uses_loop_index(argument->fields[i].lanes[lane]);
    }
    return varies;
}

static const gt_parameter *parameter_of(const gt_slot *slot, const gt_step *step, size_t index)
{
    const gt_signature *signature = &slot->resources->plan->built->signatures[step->id];
    return signature->known ? &signature->parameters[index] : NULL;
}

static bool blame_argument(gt_slot *slot, const gt_argument *argument, gt_error *error)
{
    return GT_FAIL_AT(error, argument->position, "%s", gt_arena_copy(&slot->arena, error->message));
}

static bool pack_value(gt_slot *slot, const gt_argument *argument, const gt_parameter *parameter,
                       uint8_t *bytes, size_t *length, gt_error *error)
{
    if (argument->kind == GT_ARGUMENT_EXPR) { /* the signature check saw to its type */
        gt_value value;
        *length = gt_scalar_bytes(parameter->type.scalar);
        if (!gt_expr_eval(argument->value, &slot->scope, &value, error))
            return false;
        const bool may_be_either = parameter->sign_unknown && value.kind == GT_VALUE_INTEGER;
        const gt_scalar as_signed = parameter->type.scalar & ~1U; /* they come in pairs */
        const gt_scalar scalar =
            may_be_either ? as_signed + (value.integer >= 0) : parameter->type.scalar;
        return gt_scalar_store(scalar, value, bytes, error) ||
               blame_argument(slot, argument, error);
    }
    const gt_engine engine = slot->resources->plan->pipeline->workload->engine;
    if (!gt_argument_pack(argument, engine, &slot->scope, bytes, length, error))
        return false;
    return parameter == NULL || parameter->bytes == 0 || parameter->bytes == *length ||
           GT_FAIL_AT(error, argument->position,
                      "this argument has %zu bytes, and the kernel's parameter has %zu", *length,
                      parameter->bytes);
}

static bool set_value(gt_slot *slot, const gt_launch *launch, size_t index, gt_error *error)
{
    const gt_argument *argument = &launch->step->arguments[index];
    uint8_t bytes[GT_MAX_ARGUMENT_BYTES];
    gt_kernel_argument value = {0};
    if (argument->kind == GT_ARGUMENT_SAMPLER) {
        value.sampler = &argument->sampler;
    } else if (argument->kind == GT_ARGUMENT_NULL) {
        value = (gt_kernel_argument){.bytes = memset(bytes, 0, sizeof(void *)), sizeof(void *)};
    } else if (argument->kind == GT_ARGUMENT_LOCAL) {
        if (!optional_count(argument->value, &slot->scope, 1, &value.length, error))
            return false;
    } else {
        value.bytes = bytes;
        if (!pack_value(slot, argument, parameter_of(slot, launch->step, index), bytes,
                        &value.length, error))
            return false;
    }
    return slot->resources->ops->kernel_set(launch->kernel, (uint32_t)index, &value, error) ||
           (error->kind == GT_ERROR_INPUT && blame_argument(slot, argument, error));
}

static bool prepare(gt_slot *slot, const gt_step *step, gt_launch *launch, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    launch->step = step;
    launch->arguments = GT_NEW(&slot->arena, gt_bound_argument, step->argument_count);
    launch->kernel =
        resources->ops->kernel_new(resources->plan->built->program, step->kernel, error);
    if (launch->kernel == NULL || !work_out_range(step, &slot->scope, &launch->range, error))
        return false;
    launch->range_varies = gt_expr_uses_loop_index(step->shared);
    for (size_t i = 0; i < step->dimensions; i++)
        launch->range_varies = launch->range_varies || gt_expr_uses_loop_index(step->global[i]) ||
                               gt_expr_uses_loop_index(step->local[i]) ||
                               gt_expr_uses_loop_index(step->offset[i]);
    for (size_t i = 0; i < step->argument_count; i++) {
        const gt_argument *argument = &step->arguments[i];
        launch->has_items = launch->has_items || argument->item != NULL;
        launch->values_vary = launch->values_vary || value_varies(argument);
        if (argument->kind != GT_ARGUMENT_BUFFER && !set_value(slot, launch, i, error))
            return false;
    }
    return true;
}

/* OpenCL makes no view at an offset that isn't aligned, so such an item is copied to a buffer of
 * its own for the launch, and back afterwards. Two arguments for one item share that copy. */
static gt_memory *take_detour(gt_slot *slot, gt_launch *launch, size_t index, gt_memory *home,
                              size_t offset, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    gt_bound_argument *bound = &launch->arguments[index];
    bound->home = home;
    bound->offset = offset;
    for (const gt_bound_argument *other = launch->arguments; other < bound; other++) {
        if (other->home == home && other->offset == offset)
            return other->memory;
    }
    const size_t buffer = launch->step->arguments[index].buffer;
    const gt_placed *placed = &resources->plan->buffers[buffer];
    const gt_memory_spec spec = {.bytes = placed->extent.item_bytes};
    if (bound->detour == NULL) {
        bound->owns_detour = !(resources->plan->guarded && placed->writable);
        bound->detour = bound->owns_detour
                            ? resources->ops->memory_new(resources->device, &spec, error)
                            : gt_slot_guarded_memory(slot, buffer, spec.bytes, error);
    }
    if (bound->detour == NULL)
        return NULL;
    gt_slot_note(slot, GT_STAGE_KERNELS, "item copy");
    return resources->ops->copy(slot->lane, bound->detour, 0, home, offset, spec.bytes, false,
                                error)
               ? bound->detour
               : NULL;
}

static bool end_detours(gt_slot *slot, const gt_launch *launch, bool awaited, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    for (size_t i = 0; i < launch->step->argument_count; i++) {
        const gt_bound_argument *bound = &launch->arguments[i];
        if (bound->home == NULL)
            continue;
        const gt_parameter *parameter = parameter_of(slot, launch->step, i);
        const gt_placed *placed = &resources->plan->buffers[launch->step->arguments[i].buffer];
        if ((parameter != NULL && parameter->read_only) || placed->buffer->role == GT_ROLE_CONSTANT)
            continue;
        gt_slot_note(slot, GT_STAGE_KERNELS, "item copy");
        if (!resources->ops->copy(slot->lane, bound->home, bound->offset, bound->memory, 0,
                                  placed->extent.item_bytes, awaited, error))
            return false;
    }
    return true;
}

static gt_memory *item_memory(gt_slot *slot, gt_launch *launch, size_t index, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_argument *argument = &launch->step->arguments[index];
    const gt_placed *placed = &resources->plan->buffers[argument->buffer];
    gt_held *held = &slot->held[slot->names[argument->buffer]];
    size_t item = 0;
    if (!optional_count(argument->item, &slot->scope, 0, &item, error))
        return NULL;
    if (item >= placed->extent.items) {
        gt_error_set(error, GT_ERROR_UNSUPPORTED, "'%s' has no item %zu in a batch of %" PRIu64,
                     placed->buffer->name, item, placed->extent.items);
        return NULL;
    }
    const size_t offset = item * placed->extent.item_bytes;
    launch->arguments[index].home = NULL;
    if (offset % resources->ops->view_alignment(resources->device) != 0)
        return take_detour(slot, launch, index, held->memory, offset, error);
    if (held->views == NULL)
        held->views = GT_NEW(&slot->arena, gt_memory *, resources->plan->batch);
    if (held->views[item] == NULL)
        held->views[item] =
            resources->ops->view_new(held->memory, offset, placed->extent.item_bytes, error);
    return held->views[item];
}

static bool update_argument(gt_slot *slot, gt_launch *launch, size_t index, gt_error *error)
{
    const gt_argument *argument = &launch->step->arguments[index];
    if (argument->kind != GT_ARGUMENT_BUFFER)
        return !launch->values_vary || !value_varies(argument) ||
               set_value(slot, launch, index, error);
    gt_memory *memory = argument->item != NULL ? item_memory(slot, launch, index, error)
                                               : slot->held[slot->names[argument->buffer]].memory;
    if (memory == NULL || memory == launch->arguments[index].memory)
        return memory != NULL;
    launch->arguments[index].memory = memory;
    return slot->resources->ops->kernel_set(launch->kernel, (uint32_t)index,
                                            &(gt_kernel_argument){.memory = memory}, error);
}

bool gt_slot_launch(gt_slot *slot, const gt_step *step, bool awaited, gt_error *error)
{
    gt_launch *launch = &slot->launches[step->id];
    if (launch->step == NULL && !prepare(slot, step, launch, error))
        return false;
    if (launch->range_varies && !work_out_range(step, &slot->scope, &launch->range, error))
        return false;
    for (size_t i = 0; i < step->argument_count; i++) {
        if (!update_argument(slot, launch, i, error))
            return false;
    }
    gt_slot_note(slot, GT_STAGE_KERNELS, step->kernel);
    slot->launches_done++;
    return slot->resources->ops->launch(slot->lane, launch->kernel, &launch->range, awaited,
                                        error) &&
           (!launch->has_items || end_detours(slot, launch, awaited, error));
}

static gt_first_launch *account_of(const gt_launch_times *times, const char *kernel)
{
    gt_startup *startup = times->startup;
    for (size_t i = 0; i < startup->kernel_count; i++) {
        if (strcmp(startup->kernels[i].kernel, kernel) == 0)
            return &startup->kernels[i];
    }
    gt_first_launch *added = GT_PUSH(times->arena, startup->kernels, startup->kernel_count);
    added->kernel = kernel;
    return added;
}

/* On the host's clock, since events don't see a driver compile. */
bool gt_slot_launch_timed(gt_slot *slot, const gt_step *step, bool awaited, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_launch_times *times = resources->plan->pipeline->launch_times;
    if (!resources->ops->finish(resources->queues[0], error))
        return false;
    const int64_t start_ns = gt_clock_ns();
    if (!gt_slot_launch(slot, step, awaited, error) ||
        !resources->ops->finish(resources->queues[0], error))
        return false;
    account_of(times, step->kernel)->extra_ns += times->sign * (gt_clock_ns() - start_ns);
    return true;
}
