#include "watch/capture/entry.h"

#include "watch/driver.h"
#include "watch/symbols.h"

gt_tracked gt_tracked_make(void *handle, size_t bytes)
{
    static uint32_t count;
    return (gt_tracked){handle, bytes, .number = count++};
}

static uint32_t add_to_tail(gt_entry *entry, const void *bytes, size_t length)
{
    const uint32_t at = entry->head.tail_bytes;
    const size_t padded = (length + 7) / 8 * 8;
    if (length > GT_MOST_TAIL_BYTES || padded > GT_MOST_TAIL_BYTES - at) {
        entry->overflows = true;
        return 0;
    }
    memset(entry->tail + at, 0, padded);
    memcpy(entry->tail + at, bytes, length);
    entry->head.tail_bytes += (uint32_t)padded;
    return at;
}

void gt_entry_begin(gt_entry *entry, const gt_api_call *call)
{
    const char *function = call->driver->library->symbols[call->function].name;
    entry->head = (gt_logged){.api = call->driver->api, .queue = (uintptr_t)call->queue};
    entry->overflows = false;
    gt_entry_name(entry, "");
    entry->head.function = add_to_tail(entry, function, strlen(function) + 1);
}

void gt_entry_name(gt_entry *entry, const char *name)
{
    entry->head.name = add_to_tail(entry, name, strlen(name) + 1);
}

gt_operand *gt_entry_add(gt_entry *entry, gt_operand_kind kind, size_t bytes)
{
    entry->overflows = entry->overflows || entry->head.operand_count == GT_MOST_OPERANDS;
    entry->head.operand_count += entry->head.operand_count < GT_MOST_OPERANDS;
    const size_t index = entry->head.operand_count - 1;
    entry->memories[index] = NULL;
    entry->operands[index] = (gt_operand){kind, .bytes = bytes};
    return &entry->operands[index];
}

void gt_entry_add_value(gt_entry *entry, const void *value, size_t bytes)
{
    gt_entry_add(entry, GT_OPERAND_VALUE, bytes)->offset = add_to_tail(entry, value, bytes);
}

void gt_entry_add_memory(gt_entry *entry, gt_tracked *memory, size_t offset, size_t bytes)
{
    gt_operand *operand = gt_entry_add(entry, GT_OPERAND_MEMORY, bytes);
    operand->memory = memory->number;
    operand->offset = offset;
    operand->whole_bytes = memory->bytes;
    operand->address = (uintptr_t)memory->handle;
    operand->image = memory->image;
    entry->memories[operand - entry->operands] = memory;
}

void gt_entry_refuse(gt_entry *entry, const char *why)
{
    entry->head.kind = GT_LOGGED_OTHER;
    entry->head.operand_count = 0;
    gt_entry_name(entry, why);
}
