/* One request in one slot. Memory in a map mode is mapped whenever its slot is idle, and unmapped
 * for as long as kernels may touch it. */
#include <string.h>

#include "engines/pipeline/resources.h"

enum {
    PAGE_BYTES = 4096,
    POISONED_BYTES = 64,
    MOST_RECORDED_STEPS = 20000, /* a driver keeps kilobytes for each, in every slot */
};

static uint8_t *input_place(const gt_held *held)
{
    return held->upload.host != NULL ? held->upload.host : held->mapped;
}

static void patch_item(const gt_table *table, bool whole, uint64_t variant, uint64_t place,
                       uint8_t *request)
{
    const uint8_t *from = gt_table_item(table, variant, place);
    uint8_t *to = request + place * table->item_bytes;
    if (whole || table->item_bytes <= 2 * (size_t)GT_PATCH_BYTES) {
        const size_t head = table->same_head_bytes;
        memcpy(to + head, from + head, table->item_bytes - head - table->same_tail_bytes);
        return;
    }
    const size_t tail = table->item_bytes - GT_PATCH_BYTES;
    memcpy(to, from, GT_PATCH_BYTES);
    memcpy(to + tail, from + tail, GT_PATCH_BYTES);
}

void gt_slot_fill(gt_slot *slot, uint64_t variant)
{
    const gt_resources *resources = slot->resources;
    slot->variant = variant;
    for (size_t i = 0; i < resources->plan->buffer_count; i++) {
        const gt_table *table = &resources->sources[i].table;
        if (table->bytes == NULL)
            continue;
        uint8_t *to = input_place(&slot->held[i]);
        if (resources->sources[i].rewrite || !slot->filled) {
            gt_table_copy(table, variant, to);
        } else if (table->layout == GT_LAYOUT_PROBED) {
            const bool whole = resources->plan->buffers[i].buffer->init.kind != GT_DATA_RANDOM;
            patch_item(table, whole, variant, 0, to);
            if (table->places > 1)
                patch_item(table, whole, variant, table->places - 1, to);
        }
    }
    slot->filled = true;
}

void gt_slot_check_inputs_kept(gt_slot *slot)
{
    for (size_t i = 0; i < slot->resources->plan->buffer_count; i++) {
        gt_source_data *source = &slot->resources->sources[i];
        const gt_table *table = &source->table;
        const uint8_t *mapped = slot->held[i].mapped;
        if (table->bytes != NULL && mapped != NULL && !source->rewrite)
            source->rewrite = !gt_table_matches(table, slot->variant, mapped);
    }
}

bool gt_slot_unmap(gt_slot *slot, gt_error *error)
{
    for (size_t i = 0; i < slot->resources->plan->buffer_count; i++) {
        gt_held *held = &slot->held[i];
        void *mapped = held->mapped;
        if (mapped == NULL)
            continue;
        held->mapped = NULL;
        const gt_placed *placed = &slot->resources->plan->buffers[i];
        const bool carries =
            gt_role_is_uploaded(placed->buffer->role) && placed->storage != GT_TRANSFER_ZERO_COPY;
        gt_slot_note(slot, GT_STAGE_UPLOAD, carries ? placed->buffer->name : NULL);
        if (!slot->resources->ops->unmap(slot->lane, held->memory, mapped, error))
            return false;
    }
    return true;
}

static bool map_inputs(gt_slot *slot, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_placed *placed = &plan->buffers[i];
        gt_held *held = &slot->held[i];
        if (!gt_role_is_uploaded(placed->buffer->role) || gt_transfer_copies(placed->storage) ||
            held->mapped != NULL)
            continue;
        gt_slot_note(slot, GT_STAGE_UPLOAD, NULL);
        if (!slot->resources->ops->map(slot->lane, held->memory, GT_ACCESS_OVERWRITE, &held->mapped,
                                       error))
            return false;
    }
    return true;
}

/* The host's copy is only ever written by a download, so part of each page shows one that failed,
 * and has the page mapped before the timing. */
static void poison_pages(uint8_t *bytes, size_t length, uint8_t poison)
{
    for (size_t at = 0; at < length; at += PAGE_BYTES)
        memset(bytes + at, poison, length - at < POISONED_BYTES ? length - at : POISONED_BYTES);
    bytes[length - 1] = poison;
}

