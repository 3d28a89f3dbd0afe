#include "engines/pipeline/memory_cache.h"

#include <stdlib.h>
#include <string.h>

static gt_block remove_block(gt_memory_cache *cache, size_t index)
{
    const gt_block block = cache->blocks[index];
    cache->count--;
    cache->bytes -= block.spec.bytes;
    memmove(&cache->blocks[index], &cache->blocks[index + 1],
            (cache->count - index) * sizeof block);
    return block;
}

static void free_oldest(gt_memory_cache *cache)
{
    const gt_block block = remove_block(cache, 0);
    cache->ops->memory_free(block.memory);
    if (block.pinned != NULL)
        cache->ops->pinned_free(block.pinned);
    else
        free(block.host);
}

void gt_memory_cache_release(gt_memory_cache *cache)
{
    while (cache->count > 0)
        free_oldest(cache);
}

void gt_memory_cache_give(gt_memory_cache *cache, const gt_block *block)
{
    if (block->memory == NULL && block->host == NULL)
        return;
    cache->blocks[cache->count++] = *block;
    cache->bytes += block->spec.bytes;
    while (cache->count == GT_MOST_CACHED_BLOCKS || cache->bytes > cache->room_bytes)
        free_oldest(cache);
}

static bool same_spec(const gt_memory_spec *a, const gt_memory_spec *b)
{
    return a->transfer == b->transfer && a->bytes == b->bytes && a->image == b->image &&
           (!a->image ||
            (a->width == b->width && a->channels == b->channels && a->scalar == b->scalar &&
             a->depth == b->depth && a->normalized == b->normalized && a->bgra == b->bgra));
}

static bool find(gt_memory_cache *cache, bool on_host, gt_block *block)
{
    for (size_t i = cache->count; i-- > 0;) {
        const gt_block *spare = &cache->blocks[i];
        if ((spare->host != NULL) == on_host && same_spec(&spare->spec, &block->spec)) {
            *block = remove_block(cache, i);
            return true;
        }
    }
    return false;
}

static bool allocate(const gt_memory_cache *cache, bool on_host, gt_block *block, gt_error *error)
{
    void *host = NULL;
    if (!on_host)
        block->memory = cache->ops->memory_new(cache->device, &block->spec, error);
    else if (block->spec.transfer == GT_TRANSFER_PINNED)
        block->pinned = cache->ops->pinned_new(cache->device, block->spec.bytes, &host, error);
    else
        host = gt_bulk_new(block->spec.bytes, error);
    block->host = host;
    return block->memory != NULL || host != NULL;
}

static bool take(gt_memory_cache *cache, bool on_host, gt_block *block, gt_error *error)
{
    if (find(cache, on_host, block) || allocate(cache, on_host, block, error))
        return true;
    if (error->kind != GT_ERROR_UNSUPPORTED || cache->count == 0)
        return false;
    gt_memory_cache_release(cache);
    return allocate(cache, on_host, block, error);
}

bool gt_memory_cache_take_memory(gt_memory_cache *cache, const gt_memory_spec *spec,
                                 gt_block *block, gt_error *error)
{
    *block = (gt_block){.spec = *spec};
    return take(cache, false, block, error);
}

bool gt_memory_cache_take_host(gt_memory_cache *cache, gt_transfer transfer, size_t bytes,
                               gt_block *block, gt_error *error)
{
    *block = (gt_block){.spec = {.transfer = transfer, .bytes = bytes}};
    return take(cache, true, block, error);
}
