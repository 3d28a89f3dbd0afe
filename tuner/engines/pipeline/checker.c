#include "engines/pipeline/checker.h"

#include "engines/pipeline/looser.h"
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
    const uint8_t *stale = gt_table_item(&expected->table, variant, place);
    gt_spot first = {next, place, 0};
    if (!gt_find_mismatch(expected, stale, &first))
        return false;
    gt_spot last = {next, place, gt_compared_bytes(expected) - expected->scalar_bytes};
    while (gt_scalar_excess(expected, last, stale + last.offset) <= gt_scalar_atol(expected, last))
        last.offset -= expected->scalar_bytes;
    add_probe(arena, output, place, first.offset);
    add_probe(arena, output, place, last.offset);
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

/* The first output to need a reference opens it. */
static bool take_reference(gt_checker *checker, size_t buffer, gt_expected *expected,
                           gt_error *error)
{
    const gt_plan *plan = checker->plan;
    const gt_rotation *rotation = &plan->pipeline->rotation;
    const gt_extent *extent = &plan->buffers[buffer].extent;
    const gt_reference_kind kind = {rotation->references[buffer],
                                    rotation->truths[buffer] == GT_TRUTH_EXPECT};
    gt_bytes *file =
        &checker->references[2 * kind.only_allowances + (kind.truth == GT_TRUTH_BY_ITEM)];
    if (file->data == NULL && !gt_reference_open(plan, kind, file, error))
        return false;
    *expected = gt_reference_expected(plan->pipeline, file, buffer, rotation->layout, extent->items,
                                      extent->item_bytes);
    if (kind.only_allowances)
        return true;
    const gt_reference_header *header = gt_reference_header_of(file);
    checker->shows_poison = checker->shows_poison || header->incomplete;
    if (header->doubt[0] != '\0')
        checker->doubt = gt_arena_copy(plan->arena, header->doubt);
    if (header->devices_differ[0] != '\0')
        checker->devices_differ = gt_arena_copy(plan->arena, header->devices_differ);
    return true;
}

static gt_magnitudes magnitudes_of_table(const gt_plan *plan, const gt_buffer *buffer,
                                         const gt_table *table)
{
    gt_value_counts counts = {0};
    if (gt_scalar_is_real(buffer->type.scalar))
        gt_value_counts_add(&counts, buffer->type.scalar,
                            gt_buffer_is_padded(plan->pipeline->workload, buffer), table->bytes,
                            table->period * table->item_bytes);
    return gt_magnitudes_of(&counts);
}

static bool take_expect(gt_checker *checker, size_t buffer, gt_expected *expected, gt_error *error)
{
    const gt_plan *plan = checker->plan;
    const gt_placed *placed = &plan->buffers[buffer];
    gt_table table;
    /* Parameters may cut a sum into more or fewer parts than the expected file has. */
    const gt_verify *verify = &placed->buffer->verify;
    gt_plan baseline;
    const bool recut = verify->by_sum && verify->expect.kind == GT_DATA_FILE &&
                       gt_plan_init_baseline(&baseline, plan, error);
    if (!gt_plan_expect_table(recut ? &baseline : plan, buffer, &table, error))
        return false;
    *expected = gt_expected_make(plan->pipeline->workload, placed->buffer, &table,
                                 placed->extent.item_bytes,
                                 magnitudes_of_table(plan, placed->buffer, &table));
    if (!gt_buffer_needs_allowances(placed->buffer, expected->magnitudes) ||
        plan->pipeline->rotation.references[buffer] == GT_TRUTH_NONE)
        return true;
    gt_expected own;
    if (!take_reference(checker, buffer, &own, error))
        return false;
    if (own.table.item_bytes == table.item_bytes)
        expected->allowances = own.allowances;
    expected->magnitudes.noise = own.magnitudes.noise;
    return true;
}

static void page_out(const gt_checker *checker)
{
    for (size_t i = 0; i < GT_REFERENCE_KINDS; i++)
        gt_reference_page_out(checker->plan->pipeline, &checker->references[i]);
}

bool gt_checker_init(gt_checker *checker, const gt_plan *plan, gt_error *error)
{
    const gt_rotation *rotation = &plan->pipeline->rotation;
    *checker = (gt_checker){.plan = plan};
    if (rotation->kernels_ignore_batch && plan->batch > 1)
        return GT_FAIL(error, GT_ERROR_WRONG,
                       "no step or define depends on `batch`, so the kernels can't be working on "
                       "every item. Multiply `global` by it, or use `repeat: batch`");
    bool telling = rotation->variants == 1;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (rotation->truths[i] == GT_TRUTH_NONE)
            continue;
        gt_checked *output = GT_PUSH(plan->arena, checker->outputs, checker->output_count);
        output->buffer = i;
        if (!(rotation->truths[i] == GT_TRUTH_EXPECT ? take_expect : take_reference)(
                checker, i, &output->expected, error))
            return false;
        telling = choose_probes(plan, output) || telling;
    }
    page_out(checker);
    if (checker->output_count == 0)
        checker->doubt = "the workload turns verification off";
    else if (!telling && checker->doubt == NULL)
        checker->doubt = "the outputs don't change with the inputs, so a stale result would pass";
    return true;
}

void gt_checker_release(gt_checker *checker)
{
    for (size_t i = 0; i < GT_REFERENCE_KINDS; i++)
        gt_file_unmap(&checker->references[i]);
}

bool gt_check_sample(const gt_checker *checker, const gt_slot *slot, gt_error *error)
{
    for (size_t i = 0; i < checker->output_count; i++) {
        const gt_checked *output = &checker->outputs[i];
        const uint8_t *result = gt_slot_output(slot, output->buffer);
        const bool by_sum = output->expected.buffer->verify.by_sum;
        bool ok = !by_sum || gt_compare_sum(&output->expected, slot->variant, result, error);
        for (size_t j = 0; ok && !by_sum && j < output->probe_count; j++) {
            const gt_spot spot = {slot->variant, output->probes[j].place, output->probes[j].offset};
            ok = gt_compare_scalar(&output->expected, spot, result, error);
        }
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
    const gt_looser looser = gt_looser_tolerance(expected, slot->variant, result);
    const gt_setting changes = gt_setting_changes(&checker->plan->setting, pipeline->spec.baseline);
    const bool same_kernels = pipeline->rotation.truths[output->buffer] == GT_TRUTH_BY_ITEM &&
                              gt_setting_parameters(&changes).count == 0;
    if (looser.rounding)
        gt_error_append(error, ". If rounding explains it, `verify: {%s: %g}` would do", looser.key,
                        looser.value);
    else if (same_kernels && looser.finite && checker->plan->batch > 1 && slot->requests_done == 1)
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
    page_out(checker);
    return true;
}

/* A sum leaves out what is unwritten, since parameters may change how many parts it has. */
const char *gt_check_doubt(const gt_checker *checker, const gt_slot *slot)
{
    for (size_t i = 0; checker->doubt == NULL && i < checker->output_count; i++) {
        const gt_checked *output = &checker->outputs[i];
        const gt_buffer *buffer = output->expected.buffer;
        if (buffer->verify.by_sum &&
            gt_output_sum(&output->expected, gt_slot_output(slot, output->buffer)).has_unwritten)
            return gt_arena_format(checker->plan->arena,
                                   "the kernels leave part of '%s' unwritten. If that is as "
                                   "intended, give it `init: 0`",
                                   buffer->name);
    }
    return checker->doubt;
}
