/* Generates the data of `init` and `expect`, and keeps it for the next trial. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "engines/pipeline/plan.h"

enum {
    LONG_RUN_BYTES = 32 << 10,
    OWN_SHARE = 17, /* one part in so many of a huge item is not in the one before it */
    LARGEST_ELEMENT_BYTES = 128,
};

void gt_generated_release(const gt_device_ops *ops, gt_generated *generated)
{
    ops->memory_free(generated->memory);
    free(generated->bytes);
    gt_arena_release(&generated->arena);
    *generated = (gt_generated){0};
}

static gt_table shape_table(const gt_plan *plan, size_t buffer, const gt_data *data, bool varies)
{
    const gt_placed *placed = &plan->buffers[buffer];
    const gt_rotation *rotation = &plan->pipeline->rotation;
    gt_table table = {.item_bytes = placed->extent.item_bytes,
                      .places = placed->extent.items,
                      .layout = varies ? rotation->layout : GT_LAYOUT_FIXED};
    table.period = gt_rotation_table_items(rotation, placed->buffer, data, varies, table.places);
    const uint64_t period_bytes = table.period * table.item_bytes;
    table.stored = table.period * (LONG_RUN_BYTES / period_bytes + 1);
    const size_t own_bytes =
        table.item_bytes / OWN_SHARE / LARGEST_ELEMENT_BYTES * LARGEST_ELEMENT_BYTES;
    if (rotation->huge_items && data->kind == GT_DATA_RANDOM && table.layout == GT_LAYOUT_ROTATED &&
        own_bytes > LONG_RUN_BYTES)
        table.overlap_bytes = table.item_bytes - own_bytes;
    return table;
}

static const char *generated_key(const gt_plan *plan, const gt_buffer *buffer, const gt_data *data,
                                 const gt_table *table)
{
    gt_setting used = {0};
    for (size_t i = 0; i < plan->setting.count; i++) {
        const gt_choice *choice = &plan->setting.choices[i];
        if (gt_buffer_data_uses(buffer, data, choice->name))
            gt_setting_put(&used, choice->name, choice->value);
    }
    return gt_arena_format(plan->arena, "%" PRIu64 "x%zu %s", table->period, table->item_bytes,
                           gt_setting_text(plan->arena, &used));
}

/* Makes the items that the probed places take the same but for their ends. */
static void share_middles(const gt_table *table, uint8_t *bytes)
{
    const size_t ends = 2 * (size_t)GT_PATCH_BYTES;
    for (size_t i = 1; i < GT_FEW_VARIANTS && i < table->period && table->item_bytes > ends; i++)
        memcpy(bytes + i * table->item_bytes + GT_PATCH_BYTES, bytes + GT_PATCH_BYTES,
               table->item_bytes - ends);
}

/* Random values are as good at any offset, so items that overlap are cut from fewer whole ones. */
static bool generate_overlapping(const gt_plan *plan, const gt_buffer *buffer, const gt_data *data,
                                 const gt_table *table, gt_generated *generated, gt_error *error)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t used =
        table->period * (table->item_bytes - table->overlap_bytes) + table->overlap_bytes;
    const uint64_t items = (used + table->item_bytes - 1) / table->item_bytes;
    const size_t kept = (used + page - 1) / page * page;
    const size_t all = items * table->item_bytes / page * page;
    generated->bytes = gt_bulk_new(items * table->item_bytes, error);
    if (generated->bytes == NULL ||
        !gt_data_generate(plan->pipeline->workload, buffer, data, &plan->scope, 0, items,
                          generated->bytes, error))
        return false;
    if (all > kept)
        madvise(generated->bytes + kept, all - kept, MADV_DONTNEED);
    return true;
}

static void measure_same_ends(const gt_table *table, gt_generated *generated)
{
    const uint8_t *first = generated->bytes;
    const size_t length = table->item_bytes;
    size_t head = length;
    size_t tail = length;
    for (const uint8_t *item = first + length; item < first + table->period * length;
         item += length) {
        size_t same = 0;
        while (same < head && item[same] == first[same])
            same++;
        head = same;
        for (same = 0; same < tail && item[length - 1 - same] == first[length - 1 - same];)
            same++;
        tail = same;
    }
    generated->same_head_bytes = head;
    generated->same_tail_bytes = head < length ? tail : 0;
}

