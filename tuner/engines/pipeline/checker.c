#include "engines/pipeline/checker.h"

#include <math.h>

#include "engines/pipeline/reference.h"

static void add_probe(gt_arena *arena, gt_checked *output, uint64_t place, size_t offset)
{
    for (size_t i = 0; i < output->probe_count; i++) {
        if (output->probes[i].place == place && output->probes[i].offset == offset)
            return;
    }
    *GT_PUSH(arena, output->probes, output->probe_count) = (gt_probe){place, offset};
}

/* Probes the first and the last scalar of an item that tell two variants apart, if any do. */
static bool probe_difference(gt_arena *arena, gt_checked *output, uint64_t place, uint64_t variant,
                             uint64_t next)
{
    const gt_expected *expected = &output->expected;
    const uint8_t *a = gt_table_item(&expected->table, variant, place);
    const uint8_t *b = gt_table_item(&expected->table, next, place);
    const size_t size = expected->scalar_bytes;
    const size_t bytes = gt_compared_bytes(expected);
    size_t first = 0;
    while (first < bytes && gt_scalars_agree(expected, first, a + first, b + first))
        first += size;
    if (first == bytes)
        return false;
    size_t last = bytes - size;
    while (gt_scalars_agree(expected, last, a + last, b + last))
        last -= size;
    add_probe(arena, output, place, first);
    add_probe(arena, output, place, last);
    return true;
}

/* Returns whether the probes can tell a stale result from a fresh one. */
static bool choose_probes(const gt_plan *plan, gt_checked *output)
{
    const gt_expected *expected = &output->expected;
    const uint64_t variants = plan->pipeline->rotation.variants;
    const uint64_t last = expected->table.places - 1;
    bool telling = false;
    for (uint64_t variant = 0; variant < variants && variant < GT_FEW_VARIANTS; variant++) {
        const uint64_t next = (variant + 1) % variants;
        if (next == variant)
            break;
        bool found = probe_difference(plan->arena, output, 0, variant, next);
        found = probe_difference(plan->arena, output, last, variant, next) || found;
        for (uint64_t place = 1; place < last && !found; place++)
            found = probe_difference(plan->arena, output, place, variant, next);
        telling = telling || found;
    }
    add_probe(plan->arena, output, last, gt_compared_bytes(expected) - expected->scalar_bytes);
    return telling;
}

static bool open_reference(gt_checker *checker, gt_truth truth, gt_bytes *file, gt_error *error)
{
    const gt_plan *plan = checker->plan;
    bool needed = false;
    for (size_t i = 0; i < plan->buffer_count; i++)
        needed = needed || plan->pipeline->rotation.truths[i] == truth;
    if (!needed)
        return true;
    if (!gt_reference_open(plan, truth, file, error))
        return false;
    const gt_reference_header *header = gt_reference_header_of(file);
    if (header->doubt[0] != '\0')
        checker->doubt = gt_arena_copy(plan->arena, header->doubt);
    if (header->devices_differ[0] != '\0')
        checker->devices_differ = gt_arena_copy(plan->arena, header->devices_differ);
    return true;
}

static bool expect_output(const gt_checker *checker, gt_checked *output, gt_error *error)
{
    const gt_plan *plan = checker->plan;
    const gt_placed *placed = &plan->buffers[output->buffer];
    const gt_truth truth = plan->pipeline->rotation.truths[output->buffer];
    if (truth != GT_TRUTH_EXPECT) {
        output->expected = gt_reference_expected(
            plan->pipeline, truth == GT_TRUTH_BY_ITEM ? &checker->by_item : &checker->by_batch,
            output->buffer, placed->extent.items, placed->extent.item_bytes);
        return true;
    }
    gt_table table;
    /* Parameters may cut a sum into more or fewer parts than the expected file has. */
    const gt_verify *verify = &placed->buffer->verify;
    gt_plan baseline;
    const bool recut = verify->by_sum && verify->expect.kind == GT_DATA_FILE &&
                       gt_plan_init_baseline(&baseline, plan, error);
    if (!gt_plan_expect_table(recut ? &baseline : plan, output->buffer, &table, error))
        return false;
    output->expected = gt_expected_make(plan->pipeline->workload, placed->buffer, &table,
                                        placed->extent.item_bytes,
                                        gt_table_rms(&table, placed->buffer->type.scalar));
    return true;
}