void gt_slot_poison_host(const gt_slot *slot)
{
    const gt_plan *plan = slot->resources->plan;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_placed *placed = &plan->buffers[i];
        if (slot->held[i].download.host != NULL)
            poison_pages(slot->held[i].download.host, placed->extent.bytes,
                         gt_poison_byte(GT_POISON_FIRST, placed->buffer->type.scalar));
    }
}

bool gt_slot_poison_device(gt_slot *slot, gt_poison poison, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    bool ok = gt_slot_unmap(slot, error);
    for (size_t i = 0; ok && i < resources->plan->buffer_count; i++) {
        const gt_buffer *buffer = resources->plan->buffers[i].buffer;
        uint8_t pattern[8];
        memset(pattern, gt_poison_byte(poison, buffer->type.scalar), sizeof pattern);
        if (buffer->role == GT_ROLE_OUTPUT || buffer->role == GT_ROLE_SCRATCH)
            ok = resources->ops->fill(slot->lane, slot->held[i].memory, pattern,
                                      gt_scalar_bytes(buffer->type.scalar), true, error);
    }
    slot->filled = false;
    return ok && map_inputs(slot, error) && resources->ops->seal(slot->lane, error) &&
           resources->ops->wait(slot->lane, error) &&
           (!resources->timed || resources->ops->take_times(slot->lane, NULL, 0, error));
}

bool gt_slot_poison(gt_slot *slot, gt_poison poison, gt_error *error)
{
    gt_slot_poison_host(slot);
    return gt_slot_poison_device(slot, poison, error);
}

static bool restore_buffer(gt_slot *slot, size_t index, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_placed *placed = &resources->plan->buffers[index];
    const gt_source_data *source = &resources->sources[index];
    const gt_held *held = &slot->held[index];
    if (source->original != NULL) {
        gt_slot_note(slot, GT_STAGE_KERNELS, "init");
        return resources->ops->copy(slot->lane, held->memory, 0, source->original, 0,
                                    placed->extent.bytes, resources->awaits_work, error);
    }
    if (!source->refill)
        return true;
    gt_slot_note(slot, GT_STAGE_KERNELS, "init");
    return resources->ops->fill(slot->lane, held->memory, source->pattern,
                                gt_scalar_bytes(placed->buffer->type.scalar),
                                resources->awaits_work, error);
}

static bool send_input(gt_slot *slot, size_t index, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_placed *placed = &resources->plan->buffers[index];
    const gt_held *held = &slot->held[index];
    if (held->upload.host == NULL)
        return true;
    gt_slot_note(slot, GT_STAGE_UPLOAD, placed->buffer->name);
    return resources->ops->upload(slot->lane, held->memory, held->upload.host, placed->extent.bytes,
                                  false, error);
}

static bool fetch_output(gt_slot *slot, size_t name, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_placed *output = &resources->plan->buffers[name];
    if (!gt_role_is_downloaded(output->buffer->role))
        return true;
    const size_t index = slot->names[name];
    gt_held *holder = &slot->held[index];
    gt_slot_note(slot, GT_STAGE_DOWNLOAD,
                 output->transfer != GT_TRANSFER_ZERO_COPY ? output->buffer->name : NULL);
    if (gt_transfer_copies(output->transfer))
        return resources->ops->download(slot->lane, slot->held[name].download.host, holder->memory,
                                        output->extent.bytes, name == resources->last_download,
                                        error);
    const bool refilled = gt_role_is_uploaded(resources->plan->buffers[index].buffer->role);
    return resources->ops->map(slot->lane, holder->memory,
                               refilled ? GT_ACCESS_READ_WRITE : GT_ACCESS_READ, &holder->mapped,
                               error);
}

bool gt_slot_issue(gt_slot *slot, bool transfers, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    bool ok = true;
    slot->work_done = 0;
    for (size_t i = 0; ok && i < plan->buffer_count; i++) {
        slot->names[i] = i;
        ok = restore_buffer(slot, i, error) && (!transfers || send_input(slot, i, error));
    }
    ok =
        ok && (plan->calls_only ? gt_slot_run_empty_steps(slot, error)
                                : gt_slot_run_steps(slot, &plan->pipeline->workload->steps, error));
    for (size_t i = 0; ok && transfers && i < plan->buffer_count; i++)
        ok = fetch_output(slot, i, error);
    return ok;
}