static bool generate_apart(const gt_plan *plan, const gt_buffer *buffer, const gt_data *data,
                           const gt_table *table, gt_generated *generated, gt_error *error)
{
    generated->bytes = gt_bulk_new(table->stored * table->item_bytes, error);
    if (generated->bytes == NULL ||
        !gt_data_generate(plan->pipeline->workload, buffer, data, &plan->scope, 0, table->period,
                          generated->bytes, error))
        return false;
    if (table->layout == GT_LAYOUT_PROBED && data->kind == GT_DATA_RANDOM)
        share_middles(table, generated->bytes);
    else if (table->layout == GT_LAYOUT_PROBED)
        measure_same_ends(table, generated);
    for (uint64_t at = table->period; at < table->stored; at += table->period)
        memcpy(generated->bytes + at * table->item_bytes, generated->bytes,
               table->period * table->item_bytes);
    return true;
}

static bool fill_generated(const gt_plan *plan, size_t index, const gt_data *data,
                           gt_generated *generated, gt_table *table, gt_error *error)
{
    const gt_buffer *buffer = plan->buffers[index].buffer;
    const char *key = generated_key(plan, buffer, data, table);
    if (!gt_text_equal(generated->key, key)) {
        gt_generated_release(plan->pipeline->ops, generated);
        if (!(table->overlap_bytes > 0 ? generate_overlapping : generate_apart)(
                plan, buffer, data, table, generated, error))
            return false;
        generated->key = gt_arena_copy(&generated->arena, key);
    }
    table->bytes = generated->bytes;
    table->same_head_bytes = generated->same_head_bytes;
    table->same_tail_bytes = generated->same_tail_bytes;
    return true;
}

bool gt_plan_init_table(const gt_plan *plan, size_t buffer, gt_table *table, gt_error *error)
{
    gt_pipeline *pipeline = plan->pipeline;
    const gt_data *init = &plan->buffers[buffer].buffer->init;
    *table = shape_table(plan, buffer, init, pipeline->rotation.varies[buffer]);
    return fill_generated(plan, buffer, init, &pipeline->inits[buffer], table, error);
}

/* The items of an expected file go with those of the input files. */
bool gt_plan_expect_table(const gt_plan *plan, size_t buffer, gt_table *table, gt_error *error)
{
    gt_pipeline *pipeline = plan->pipeline;
    const gt_buffer *output = plan->buffers[buffer].buffer;
    const gt_data *expect = &output->verify.expect;
    const bool varies = expect->kind == GT_DATA_FILE && gt_buffer_takes_turns(output) &&
                        pipeline->rotation.files_vary;
    *table = shape_table(plan, buffer, expect, varies);
    return fill_generated(plan, buffer, expect, &pipeline->expects[buffer], table, error);
}

static gt_memory *upload_table(const gt_plan *plan, const gt_placed *placed, const gt_table *table,
                               gt_lane *lane, gt_error *error)
{
    const gt_device_ops *ops = plan->pipeline->ops;
    const gt_memory_spec spec = gt_placed_memory(placed, GT_TRANSFER_PAGEABLE);
    uint8_t *whole = gt_bulk_new(spec.bytes, error);
    if (whole == NULL)
        return NULL;
    gt_table_copy(table, 0, whole);
    gt_memory *memory = ops->memory_new(plan->pipeline->device, &spec, error);
    if (memory != NULL && !(ops->upload(lane, memory, whole, spec.bytes, true, error) &&
                            ops->seal(lane, error) && ops->wait(lane, error))) {
        ops->memory_free(memory);
        memory = NULL;
    }
    free(whole);
    return memory;
}

gt_memory *gt_plan_init_memory(const gt_plan *plan, size_t buffer, gt_lane *lane, gt_error *error)
{
    gt_table table;
    if (!gt_plan_init_table(plan, buffer, &table, error))
        return NULL;
    gt_generated *generated = &plan->pipeline->inits[buffer];
    const gt_placed *placed = &plan->buffers[buffer];
    if (generated->memory != NULL && generated->memory_bytes != placed->extent.bytes) {
        plan->pipeline->ops->memory_free(generated->memory);
        generated->memory = NULL;
    }
    if (generated->memory == NULL)
        generated->memory = upload_table(plan, placed, &table, lane, error);
    generated->memory_bytes = placed->extent.bytes;
    return generated->memory;
}
