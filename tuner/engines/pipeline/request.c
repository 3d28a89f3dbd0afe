/* One request in one slot. Memory in a map mode is mapped whenever its slot is idle, and unmapped
 * for as long as kernels may touch it. */
#include <string.h>

#include "base/clock.h"
#include "engines/pipeline/rig.h"

static const int64_t nap_ns = 20 * GT_US;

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
        memcpy(to, from, table->item_bytes);
        return;
    }
    const size_t tail = table->item_bytes - GT_PATCH_BYTES;
    memcpy(to, from, GT_PATCH_BYTES);
    memcpy(to + tail, from + tail, GT_PATCH_BYTES);
}

void gt_slot_fill(gt_slot *slot, uint64_t variant)
{
    const gt_rig *rig = slot->rig;
    slot->variant = variant;
    for (size_t i = 0; i < rig->plan->buffer_count; i++) {
        const gt_table *table = &rig->sources[i].table;
        if (table->bytes == NULL)
            continue;
        uint8_t *to = input_place(&slot->held[i]);
        if (rig->sources[i].rewrite || !slot->filled) {
            gt_table_copy(table, variant, to);
        } else if (table->layout == GT_LAYOUT_PROBED) {
            const bool whole = rig->plan->buffers[i].buffer->init.kind != GT_DATA_RANDOM;
            patch_item(table, whole, variant, 0, to);
            if (table->places > 1)
                patch_item(table, whole, variant, table->places - 1, to);
        }
    }
    slot->filled = true;
}

void gt_slot_check_inputs_kept(gt_slot *slot)
{
    for (size_t i = 0; i < slot->rig->plan->buffer_count; i++) {
        gt_source_data *source = &slot->rig->sources[i];
        const gt_table *table = &source->table;
        const uint8_t *mapped = slot->held[i].mapped;
        if (table->bytes == NULL || mapped == NULL)
            continue;
        for (uint64_t place = 0; place < table->places && !source->rewrite; place++)
            source->rewrite =
                memcmp(mapped + place * table->item_bytes,
                       gt_table_item(table, slot->variant, place), table->item_bytes) != 0;
    }
}

bool gt_slot_unmap(gt_slot *slot, gt_error *error)
{
    for (size_t i = 0; i < slot->rig->plan->buffer_count; i++) {
        gt_held *held = &slot->held[i];
        void *mapped = held->mapped;
        if (mapped == NULL)
            continue;
        held->mapped = NULL;
        const gt_placed *placed = &slot->rig->plan->buffers[i];
        const bool carries =
            gt_role_is_uploaded(placed->buffer->role) && placed->storage != GT_TRANSFER_ZERO_COPY;
        gt_slot_note(slot, GT_STAGE_UPLOAD, carries ? placed->buffer->name : NULL);
        if (!slot->rig->ops->unmap(slot->lane, held->memory, mapped, error))
            return false;
    }
    return true;
}

static bool map_inputs(gt_slot *slot, gt_error *error)
{
    const gt_plan *plan = slot->rig->plan;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_placed *placed = &plan->buffers[i];
        gt_held *held = &slot->held[i];
        if (!gt_role_is_uploaded(placed->buffer->role) || gt_transfer_copies(placed->storage) ||
            held->mapped != NULL)
            continue;
        gt_slot_note(slot, GT_STAGE_UPLOAD, NULL);
        if (!slot->rig->ops->map(slot->lane, held->memory, GT_ACCESS_OVERWRITE, &held->mapped,
                                 error))
            return false;
    }
    return true;
}

void gt_slot_poison_host(const gt_slot *slot)
{
    const gt_plan *plan = slot->rig->plan;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (slot->held[i].download.host != NULL)
            memset(slot->held[i].download.host, GT_POISON_BYTE, plan->buffers[i].extent.bytes);
    }
}

bool gt_slot_poison_device(gt_slot *slot, gt_error *error)
{
    const gt_rig *rig = slot->rig;
    uint8_t poison[8];
    memset(poison, GT_POISON_BYTE, sizeof poison);
    bool ok = gt_slot_unmap(slot, error);
    for (size_t i = 0; ok && i < rig->plan->buffer_count; i++) {
        const gt_placed *placed = &rig->plan->buffers[i];
        const gt_held *held = &slot->held[i];
        if (placed->buffer->role == GT_ROLE_OUTPUT || placed->buffer->role == GT_ROLE_SCRATCH)
            ok = rig->ops->fill(slot->lane, held->memory, poison,
                                gt_scalar_bytes(placed->buffer->type.scalar), true, error);
    }
    slot->filled = false;
    return ok && map_inputs(slot, error) && rig->ops->seal(slot->lane, error) &&
           rig->ops->wait(slot->lane, error) &&
           (!rig->timed || rig->ops->take_times(slot->lane, NULL, 0, error));
}