bool gt_checker_init(gt_checker *checker, const gt_plan *plan, gt_error *error)
{
    const gt_rotation *rotation = &plan->pipeline->rotation;
    *checker = (gt_checker){.plan = plan};
    if (rotation->kernels_ignore_batch && plan->batch > 1)
        return GT_FAIL(error, GT_ERROR_WRONG,
                       "no step or define depends on `batch`, so the kernels can't be working on "
                       "every item. Multiply `global` by it, or use `repeat: batch`");
    if (!open_reference(checker, GT_TRUTH_BY_ITEM, &checker->by_item, error) ||
        !open_reference(checker, GT_TRUTH_BY_BATCH, &checker->by_batch, error))
        return false;
    bool telling = rotation->variants == 1;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (rotation->truths[i] == GT_TRUTH_NONE)
            continue;
        gt_checked *output = GT_PUSH(plan->arena, checker->outputs, checker->output_count);
        output->buffer = i;
        if (!expect_output(checker, output, error))
            return false;
        telling = choose_probes(plan, output) || telling;
    }
    if (checker->output_count == 0)
        checker->doubt = "the workload turns verification off";
    else if (!telling && checker->doubt == NULL)
        checker->doubt = "the outputs don't change with the inputs, so a stale result would pass";
    return true;
}

void gt_checker_release(gt_checker *checker)
{
    gt_file_unmap(&checker->by_item);
    gt_file_unmap(&checker->by_batch);
}

bool gt_check_sample(const gt_checker *checker, const gt_slot *slot, gt_error *error)
{
    for (size_t i = 0; i < checker->output_count; i++) {
        const gt_checked *output = &checker->outputs[i];
        const uint8_t *result = gt_slot_output(slot, output->buffer);
        const bool by_sum = output->expected.buffer->verify.by_sum;
        bool ok = !by_sum || gt_compare_sum(&output->expected, slot->variant, result, error);
        for (size_t j = 0; ok && !by_sum && j < output->probe_count; j++)
            ok = gt_compare_scalar(&output->expected, slot->variant, result,
                                   output->probes[j].place, output->probes[j].offset, error);
        if (!ok) {
            gt_error_prepend(error, "in a timed request, ");
            return false;
        }
    }
    return true;
}

/* Says which key would let the output pass, where the setting may well be right. */
static void add_hint(const gt_checker *checker, const gt_checked *output, const gt_slot *slot,
                     gt_error *error)
{
    const gt_pipeline *pipeline = checker->plan->pipeline;
    const gt_expected *expected = &output->expected;
    const uint8_t *result = gt_slot_output(slot, output->buffer);
    const double needed = gt_atol_needed(expected, slot->variant, result);
    const gt_setting changes = gt_setting_changes(&checker->plan->setting, pipeline->spec.baseline);
    const bool same_kernels = pipeline->rotation.truths[output->buffer] == GT_TRUTH_BY_ITEM &&
                              gt_setting_parameters(&changes).count == 0;
    if (gt_scalar_is_real(expected->buffer->type.scalar) && needed <= 100 * expected->atol)
        gt_error_append(error, ". If rounding explains it, `verify: {atol: %g}` would do",
                        gt_atol_suggested(needed));
    else if (same_kernels && isfinite(needed) && checker->plan->batch > 1 &&
             slot->requests_done == 1)
        gt_error_append(error, ". If an item's result is meant to depend on its batch or its place "
                               "in it, set `verify: {across_batches: false}`");
}

bool gt_check_whole(const gt_checker *checker, const gt_slot *slot, gt_error *error)
{
    for (size_t i = 0; i < checker->output_count; i++) {
        const gt_checked *output = &checker->outputs[i];
        if (!gt_compare_output(&output->expected, slot->variant,
                               gt_slot_output(slot, output->buffer), error)) {
            add_hint(checker, output, slot, error);
            return false;
        }
    }
    return true;
}
