/* The caches on disk in which drivers and frameworks keep compiled kernels. */
#ifndef GT_HOST_CACHES_H
#define GT_HOST_CACHES_H

#include "model/machine.h"
#include "model/trial.h"

/* Variables that turn every one on and put it under `folder`, which is made. */
const gt_variable *gt_caches_in(gt_arena *arena, const char *folder, size_t *count);

/* Fills in what the device's info says of its driver's cache, from this process's environment. */
void gt_cache_inspect(gt_arena *arena, gt_device_info *device);

#endif
