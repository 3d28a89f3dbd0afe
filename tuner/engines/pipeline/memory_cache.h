/* Memory that one trial is done with, kept for the next: pinning it takes longer than timing it. */
#ifndef GT_ENGINES_PIPELINE_MEMORY_CACHE_H
#define GT_ENGINES_PIPELINE_MEMORY_CACHE_H

#include "engines/pipeline/device.h"

/* A buffer of the device's, or (with no `memory`) host memory to copy from or to. */
typedef struct gt_block {
    gt_memory_spec spec;
    gt_memory *memory;
    uint8_t *host;
    gt_pinned *pinned; /* NULL for pageable memory */
} gt_block;

enum {
    GT_MOST_CACHED_BLOCKS = 256
};

typedef struct gt_memory_cache {
    const gt_device_ops *ops;
    gt_device *device;
    size_t room_bytes;
    size_t bytes;
    size_t count;
    gt_block blocks[GT_MOST_CACHED_BLOCKS]; /* the oldest first */
} gt_memory_cache;

/* Neither says anything of the content. */
bool gt_memory_cache_take_memory(gt_memory_cache *cache, const gt_memory_spec *spec,
                                 gt_block *block, gt_error *error);
bool gt_memory_cache_take_host(gt_memory_cache *cache, gt_transfer transfer, size_t bytes,
                               gt_block *block, gt_error *error);

/* The device must be done with the block, which is unmapped or was never taken. */
void gt_memory_cache_give(gt_memory_cache *cache, const gt_block *block);

void gt_memory_cache_release(gt_memory_cache *cache);

#endif
