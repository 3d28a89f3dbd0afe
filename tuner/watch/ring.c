#include "watch/ring.h"

#include "watch/process.h"

static bool reserve(gt_segment *segment, uint64_t slots, uint64_t *position)
{
    *position = atomic_load_explicit(&segment->head, memory_order_relaxed);
    do {
        const uint64_t tail = atomic_load_explicit(&segment->tail, memory_order_acquire);
        if (*position + slots > tail + GT_RING_SLOTS)
            return false;
    } while (!atomic_compare_exchange_weak(&segment->head, position, *position + slots));
    return true;
}

static void count_dropped(gt_segment *segment, const gt_record *record)
{
    if (record->kind >= GT_CALL_KIND_COUNT)
        return;
    gt_function_entry *function = &segment->functions[record->function];
    segment->dropped++;
    function->dropped++;
    function->dropped_ns += (uint64_t)(record->end_ns - record->start_ns);
}

static void fill(gt_segment *segment, uint64_t position, bool is_text, const void *data,
                 size_t bytes)
{
    gt_ring_slot *slot = &segment->slots[position % GT_RING_SLOTS];
    /* Orders this thread after the slot's last writer, whose only other link is the reader. */
    (void)atomic_load_explicit(&slot->stamp, memory_order_acquire);
    memcpy(slot->text, data, bytes);
    atomic_store_explicit(&slot->stamp, gt_slot_stamp(position, is_text), memory_order_release);
}

void gt_ring_put(gt_record record, const char *text, size_t text_bytes)
{
    const gt_process *process = gt_this_process();
    gt_segment *segment = process->segment;
    if (segment == NULL)
        return;
    text_bytes = gt_smaller(text_bytes, GT_MOST_TEXT_BYTES);
    uint64_t position = 0;
    if (!reserve(segment, 1 + gt_text_slots(text_bytes), &position)) {
        count_dropped(segment, &record);
        return;
    }
    for (size_t done = 0; done < text_bytes; done += sizeof record)
        fill(segment, position + 1 + done / sizeof record, true, text + done,
             gt_smaller(text_bytes - done, sizeof record));
    record.process = process->id;
    record.text_bytes = (uint16_t)text_bytes;
    record.dropped = (uint16_t)atomic_load_explicit(&segment->dropped, memory_order_relaxed);
    fill(segment, position, false, &record, sizeof record);
}
