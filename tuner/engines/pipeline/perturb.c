#include "engines/pipeline/perturb.h"

#include <math.h>
#include <stdlib.h>

#include "base/pcg32.h"

/* Enough to move a pixel, and too little for a flag or a small count. */
static const double whole_share = 1.0 / 8;

/* Fractions move by what is rounding in the workload's coarsest type. */
gt_perturbation gt_perturbation_of(const gt_workload *workload, bool wholes, uint64_t seed)
{
    gt_perturbation how = {wholes ? whole_share : 0, wholes, seed};
    for (size_t i = 0; i < workload->buffer_count; i++)
        how.share = fmax(how.share, gt_scalar_default_rtol(workload->buffers[i].type.scalar));
    return how;
}

/* What is too small to be a float's value is an integer's bits. Among random floats, large ones are
 * whole by chance. */
static bool is_fraction(const gt_buffer *buffer, double value)
{
    const gt_scalar scalar = buffer->type.scalar;
    return gt_scalar_is_real(scalar) &&
           (buffer->init.kind == GT_DATA_RANDOM || value != floor(value)) &&
           (scalar == GT_FLOAT ? isnormal((float)value) : isnormal(value));
}

/* Constants and wide integers that were given are often a structure's offsets and links. */
static bool wholes_may_move(const gt_buffer *buffer)
{
    const bool drawn = buffer->init.kind == GT_DATA_RANDOM;
    if (buffer->role == GT_ROLE_CONSTANT)
        return false;
    return gt_scalar_is_real(buffer->type.scalar)
               ? !drawn
               : drawn || gt_scalar_bytes(buffer->type.scalar) < sizeof(int32_t);
}

/* No whole number goes below it, so that they stay in their range, and a mask's two values stay. */
static double least_size(gt_scalar scalar, const uint8_t *bytes, size_t length)
{
    double least = INFINITY;
    for (size_t at = 0; at < length; at += gt_scalar_bytes(scalar)) {
        const double size = fabs(gt_scalar_load(scalar, bytes + at));
        least = size > 0 && size < least ? size : least;
    }
    return least;
}

static void perturb(const gt_placed *placed, gt_perturbation how, uint64_t sequence, uint8_t *bytes,
                    bool *moved)
{
    const gt_buffer *buffer = placed->buffer;
    const gt_scalar scalar = buffer->type.scalar;
    if (how.share == 0 || !(how.wholes ? wholes_may_move(buffer) : gt_scalar_is_real(scalar)))
        return;
    const double least = how.wholes ? least_size(scalar, bytes, placed->extent.bytes) : 0;
    gt_pcg32 random = gt_pcg32_seeded(how.seed, sequence);
    gt_error ignored;
    for (size_t at = 0; at < placed->extent.bytes; at += gt_scalar_bytes(scalar)) {
        const double value = gt_scalar_load(scalar, bytes + at);
        if (how.wholes ? value != floor(value) || !isfinite(value) : !is_fraction(buffer, value))
            continue;
        const double size = fabs(value) * (1 - how.share * gt_pcg32_unit(&random));
        const double next = how.wholes ? fmax(ceil(size), least) : size;
        if (next < fabs(value) &&
            gt_scalar_store(scalar, gt_real(copysign(next, value)), bytes + at, &ignored))
            *moved = true;
    }
}

/* Other trials share a constant's memory, so the slot takes some of its own. */
static bool perturb_constant(gt_slot *slot, size_t index, gt_perturbation how, bool *moved,
                             gt_error *error)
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
    perturb(&plan->buffers[index], how, index, bytes, moved);
    const bool ok = ops->upload(slot->lane, held->memory, bytes, spec.bytes, true, error) &&
                    ops->seal(slot->lane, error) && ops->wait(slot->lane, error);
    free(bytes);
    return ok;
}

bool gt_slot_perturb_constants(gt_slot *slot, gt_perturbation how, bool *moved, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_buffer *buffer = plan->buffers[i].buffer;
        if (buffer->role == GT_ROLE_CONSTANT && gt_scalar_is_real(buffer->type.scalar) &&
            !perturb_constant(slot, i, how, moved, error))
            return false;
    }
    return true;
}

void gt_slot_fill_perturbed(gt_slot *slot, uint64_t variant, gt_perturbation how, bool *moved)
{
    const gt_plan *plan = slot->resources->plan;
    gt_slot_fill(slot, variant);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (slot->held[i].upload.host != NULL)
            perturb(&plan->buffers[i], how, i, slot->held[i].upload.host, moved);
    }
}
