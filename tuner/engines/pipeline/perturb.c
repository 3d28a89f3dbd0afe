#include "engines/pipeline/perturb.h"

#include <math.h>
#include <stdlib.h>

#include "base/pcg32.h"

double gt_perturbation(const gt_workload *workload)
{
    double share = 0;
    for (size_t i = 0; i < workload->buffer_count; i++)
        share = fmax(share, gt_scalar_default_rtol(workload->buffers[i].type.scalar));
    return share;
}

/* Whole numbers that were given stay, since they may be indexes, counts or masks; so does what is
 * too small to be a float's value, which is an integer's bits. The rest move towards zero, and so
 * stay in range. */
static void perturb(const gt_plan *plan, size_t buffer, uint64_t round, uint8_t *bytes)
{
    const gt_placed *placed = &plan->buffers[buffer];
    const gt_scalar scalar = placed->buffer->type.scalar;
    const size_t size = gt_scalar_bytes(scalar);
    const double share = gt_perturbation(plan->pipeline->workload);
    gt_pcg32 random = gt_pcg32_seeded(round, buffer);
    const bool drawn = placed->buffer->init.kind == GT_DATA_RANDOM;
    gt_error ignored;
    if (round == 0 || !gt_scalar_is_real(scalar))
        return;
    for (size_t at = 0; at < placed->extent.bytes; at += size) {
        const double value = gt_scalar_load(scalar, bytes + at);
        if ((drawn || value != floor(value)) &&
            (scalar == GT_FLOAT ? isnormal((float)value) : isnormal(value)))
            gt_scalar_store(scalar, gt_real(value * (1 - share * gt_pcg32_unit(&random))),
                            bytes + at, &ignored);
    }
}

/* Other trials share a constant's memory, so the slot takes some of its own. */
static bool perturb_constant(gt_slot *slot, size_t index, uint64_t round, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    const gt_device_ops *ops = plan->pipeline->ops;
    const gt_memory_spec spec = gt_placed_memory(&plan->buffers[index], GT_TRANSFER_PAGEABLE);
    gt_memory_cache *cache = &plan->pipeline->memory_cache;
    gt_held *held = &slot->held[index];
    gt_table table;
    if (!gt_plan_init_table(plan, index, &table, error))
        return false;
    if (held->memory == plan->pipeline->inits[index].memory) {
        if (!gt_memory_cache_take_memory(cache, &spec, &held->own, error))
            return false;
        gt_slot_replace_memory(slot, index, held->own.memory);
    }
    uint8_t *bytes = gt_bulk_new(spec.bytes, error);
    if (bytes == NULL)
        return false;
    gt_table_copy(&table, 0, bytes);
    perturb(plan, index, round, bytes);
    const bool ok = ops->upload(slot->lane, held->memory, bytes, spec.bytes, true, error) &&
                    ops->seal(slot->lane, error) && ops->wait(slot->lane, error);
    free(bytes);
    return ok;
}

bool gt_slot_perturb_constants(gt_slot *slot, uint64_t round, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_buffer *buffer = plan->buffers[i].buffer;
        if (buffer->role == GT_ROLE_CONSTANT && gt_scalar_is_real(buffer->type.scalar) &&
            !perturb_constant(slot, i, round, error))
            return false;
    }
    return true;
}

bool gt_slot_run_perturbed(gt_slot *slot, uint64_t variant, uint64_t round, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    gt_slot_fill(slot, variant);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (slot->held[i].upload.host != NULL)
            perturb(plan, i, round, slot->held[i].upload.host);
    }
    return gt_slot_submit(slot, error) && gt_slot_wait(slot, error);
}
