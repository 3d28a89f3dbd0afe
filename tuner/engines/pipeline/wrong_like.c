#include "engines/pipeline/wrong_like.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_KEPT = 8 /* ways of being wrong, for each part of an output */
};

/* The first item that is wrong, or all of an output that is compared by its sum. */
typedef struct wrong_part {
    gt_expected expected;
    gt_spot spot;
    const uint8_t *bytes;
    uint64_t items;
} wrong_part;

static bool find_part(const gt_checked *output, const gt_slot *slot, wrong_part *part)
{
    const gt_expected *expected = &output->expected;
    const uint8_t *result = gt_slot_output(slot, output->buffer);
    gt_error ignored;
    *part = (wrong_part){*expected, {.variant = slot->variant}, result, expected->table.places};
    if (expected->buffer->verify.by_sum)
        return !gt_compare_sum(expected, slot->variant, result, &ignored);
    for (part->items = 1; part->spot.place < expected->table.places; part->spot.place++) {
        gt_spot spot = part->spot;
        part->bytes = result + spot.place * expected->item_bytes;
        if (gt_find_mismatch(expected, part->bytes, &spot))
            return true;
    }
    return false;
}

static bool is_trivial(const wrong_part *part)
{
    const gt_scalar scalar = part->expected.buffer->type.scalar;
    const size_t length = part->items * part->expected.item_bytes;
    bool trivial = gt_is_poison(GT_POISON_ZEROS, scalar, part->bytes, length) ||
                   gt_is_poison(GT_POISON_SECOND, scalar, part->bytes, length);
    for (size_t at = 0; !trivial && !part->expected.padded && at < length;
         at += part->expected.scalar_bytes)
        trivial = gt_looks_unwritten(scalar, part->bytes + at);
    return trivial;
}

static bool is_like(const gt_workload *workload, const wrong_part *part, gt_bytes kept)
{
    const gt_expected *own = &part->expected;
    const gt_table table = {(const uint8_t *)kept.data, kept.length / part->items, part->items,
                            part->items, .places = part->items};
    gt_expected expected =
        gt_expected_make(workload, own->buffer, &table, own->item_bytes, own->magnitudes);
    gt_error ignored;
    if (own->allowances.bytes != NULL) {
        expected.allowances = table;
        expected.allowances.bytes =
            gt_table_item(&own->allowances, part->spot.variant, part->spot.place);
    }
    return gt_compare_output(&expected, 0, part->bytes, &ignored);
}

static uint64_t name_part(const gt_plan *plan, const wrong_part *part, uint64_t batch)
{
    for (size_t way = 0; way < MOST_KEPT; way++) {
        const char *detail =
            gt_arena_format(plan->arena, "%s %" PRIu64 " %" PRIu64 " %zu",
                            part->expected.buffer->name, part->spot.variant, part->spot.place, way);
        const char *path =
            gt_plan_shared_path(plan, plan->pipeline->spec.device, "wrong", batch, detail);
        gt_bytes kept = {0};
        gt_error ignored;
        const bool like = gt_file_map(path, &kept, &ignored)
                              ? is_like(plan->pipeline->workload, part, kept)
                              : gt_file_replace(path, part->bytes,
                                                part->items * part->expected.item_bytes, &ignored);
        gt_file_unmap(&kept);
        if (like)
            return XXH3_64bits(path, strlen(path));
    }
    return 0;
}

uint64_t gt_name_wrong_result(const gt_checker *checker, const gt_slot *slot)
{
    const gt_plan *plan = checker->plan;
    wrong_part part;
    for (size_t i = 0; i < checker->output_count; i++) {
        const gt_truth truth = plan->pipeline->rotation.truths[checker->outputs[i].buffer];
        if (!find_part(&checker->outputs[i], slot, &part))
            continue;
        if (truth == GT_TRUTH_EXPECT || is_trivial(&part))
            return 0;
        const bool any_batch = truth == GT_TRUTH_BY_ITEM && !part.expected.buffer->verify.by_sum;
        return name_part(plan, &part, any_batch ? 0 : plan->batch);
    }
    return 0;
}
