/* Runs the reference setting, and makes sure that it agrees with itself. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engines/pipeline/reference.h"
#include "engines/pipeline/resources.h"

enum {
    ALIGNMENT = 64,
    REPEATS = 2
};

typedef struct making {
    const gt_plan *plan;
    gt_truth truth;
    gt_reference_header *header;
    gt_bytes content;
    gt_slot *slot;
} making;

static size_t aligned(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool lay_out(making *work, gt_error *error)
{
    const gt_plan *plan = work->plan;
    const gt_rotation *rotation = &plan->pipeline->rotation;
    gt_reference_entry *entries = GT_NEW(plan->arena, gt_reference_entry, plan->buffer_count);
    const size_t entry_bytes = plan->buffer_count * sizeof *entries;
    size_t length = aligned(sizeof *work->header + entry_bytes);
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_extent *extent = &plan->buffers[i].extent;
        if (rotation->truths[i] != work->truth)
            continue;
        const uint64_t items = gt_rotation_reference_items(rotation, i, extent->items);
        entries[i] = (gt_reference_entry){length, extent->item_bytes, items, 0};
        length += aligned(items * extent->item_bytes);
    }
    work->header = gt_bulk_new(length, error);
    if (work->header == NULL)
        return false;
    memset(work->header, 0, length);
    memcpy(work->header->entries, entries, entry_bytes);
    work->header->batch = plan->batch;
    work->content = (gt_bytes){(const char *)work->header, length};
    return true;
}

/* By item, request r holds the items from r * batch on; by batch, it is variant r. */
static bool gather_request(making *work, uint64_t request, gt_error *error)
{
    const gt_plan *plan = work->plan;
    const uint64_t variant = work->truth == GT_TRUTH_BY_ITEM ? request * plan->batch : request;
    if (!gt_slot_poison(work->slot, error) || !gt_slot_run(work->slot, variant, error))
        return false;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_reference_entry *entry = &work->header->entries[i];
        const uint64_t places = plan->buffers[i].extent.items;
        const uint64_t first = request * places;
        if (entry->offset == 0)
            continue;
        const uint64_t count = entry->items - first < places ? entry->items - first : places;
        memcpy((uint8_t *)work->header + entry->offset + first * entry->item_bytes,
               gt_slot_output(work->slot, i), count * entry->item_bytes);
    }
    return true;
}

gt_expected gt_reference_expected(const gt_pipeline *pipeline, const gt_bytes *file, size_t buffer,
                                  uint64_t places, size_t item_bytes)
{
    const gt_reference_entry *entry = &gt_reference_header_of(file)->entries[buffer];
    const bool by_item = pipeline->rotation.truths[buffer] == GT_TRUTH_BY_ITEM;
    const gt_table table = {
        .bytes = (const uint8_t *)file->data + entry->offset,
        .item_bytes = entry->item_bytes,
        .period = entry->items,
        .stored = entry->items,
        .places = places,
        .layout = by_item ? pipeline->rotation.layout : GT_LAYOUT_STACKED,
    };
    return gt_expected_make(pipeline->workload, &pipeline->workload->buffers[buffer], &table,
                            item_bytes, entry->rms);
}

static gt_expected first_request(const making *work, size_t buffer)
{
    const gt_plan *plan = work->plan;
    const gt_extent *extent = &plan->buffers[buffer].extent;
    const gt_expected expected = gt_reference_expected(plan->pipeline, &work->content, buffer,
                                                       extent->items, extent->item_bytes);
    gt_table table = expected.table;
    table.layout = GT_LAYOUT_FIXED;
    return gt_expected_make(plan->pipeline->workload, expected.buffer, &table, extent->item_bytes,
                            work->header->entries[buffer].rms);
}

/* Whether the output is right again, time after time, when each request starts from poison. */
static bool right_when_reset(making *work, size_t buffer, const gt_expected *expected)
{
    gt_error ignored;
    for (size_t i = 0; i <= REPEATS; i++) {
        if (!gt_slot_poison(work->slot, &ignored) || !gt_slot_run(work->slot, 0, &ignored) ||
            !gt_compare_output(expected, 0, gt_slot_output(work->slot, buffer), &ignored))
            return false;
    }
    return true;
}