bool gt_slot_poison(gt_slot *slot, gt_error *error)
{
    gt_slot_poison_host(slot);
    return gt_slot_poison_device(slot, error);
}

static bool send_input(gt_slot *slot, size_t index, gt_error *error)
{
    const gt_rig *rig = slot->rig;
    const gt_placed *placed = &rig->plan->buffers[index];
    const gt_source_data *source = &rig->sources[index];
    const gt_held *held = &slot->held[index];
    if (source->original != NULL) {
        gt_slot_note(slot, GT_STAGE_KERNELS, "init");
        return rig->ops->copy(slot->lane, held->memory, 0, source->original, 0,
                              placed->extent.bytes, rig->awaits_work, error);
    }
    if (source->refill) {
        gt_slot_note(slot, GT_STAGE_KERNELS, "init");
        return rig->ops->fill(slot->lane, held->memory, source->pattern,
                              gt_scalar_bytes(placed->buffer->type.scalar), rig->awaits_work,
                              error);
    }
    if (held->upload.host == NULL || !rig->parts.transfers)
        return true;
    gt_slot_note(slot, GT_STAGE_UPLOAD, placed->buffer->name);
    return rig->ops->upload(slot->lane, held->memory, held->upload.host, placed->extent.bytes,
                            false, error);
}

static bool fetch_output(gt_slot *slot, size_t name, gt_error *error)
{
    const gt_rig *rig = slot->rig;
    const gt_placed *output = &rig->plan->buffers[name];
    if (!gt_role_is_downloaded(output->buffer->role))
        return true;
    const size_t index = slot->names[name];
    gt_held *holder = &slot->held[index];
    gt_slot_note(slot, GT_STAGE_DOWNLOAD,
                 output->transfer != GT_TRANSFER_ZERO_COPY ? output->buffer->name : NULL);
    if (gt_transfer_copies(output->transfer))
        return rig->ops->download(slot->lane, slot->held[name].download.host, holder->memory,
                                  output->extent.bytes, name == rig->last_download, error);
    const bool refilled = gt_role_is_uploaded(rig->plan->buffers[index].buffer->role);
    return rig->ops->map(slot->lane, holder->memory,
                         refilled ? GT_ACCESS_READ_WRITE : GT_ACCESS_READ, &holder->mapped, error);
}

static bool launch_empty_kernels(gt_slot *slot, gt_error *error)
{
    static const gt_range one_thread = {.dimensions = 1, .global = {1, 1, 1}, .local = {1, 1, 1}};
    const gt_rig *rig = slot->rig;
    for (uint64_t left = rig->plan->hollow_launches; left > 0; left--) {
        if (!rig->ops->launch(slot->lane, rig->empty, &one_thread, rig->awaits_work && left == 1,
                              error))
            return false;
        slot->launches_done++;
    }
    return true;
}

bool gt_slot_submit(gt_slot *slot, gt_error *error)
{
    const gt_rig *rig = slot->rig;
    const gt_plan *plan = rig->plan;
    slot->requests_done++;
    slot->work_done = 0;
    slot->command_count = 0;
    bool ok = gt_slot_unmap(slot, error);
    for (size_t i = 0; ok && i < plan->buffer_count; i++) {
        slot->names[i] = i;
        ok = send_input(slot, i, error);
    }
    ok = ok && (plan->hollow ? launch_empty_kernels(slot, error)
                             : gt_slot_run_steps(slot, &plan->pipeline->workload->steps, error));
    for (size_t i = 0; ok && rig->parts.transfers && i < plan->buffer_count; i++)
        ok = fetch_output(slot, i, error);
    slot->flushed = rig->flush == GT_FLUSH_EACH;
    return ok && map_inputs(slot, error) && rig->ops->seal(slot->lane, error) &&
           (!slot->flushed || rig->ops->flush(slot->lane, error));
}

bool gt_slot_wait(gt_slot *slot, gt_error *error)
{
    const gt_rig *rig = slot->rig;
    if (!slot->flushed && !rig->ops->flush(slot->lane, error))
        return false;
    for (bool done = rig->wait == GT_WAIT_BLOCK; !done;) {
        if (!rig->ops->ready(slot->lane, &done, error))
            return false;
        if (!done && rig->wait == GT_WAIT_SLEEP)
            gt_sleep_ns(nap_ns);
    }
    return rig->ops->wait(slot->lane, error);
}

const uint8_t *gt_slot_output(const gt_slot *slot, size_t buffer)
{
    const uint8_t *copy = slot->held[buffer].download.host;
    return copy != NULL ? copy : slot->held[slot->names[buffer]].mapped;
}

bool gt_slot_run(gt_slot *slot, uint64_t variant, gt_error *error)
{
    const gt_rig *rig = slot->rig;
    gt_slot_fill(slot, variant);
    return gt_slot_submit(slot, error) && gt_slot_wait(slot, error) &&
           (!rig->timed || rig->ops->take_times(slot->lane, NULL, 0, error));
}
