/* Looks for the addresses of CUDA's allocations where a workload would keep them as numbers. */
#include <string.h>

#include "capture/captured.h"

typedef struct address_space {
    const gt_recorded *log;
    uint64_t first;
    uint64_t end;
} address_space;

static bool holds_address(const address_space *space, const uint8_t *bytes, uint64_t length)
{
    for (uint64_t at = 0, word = 0; bytes != NULL && at + sizeof word <= length;
         at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        for (size_t i = 0;
             word >= space->first && word < space->end && i < space->log->allocation_count; i++) {
            if (word - space->log->allocations[i]->address < space->log->allocations[i]->bytes)
                return true;
        }
    }
    return false;
}

static bool check_iteration(const gt_captured *self, const address_space *space,
                            const gt_iteration *item, gt_error *error)
{
    for (const gt_work *work = item->works; work < item->works + item->count; work++) {
        for (size_t i = 0; i < work->count; i++) {
            if (holds_address(space, work->operands[i].value, work->operands[i].is.bytes))
                return GT_CANT_CAPTURE(error, "argument %zu of %s is a struct with a pointer in it",
                                       i + 1, gt_work_title(self->arena, work));
        }
    }
    for (const gt_captured_buffer *one = item->buffers; one < item->buffers + item->buffer_count;
         one++) {
        if (!one->is_overwritten && holds_address(space, one->start, one->is.bytes))
            return GT_CANT_CAPTURE(error, "argument %zu of %s has pointers inside device memory",
                                   one->first_operand + 1,
                                   gt_work_title(self->arena, one->first_work));
    }
    return true;
}

bool gt_capture_check_pointers(const gt_captured *self, gt_error *error)
{
    address_space space = {self->log, UINT64_MAX, 0};
    for (size_t i = 0; i < self->log->allocation_count; i++) {
        const gt_operand *one = self->log->allocations[i];
        space.first = one->address < space.first ? one->address : space.first;
        space.end = one->address + one->bytes > space.end ? one->address + one->bytes : space.end;
    }
    for (size_t i = 0; space.end > 0 && i < self->item_count; i++) {
        if (!check_iteration(self, &space, &self->items[i], error))
            return false;
    }
    return true;
}