static bool replay(gt_slot *slot, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_recording *recording = &slot->recording;
    const size_t buffers = resources->plan->buffer_count;
    const bool transfers = resources->parts.transfers && !recording->has_transfers;
    bool ok = true;
    for (size_t i = 0; ok && transfers && i < buffers; i++)
        ok = send_input(slot, i, error);
    gt_slot_note(slot, GT_STAGE_KERNELS, "graph");
    ok = ok && resources->ops->graph_launch(slot->lane, recording->graph, error);
    slot->launches_done += recording->launches;
    memcpy(slot->names, recording->names, buffers * sizeof *slot->names);
    for (size_t i = 0; ok && transfers && i < buffers; i++)
        ok = fetch_output(slot, i, error);
    return ok;
}

bool gt_slot_submit(gt_slot *slot, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    slot->requests_done++;
    slot->command_count = 0;
    const bool ok =
        gt_slot_unmap(slot, error) &&
        (slot->recording.graph != NULL ? replay(slot, error)
                                       : gt_slot_issue(slot, resources->parts.transfers, error));
    slot->flushed = resources->flush == GT_FLUSH_EACH;
    return ok && map_inputs(slot, error) && resources->ops->seal(slot->lane, error) &&
           (!slot->flushed || resources->ops->flush(slot->lane, error));
}

const uint8_t *gt_slot_output(const gt_slot *slot, size_t buffer)
{
    const uint8_t *copy = slot->held[buffer].download.host;
    return copy != NULL ? copy : slot->held[slot->names[buffer]].mapped;
}

bool gt_slot_run(gt_slot *slot, uint64_t variant, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    gt_slot_fill(slot, variant);
    return gt_slot_submit(slot, error) && gt_slot_wait(slot, error) &&
           (!resources->timed || resources->ops->take_times(slot->lane, NULL, 0, error));
}

/* A timeline is to show its transfers apart from its kernels. */
static bool may_record_transfers(const gt_resources *resources)
{
    const gt_setting *feed = &resources->plan->feed;
    return resources->ops->records_pinned && resources->parts.transfers && !resources->timed &&
           gt_setting_transfer(feed) == GT_TRANSFER_PINNED &&
           gt_setting_transfer_out(feed) == GT_TRANSFER_PINNED;
}

static bool record(gt_slot *slot, gt_error *error)
{
    const gt_resources *resources = slot->resources;
    const gt_device_ops *ops = resources->ops;
    gt_recording *recording = &slot->recording;
    ops->graph_free(recording->graph);
    *recording = (gt_recording){ops->graph_begin(resources->device, slot->lane, error),
                                may_record_transfers(resources),
                                GT_NEW(&slot->arena, size_t, resources->plan->buffer_count), 0};
    if (recording->graph == NULL)
        return false;
    const uint64_t launches = slot->launches_done;
    const bool ok = gt_slot_issue(slot, recording->has_transfers, error);
    memcpy(recording->names, slot->names, resources->plan->buffer_count * sizeof *slot->names);
    recording->launches = slot->launches_done - launches;
    slot->launches_done = launches;
    gt_error ignored;
    return ops->graph_end(slot->lane, recording->graph, ok ? error : &ignored) && ok;
}

bool gt_resources_record(gt_resources *resources, gt_error *error)
{
    const gt_plan *plan = resources->plan;
    const gt_device_info *device = plan->pipeline->spec.device;
    if (!gt_setting_uses_graph(&plan->feed) ||
        gt_workload_knob(plan->pipeline->workload, gt_knobs[GT_KNOB_LAUNCH].name) == NULL)
        return true;
    if (!device->has_graphs)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "%s has no graphs through %s", device->name,
                       gt_engine_name(device->engine));
    if (plan->has_until || plan->empty_waits > 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                       "a graph can't wait for the host, as `until` does");
    if (plan->work_count > MOST_RECORDED_STEPS)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "a graph is limited to %d steps",
                       MOST_RECORDED_STEPS);
    bool ok = true;
    for (size_t i = 0; ok && i < plan->in_flight; i++)
        ok = record(&resources->slots[i], error);
    return ok;
}
