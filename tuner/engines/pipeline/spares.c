#include "engines/pipeline/spares.h"

#include <stdlib.h>
#include <string.h>

static gt_block remove_block(gt_spares *spares, size_t index)
{
    const gt_block block = spares->blocks[index];
    spares->count--;
    spares->bytes -= block.spec.bytes;
    memmove(&spares->blocks[index], &spares->blocks[index + 1],
            (spares->count - index) * sizeof block);
    return block;
}

static void free_oldest(gt_spares *spares)
{
    const gt_block block = remove_block(spares, 0);
    spares->ops->memory_free(block.memory);
    if (block.pinned != NULL)
        spares->ops->pinned_free(block.pinned);
    else
        free(block.host);
}

void gt_spares_release(gt_spares *spares)
{
    while (spares->count > 0)
        free_oldest(spares);
}

void gt_spares_give(gt_spares *spares, const gt_block *block)
{
    if (block->memory == NULL && block->host == NULL)
        return;
    spares->blocks[spares->count++] = *block;
    spares->bytes += block->spec.bytes;
    while (spares->count == GT_MOST_SPARES || spares->bytes > spares->room_bytes)
        free_oldest(spares);
}

static bool same_spec(const gt_memory_spec *a, const gt_memory_spec *b)
{
    return a->transfer == b->transfer && a->bytes == b->bytes && a->image == b->image &&
           (!a->image ||
            (a->width == b->width && a->channels == b->channels && a->scalar == b->scalar));
}

static bool find(gt_spares *spares, bool on_host, gt_block *block)
{
    for (size_t i = spares->count; i-- > 0;) {
        const gt_block *spare = &spares->blocks[i];
        if ((spare->host != NULL) == on_host && same_spec(&spare->spec, &block->spec)) {
            *block = remove_block(spares, i);
            return true;
        }
    }
    return false;
}

static bool allocate(const gt_spares *spares, bool on_host, gt_block *block, gt_error *error)
{
    void *host = NULL;
    if (!on_host)
        block->memory = spares->ops->memory_new(spares->device, &block->spec, error);
    else if (block->spec.transfer == GT_TRANSFER_PINNED)
        block->pinned = spares->ops->pinned_new(spares->device, block->spec.bytes, &host, error);
    else
        host = gt_bulk_new(block->spec.bytes, error);
    block->host = host;
    return block->memory != NULL || host != NULL;
}

static bool take(gt_spares *spares, bool on_host, gt_block *block, gt_error *error)
{
    if (find(spares, on_host, block) || allocate(spares, on_host, block, error))
        return true;
    if (error->kind != GT_ERROR_UNSUPPORTED || spares->count == 0)
        return false;
    gt_spares_release(spares);
    return allocate(spares, on_host, block, error);
}

bool gt_spares_take_memory(gt_spares *spares, const gt_memory_spec *spec, gt_block *block,
                           gt_error *error)
{
    *block = (gt_block){.spec = *spec};
    return take(spares, false, block, error);
}

bool gt_spares_take_host(gt_spares *spares, gt_transfer transfer, size_t bytes, gt_block *block,
                         gt_error *error)
{
    *block = (gt_block){.spec = {.transfer = transfer, .bytes = bytes}};
    return take(spares, true, block, error);
}
