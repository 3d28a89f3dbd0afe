/* Finds how much cancellation there is in each scalar of the reference: see perturb.h. */
#include <math.h>

#include "engines/pipeline/perturb.h"
#include "engines/pipeline/reference_make.h"

/* In one round, the moves of a sum's terms may themselves cancel. */
enum {
    ROUNDS = 3
};
/* Values move by a random part of the full share, and a sum by about a quarter of it. */
static const double room = 4;

/* Only what a value moves beyond its own share is a sign of cancellation. */
static void widen_item(const gt_expected *expected, double perturbation, const uint8_t *plain,
                       const uint8_t *moved, uint8_t *allowances)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    const double factor = room * expected->buffer->verify.rms_share / perturbation;
    gt_error ignored;
    for (size_t at = 0; at < expected->item_bytes; at += expected->scalar_bytes) {
        const double value = gt_scalar_load(scalar, plain + at);
        const double move = fabs(gt_scalar_load(scalar, moved + at) - value);
        const double allowance = factor * (move - perturbation * fabs(value));
        if (isfinite(allowance) && allowance > gt_scalar_load(scalar, allowances + at))
            gt_scalar_store(scalar, gt_real(allowance), allowances + at, &ignored);
    }
}

static void widen(const gt_making *work, size_t buffer, uint64_t variant, uint8_t *allowances)
{
    const gt_expected expected = gt_making_expected(work, buffer);
    const gt_table *table = &expected.table;
    const double perturbation = gt_perturbation(work->plan->pipeline->workload);
    const uint8_t *output = gt_slot_output(work->slot, buffer);
    for (uint64_t place = 0; place < table->places && place < table->period; place++) {
        const uint8_t *plain = gt_table_item(table, variant, place);
        widen_item(&expected, perturbation, plain, output + place * table->item_bytes,
                   allowances + (plain - table->bytes));
    }
    gt_reference_page_out(work->plan->pipeline, &work->draft->file);
}

/* With other data an `until` may never hold, and then that request tells nothing. */
static bool run_round(const gt_making *work, uint64_t round, uint8_t *const *allowances,
                      gt_error *error)
{
    if (!gt_slot_perturb_constants(work->slot, round, error))
        return false;
    for (uint64_t request = 0; request < work->requests; request++) {
        const uint64_t variant = request * work->variant_step;
        if (!gt_slot_poison(work->slot, GT_POISON_FIRST, error))
            return false;
        if (!gt_slot_run_perturbed(work->slot, variant, round, error))
            return work->plan->has_until;
        for (size_t i = 0; i < work->plan->buffer_count; i++) {
            if (allowances[i] != NULL)
                widen(work, i, variant, allowances[i]);
        }
    }
    return true;
}

static bool has_real_data(const gt_plan *plan)
{
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_buffer *buffer = plan->buffers[i].buffer;
        if ((gt_role_is_uploaded(buffer->role) || buffer->role == GT_ROLE_CONSTANT) &&
            gt_scalar_is_real(buffer->type.scalar))
            return true;
    }
    return false;
}

/* For an `expect`, it is the expected values that are mixed. */
static bool needs_allowances(const gt_making *work, size_t buffer)
{
    const gt_reference_entry *entry = &work->draft->header->entries[buffer];
    gt_magnitudes magnitudes = entry->magnitudes;
    magnitudes.mixed =
        magnitudes.mixed || work->plan->pipeline->rotation.truths[buffer] == GT_TRUTH_EXPECT;
    return entry->offset != 0 &&
           gt_buffer_needs_allowances(work->plan->buffers[buffer].buffer, magnitudes);
}

bool gt_reference_find_allowances(const gt_making *work, gt_error *error)
{
    const gt_plan *plan = work->plan;
    uint8_t **allowances = GT_NEW(plan->arena, uint8_t *, plan->buffer_count);
    bool needed = false;
    for (size_t i = 0; i < plan->buffer_count && has_real_data(plan); i++) {
        if (!needs_allowances(work, i))
            continue;
        if ((allowances[i] = gt_reference_draft_add_allowances(work->draft, i, error)) == NULL)
            return false;
        needed = true;
    }
    for (uint64_t round = 1; needed && round <= ROUNDS; round++) {
        if (!run_round(work, round, allowances, error))
            return false;
    }
    return !needed || gt_slot_perturb_constants(work->slot, 0, error);
}
