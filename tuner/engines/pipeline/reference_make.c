/* Runs the reference setting, and doubts outputs that would prove nothing. */
#include "engines/pipeline/reference_make.h"

#include <stdio.h>
#include <string.h>

typedef struct gathering {
    gt_making work;
    bool poison_seen;
    uint64_t repeated; /* the variant in which it was, or else 0 */
} gathering;

static bool keep_output(gathering *self, size_t buffer, uint64_t request, gt_error *error)
{
    const gt_making *work = &self->work;
    const gt_placed *placed = &work->plan->buffers[buffer];
    const gt_scalar scalar = placed->buffer->type.scalar;
    const gt_reference_entry *entry = &work->draft->header->entries[buffer];
    const uint64_t first = request * placed->extent.items;
    const uint64_t left = entry->items - first;
    const uint64_t count = left < placed->extent.items ? left : placed->extent.items;
    const uint8_t *output = gt_slot_output(work->slot, buffer);
    if (gt_scalar_is_real(scalar))
        gt_value_counts_add(&work->counts[buffer], scalar,
                            gt_buffer_is_padded(work->plan->pipeline->workload, placed->buffer),
                            output, count * entry->item_bytes);
    if (!self->poison_seen && gt_holds_poison(scalar, output, count * entry->item_bytes)) {
        self->poison_seen = true;
        self->repeated = request * work->variant_step;
    }
    return gt_reference_draft_put(work->draft, buffer, first, count, output, error);
}

static bool gather_request(gathering *self, uint64_t request, gt_error *error)
{
    const gt_making *work = &self->work;
    bool ok = (request == 0 || gt_slot_poison(work->slot, GT_POISON_FIRST, error)) &&
              gt_slot_run(work->slot, request * work->variant_step, error);
    for (size_t i = 0; ok && i < work->plan->buffer_count; i++)
        ok = work->draft->header->entries[i].offset == 0 || keep_output(self, i, request, error);
    return ok;
}

/* Minus infinity alone is how scores are masked. One such value is enough to void a sum. */
static void doubt_not_finite(gt_reference_header *header, const gt_buffer *buffer,
                             const gt_value_counts *counts)
{
    const bool by_sum = buffer->verify.by_sum;
    const uint64_t infinities = counts->has_plus_infinity || by_sum ? counts->infinities : 0;
    const double count = (double)(counts->nans + infinities);
    if (count > (by_sum ? 0 : GT_MOST_NOT_FINITE * (double)counts->all))
        snprintf(header->doubt, sizeof header->doubt,
                 "%.3g%% of '%s' is %s, which hides errors. Give the inputs an `init` that the "
                 "kernels are meant for",
                 100 * count / (double)counts->all, buffer->name,
                 counts->nans > infinities ? "NaN" : "infinite");
}

/* An output with `init` has no poison to show that a launch covered only the first item. */
static bool doubt_untouched_items(const gt_making *work, size_t buffer, gt_error *error)
{
    const gt_plan *plan = work->plan;
    const gt_placed *placed = &plan->buffers[buffer];
    gt_reference_header *header = work->draft->header;
    const gt_reference_entry *entry = &header->entries[buffer];
    gt_table start;
    if (plan->pipeline->rotation.truths[buffer] != GT_TRUTH_BY_BATCH ||
        placed->buffer->init.kind == GT_DATA_NONE || placed->extent.items == 1)
        return true;
    if (!gt_plan_init_table(plan, buffer, &start, error))
        return false;
    bool first_changed = false;
    bool others_changed = false;
    for (uint64_t i = 0; i < entry->items; i++) {
        const uint64_t place = i % start.places;
        const bool changed =
            memcmp((const uint8_t *)header + entry->offset + i * entry->item_bytes,
                   gt_table_item(&start, i / start.places, place), entry->item_bytes) != 0;
        first_changed = first_changed || (changed && place == 0);
        others_changed = others_changed || (changed && place > 0);
    }
    if (first_changed && !others_changed) {
        header->incomplete = true;
        snprintf(header->doubt, sizeof header->doubt,
                 "the kernels change only the first item of '%s'", placed->buffer->name);
    }
    return true;
}

static bool appraise(const gathering *self, size_t buffer, gt_error *error)
{
    const gt_making *work = &self->work;
    gt_reference_header *header = work->draft->header;
    header->entries[buffer].magnitudes = gt_magnitudes_of(&work->counts[buffer]);
    doubt_not_finite(header, work->plan->buffers[buffer].buffer, &work->counts[buffer]);
    return doubt_untouched_items(work, buffer, error);
}

/* By item, request r holds the items from r * batch on; by batch, it is variant r. */
static bool gather(gt_resources *resources, gt_reference_kind kind, const gt_reference_draft *draft,
                   gt_error *error)
{
    const gt_plan *plan = resources->plan;
    const gt_rotation *rotation = &plan->pipeline->rotation;
    const bool by_item = kind.truth == GT_TRUTH_BY_ITEM;
    gathering self = {
        .work = {plan, draft, &resources->slots[0],
                 by_item ? (rotation->period + plan->batch - 1) / plan->batch : rotation->variants,
                 by_item ? plan->batch : 1,
                 GT_NEW(plan->arena, gt_value_counts, plan->buffer_count)},
    };
    for (size_t i = 0; i < plan->buffer_count; i++) {
        resources->sources[i].rewrite = true;
        if (by_item && rotation->varies[i])
            resources->sources[i].table.layout = GT_LAYOUT_ROTATED;
    }
    bool ok = true;
    for (uint64_t request = 0; ok && request < self.work.requests; request++)
        ok = gather_request(&self, request, error);
    for (size_t i = 0; ok && i < plan->buffer_count; i++)
        ok = draft->header->entries[i].offset == 0 || appraise(&self, i, error);
    return ok && gt_reference_find_allowances(&self.work, error) &&
           (kind.only_allowances || gt_reference_check_repeats(&self.work, self.repeated, error));
}

bool gt_reference_make(const gt_plan *plan, gt_reference_kind kind, const gt_reference_draft *draft,
                       gt_error *error)
{
    gt_resources resources;
    const bool ok =
        gt_resources_init(&resources, plan, false, error) && gather(&resources, kind, draft, error);
    gt_resources_release(&resources);
    return ok;
}
