#include "engines/pipeline/partial.h"

#include <inttypes.h>

/* Whether an item's input and its right result are the same in a request of any size. */
static bool items_stand_alone(const gt_plan *plan)
{
    const gt_workload *workload = plan->pipeline->workload;
    const gt_rotation *rotation = &plan->pipeline->rotation;
    for (size_t i = 0; i < workload->kernels.define_count; i++) {
        if (gt_expr_uses(workload->kernels.defines[i].value, "batch"))
            return false;
    }
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_buffer *buffer = plan->buffers[i].buffer;
        const gt_verify *verify = &buffer->verify;
        if (gt_role_is_downloaded(buffer->role) && rotation->truths[i] != GT_TRUTH_NONE &&
            (!buffer->per_item || verify->by_sum || !verify->across_batches ||
             rotation->truths[i] == GT_TRUTH_BY_BATCH ||
             gt_buffer_data_uses(buffer, &verify->expect, "batch")))
            return false;
    }
    return !rotation->batch_alters_data;
}

/* Memory that nobody fills or reads may be larger than a request needs. */
static bool fits_in(const gt_plan *part, const gt_plan *whole)
{
    for (size_t i = 0; i < whole->buffer_count; i++) {
        const gt_placed *small = &part->buffers[i];
        const gt_placed *large = &whole->buffers[i];
        const bool scratch = large->buffer->role == GT_ROLE_SCRATCH && !large->buffer->image;
        if (small->storage != large->storage || small->extent.width != large->extent.width ||
            (scratch ? small->extent.bytes > large->extent.bytes
                     : small->extent.item_bytes != large->extent.item_bytes))
            return false;
    }
    return true;
}

static gt_resources *share_resources(const gt_resources *whole, const gt_plan *plan)
{
    gt_resources *part = GT_NEW(plan->arena, gt_resources, 1);
    *part = *whole;
    part->plan = plan;
    part->slots = GT_NEW(plan->arena, gt_slot, plan->in_flight);
    part->sources = GT_NEW(plan->arena, gt_source_data, plan->buffer_count);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        part->sources[i] = whole->sources[i];
        if (plan->buffers[i].buffer->per_item)
            part->sources[i].table.unused_places = whole->plan->batch - plan->batch;
    }
    for (size_t i = 0; i < plan->in_flight; i++)
        gt_slot_init_beside(&part->slots[i], part, &whole->slots[i]);
    return part;
}

/* It keeps the probes that lie within it, and has one more at its end. */
static const gt_checker *share_checker(const gt_checker *whole, const gt_plan *plan)
{
    gt_checker *part = GT_NEW(plan->arena, gt_checker, 1);
    *part = (gt_checker){.plan = plan, .output_count = whole->output_count};
    part->outputs = GT_NEW(plan->arena, gt_checked, whole->output_count);
    for (size_t i = 0; i < whole->output_count; i++) {
        const gt_checked *from = &whole->outputs[i];
        gt_checked *output = &part->outputs[i];
        *output = (gt_checked){.buffer = from->buffer, .expected = from->expected};
        output->expected.table.unused_places = whole->plan->batch - plan->batch;
        for (size_t k = 0; k < from->probe_count; k++) {
            if (from->probes[k].place < plan->batch)
                *GT_PUSH(plan->arena, output->probes, output->probe_count) = from->probes[k];
        }
        *GT_PUSH(plan->arena, output->probes, output->probe_count) = (gt_probe){
            plan->batch - 1, gt_compared_bytes(&from->expected) - from->expected.scalar_bytes};
    }
    return part;
}

static void release_size(const gt_request_size *size)
{
    for (size_t i = 0; i < size->resources->plan->in_flight; i++)
        gt_slot_release_beside(&size->resources->slots[i]);
}

/* Poison first, or what a larger request left would pass for this one's result. */
static bool run_once(const gt_request_size *size, const gt_resources *whole, gt_error *error)
{
    gt_slot *slots = size->resources->slots;
    if (!gt_slot_poison(&slots[0], whole->plan->poison, error) ||
        !gt_resources_record(size->resources, error))
        return false;
    for (size_t i = 0; i < whole->plan->in_flight; i++) {
        if (!gt_slot_run(&slots[i], whole->slots[i].variant, error) ||
            (i == 0 && !gt_check_whole(size->checker, slots, error)))
            return false;
    }
    return true;
}

static bool add_size(gt_request_sizes *sizes, uint64_t items, gt_error *error)
{
    const gt_request_size whole = sizes->items[0];
    const gt_plan *full = whole.resources->plan;
    gt_plan *plan = GT_NEW(full->arena, gt_plan, 1);
    gt_setting setting = full->setting;
    gt_setting_put(&setting, "batch", gt_integer((int64_t)items));
    if (!gt_plan_init(plan, full->arena, full->pipeline, &setting, &full->feed, error))
        return error->kind == GT_ERROR_UNSUPPORTED || error->kind == GT_ERROR_INPUT;
    if (!fits_in(plan, full))
        return true;
    gt_request_size *size = GT_PUSH(full->arena, sizes->items, sizes->count);
    *size = (gt_request_size){share_resources(whole.resources, plan),
                              share_checker(whole.checker, plan)};
    if (run_once(size, whole.resources, error))
        return true;
    if (error->kind == GT_ERROR_WRONG)
        gt_error_append(error,
                        ". If the kernels can't take so few, rule that batch out in `where`");
    if (error->kind != GT_ERROR_UNSUPPORTED)
        return gt_request_size_blame(sizes, size, error);
    const bool idle = gt_slot_poison(&size->resources->slots[0], full->poison, error);
    release_size(&sizes->items[--sizes->count]);
    return idle;
}

bool gt_request_sizes_init(gt_request_sizes *sizes, gt_resources *whole, const gt_checker *checker,
                           gt_error *error)
{
    const gt_plan *plan = whole->plan;
    *sizes = (gt_request_sizes){0};
    *GT_PUSH(plan->arena, sizes->items, sizes->count) = (gt_request_size){whole, checker};
    for (uint64_t items = items_stand_alone(plan) ? UINT32_C(1) << 30 : 0; items > 0; items /= 2) {
        if (items < plan->batch && !add_size(sizes, items, error))
            return false;
    }
    return true;
}

void gt_request_sizes_release(gt_request_sizes *sizes)
{
    for (size_t i = 1; i < sizes->count; i++)
        release_size(&sizes->items[i]);
    *sizes = (gt_request_sizes){0};
}

const gt_request_size *gt_request_size_for(const gt_request_sizes *sizes, uint64_t items)
{
    const gt_request_size *size = &sizes->items[sizes->count - 1];
    while (size->resources->plan->batch < items)
        size--;
    return size;
}

bool gt_request_size_blame(const gt_request_sizes *sizes, const gt_request_size *size,
                           gt_error *error)
{
    if (size != sizes->items)
        gt_error_prepend(error, "with %" PRIu64 " of a batch's items, ",
                         size->resources->plan->batch);
    return false;
}