static void name_remedy(making *work, size_t buffer, const gt_expected *expected, gt_error *error)
{
    const uint8_t *output = gt_slot_output(work->slot, buffer);
    const char *name = expected->buffer->name;
    const double needed = gt_atol_needed(expected, 0, output);
    const bool rounding = needed <= 0.01 * work->header->entries[buffer].rms;
    gt_error ignored;
    const bool same_sum = gt_compare_sum(expected, 0, output, &ignored);
    gt_error_prepend(error, "the baseline disagrees with itself: when run again, ");
    if (!rounding && right_when_reset(work, buffer, expected))
        gt_error_append(error,
                        ". It depends on what the request before left behind: give '%s', or the "
                        "scratch buffer that it comes from, `init: 0`",
                        name);
    else if (!rounding && same_sum)
        gt_error_append(error,
                        ". Its sum is the same, so if only the order varies, give '%s' "
                        "`verify: {by: sum}`",
                        name);
    else if (isfinite(needed))
        gt_error_append(error, ". %s If that is as intended, give '%s' `verify: {atol: %g}`",
                        rounding ? "Floats added in another order would do this."
                                 : "That is too much for rounding, and may be a race.",
                        name, gt_atol_suggested(needed));
    else
        gt_error_append(error, ". That may be a race. If it is intended, give '%s' `verify: false`",
                        name);
}

static bool check_repeats(making *work, gt_error *error)
{
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        if (!gt_slot_run(work->slot, 0, error))
            return false;
        for (size_t i = 0; i < work->plan->buffer_count; i++) {
            if (work->header->entries[i].offset == 0)
                continue;
            const gt_expected expected = first_request(work, i);
            if (!gt_compare_output(&expected, 0, gt_slot_output(work->slot, i), error)) {
                name_remedy(work, i, &expected, error);
                return false;
            }
        }
    }
    return true;
}

/* Notes the entry's RMS, and doubts an output that has whole items unwritten. */
static void appraise(making *work, size_t buffer)
{
    gt_reference_entry *entry = &work->header->entries[buffer];
    const gt_buffer *output = work->plan->buffers[buffer].buffer;
    const gt_table table = {.bytes = (const uint8_t *)work->header + entry->offset,
                            .item_bytes = entry->item_bytes,
                            .period = entry->items};
    entry->rms = gt_table_rms(&table, output->type.scalar);
    uint64_t unwritten = 0;
    for (uint64_t i = 0; i < entry->items; i++)
        unwritten += gt_is_poison(table.bytes + i * entry->item_bytes, entry->item_bytes);
    if (unwritten > 0)
        snprintf(work->header->doubt, sizeof work->header->doubt, "the kernels never write %s'%s'",
                 unwritten < entry->items ? "some items of " : "", output->name);
}

/* An output with `init` has no poison to show that a launch covered only the first item. */
static bool doubt_untouched_items(making *work, size_t buffer, gt_error *error)
{
    const gt_plan *plan = work->plan;
    const gt_placed *placed = &plan->buffers[buffer];
    const gt_reference_entry *entry = &work->header->entries[buffer];
    gt_table start;
    if (work->truth != GT_TRUTH_BY_BATCH || placed->buffer->init.kind == GT_DATA_NONE ||
        placed->extent.items == 1)
        return true;
    if (!gt_plan_init_table(plan, buffer, &start, error))
        return false;
    bool first_changed = false;
    bool others_changed = false;
    for (uint64_t i = 0; i < entry->items; i++) {
        const uint64_t place = i % start.places;
        const bool changed =
            memcmp((const uint8_t *)work->header + entry->offset + i * entry->item_bytes,
                   gt_table_item(&start, i / start.places, place), entry->item_bytes) != 0;
        first_changed = first_changed || (changed && place == 0);
        others_changed = others_changed || (changed && place > 0);
    }
    if (first_changed && !others_changed)
        snprintf(work->header->doubt, sizeof work->header->doubt,
                 "the kernels change only the first item of '%s'", placed->buffer->name);
    return true;
}

static bool gather(making *work, gt_resources *resources, gt_error *error)
{
    const gt_plan *plan = work->plan;
    const gt_rotation *rotation = &plan->pipeline->rotation;
    const bool by_item = work->truth == GT_TRUTH_BY_ITEM;
    work->slot = &resources->slots[0];
    for (size_t i = 0; i < plan->buffer_count; i++) {
        resources->sources[i].rewrite = true;
        if (by_item && rotation->varies[i])
            resources->sources[i].table.layout = GT_LAYOUT_ROTATED;
    }
    const uint64_t requests =
        by_item ? (rotation->period + plan->batch - 1) / plan->batch : rotation->variants;
    for (uint64_t request = 0; request < requests; request++) {
        if (!gather_request(work, request, error))
            return false;
    }
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (work->header->entries[i].offset == 0)
            continue;
        appraise(work, i);
        if (!doubt_untouched_items(work, i, error))
            return false;
    }
    return work->header->doubt[0] != '\0' || check_repeats(work, error);
}

bool gt_reference_make(const gt_plan *plan, gt_truth truth, gt_bytes *content, gt_error *error)
{
    making work = {.plan = plan, .truth = truth};
    if (!lay_out(&work, error))
        return false;
    gt_resources resources;
    const bool ok =
        gt_resources_init(&resources, plan, false, error) && gather(&work, &resources, error);
    gt_resources_release(&resources);
    if (ok)
        *content = work.content;
    else
        free(work.header);
    return ok;
}
