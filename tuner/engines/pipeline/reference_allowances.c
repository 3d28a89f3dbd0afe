/* Finds how much cancellation there is in each scalar of the reference: see perturb.h. */
#include <math.h>
#include <string.h>

#include "engines/pipeline/perturb.h"
#include "engines/pipeline/reference_make.h"

/* In one round, the moves of a sum's terms may themselves cancel. */
enum {
    ROUNDS = 3
};
/* Values move by a random part of the full share, and a sum by about a quarter of it. */
static const double room = 4;

/* Only what a value moves beyond its own share is a sign of cancellation. One that moves at all
 * gets some allowance, which marks it as tried. */
static void widen_item(const gt_expected *expected, double share, const uint8_t *plain,
                       const uint8_t *moved, uint8_t *allowances)
{
    const gt_scalar scalar = expected->buffer->type.scalar;
    gt_error ignored;
    for (size_t at = 0; at < expected->item_bytes; at += expected->scalar_bytes) {
        gt_expected_pass(expected, at);
        const double value = gt_scalar_load(scalar, plain + at);
        const double move = fabs(gt_scalar_load(scalar, moved + at) - value);
        const double allowance = expected->buffer->verify.rms_share *
                                 fmax(room * (move / share - fabs(value)), fabs(value) / room);
        if (move > 0 && isfinite(move) && allowance > gt_scalar_load(scalar, allowances + at))
            gt_scalar_store(scalar, gt_real(allowance), allowances + at, &ignored);
    }
}

static void widen(const gt_making *work, size_t buffer, uint64_t variant, double share,
                  uint8_t *allowances)
{
    const gt_expected expected = gt_making_expected(work, buffer);
    const gt_table *table = &expected.table;
    const uint8_t *output = gt_slot_output(work->slot, buffer);
    for (uint64_t place = 0; place < table->places && place < table->period; place++) {
        const uint8_t *plain = gt_table_item(table, variant, place);
        widen_item(&expected, share, plain, output + place * table->item_bytes,
                   allowances + (plain - table->bytes));
    }
}

/* With other data an `until` may never hold, and then the round tells no more. */
static bool run_round(const gt_making *work, gt_perturbation how, uint8_t *const *allowances,
                      bool *moved, gt_error *error)
{
    if (!gt_slot_perturb_constants(work->slot, how, moved, error))
        return false;
    for (uint64_t request = 0; request < work->requests; request++) {
        const uint64_t variant = request * work->variant_step;
        if (!gt_slot_poison(work->slot, GT_POISON_FIRST, error))
            return false;
        gt_slot_fill_perturbed(work->slot, variant, how, moved);
        if (!*moved)
            continue;
        if (!gt_slot_submit(work->slot, error) || !gt_slot_wait(work->slot, error))
            return work->plan->has_until;
        for (size_t i = 0; i < work->plan->buffer_count; i++) {
            if (allowances[i] != NULL)
                widen(work, i, variant, how.share, allowances[i]);
        }
    }
    return true;
}

static bool run_rounds(const gt_making *work, bool wholes, uint8_t *const *allowances,
                       gt_error *error)
{
    bool moved = true;
    for (uint64_t round = 0; moved && round < ROUNDS; round++) {
        moved = false;
        if (!run_round(work, gt_perturbation_of(work->plan->pipeline->workload, wholes, round),
                       allowances, &moved, error))
            return false;
    }
    return true;
}

/* Values that are smaller than their allowances are nothing but rounding, and so no scale. The few
 * of their size that happened not to move much are rounding too, and count as untried. */
static void discount_rounding(const gt_making *work, size_t buffer, uint8_t *allowances)
{
    const gt_expected expected = gt_making_expected(work, buffer);
    const gt_scalar scalar = expected.buffer->type.scalar;
    const uint8_t *values = expected.table.bytes;
    const size_t length = expected.table.period * expected.table.item_bytes;
    const size_t size = expected.scalar_bytes;
    gt_value_counts *rounding = GT_NEW(work->plan->arena, gt_value_counts, 1);
    for (size_t at = 0; at < length; at += size) {
        gt_expected_pass(&expected, at);
        if (fabs(gt_scalar_load(scalar, values + at)) <= gt_scalar_load(scalar, allowances + at))
            gt_value_counts_add(rounding, scalar, false, values + at, size);
    }
    for (size_t at = 0; at < length; at += size) {
        gt_expected_pass(&expected, at);
        const double value = gt_scalar_load(scalar, values + at);
        if (gt_is_among_rounding(&work->counts[buffer], rounding, value) &&
            gt_scalar_load(scalar, allowances + at) <
                fabs(value) * expected.buffer->verify.rms_share * GT_LITTLE_CANCELLATION)
            memset(allowances + at, 0, size);
    }
    work->draft->header->entries[buffer].magnitudes =
        gt_magnitudes_less_rounding(&work->counts[buffer], rounding);
}

/* A kernel may cancel against a constant of its own, as 1 + tanh(x) does. Its small values then
 * come in steps: most don't move with the inputs, and a few jump by one. No value is much smaller
 * than a step, and the large ones are too large to feel it. */
static double find_noise(const gt_making *work, size_t buffer, const uint8_t *allowances)
{
    const gt_expected expected = gt_making_expected(work, buffer);
    const gt_scalar scalar = expected.buffer->type.scalar;
    const double share = expected.buffer->verify.rms_share;
    const double most = fmin(2 * room * expected.magnitudes.least,
                             share * expected.magnitudes.least_rms / (2 * room));
    const size_t length = expected.table.period * expected.table.item_bytes;
    double noise = 0;
    for (size_t at = 0; at < length; at += expected.scalar_bytes) {
        gt_expected_pass(&expected, at);
        const double allowance = gt_scalar_load(scalar, allowances + at);
        if (allowance > noise && allowance <= most &&
            allowance > room * GT_LITTLE_CANCELLATION * share *
                            fabs(gt_scalar_load(scalar, expected.table.bytes + at)))
            noise = allowance;
    }
    return noise;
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
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (!needs_allowances(work, i))
            continue;
        if ((allowances[i] = gt_reference_draft_add_allowances(work->draft, i, error)) == NULL)
            return false;
        needed = true;
    }
    if (!needed)
        return true;
    /* The rounds of whole numbers move no constant, so they leave each as it was. */
    if (!run_rounds(work, false, allowances, error) || !run_rounds(work, true, allowances, error))
        return false;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (allowances[i] == NULL)
            continue;
        const double noise = find_noise(work, i, allowances[i]);
        discount_rounding(work, i, allowances[i]);
        work->draft->header->entries[i].magnitudes.noise = noise;
    }
    return true;
}
