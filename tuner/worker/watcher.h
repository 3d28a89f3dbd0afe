/* A thread in a worker that watches the host and the device while one trial runs. */
#ifndef GT_WORKER_WATCHER_H
#define GT_WORKER_WATCHER_H

#include "model/machine.h"
#include "model/observed.h"

typedef struct gt_watcher gt_watcher;

/* NULL if no thread can be started. */
gt_watcher *gt_watcher_start(const gt_device_info *device, const char *cpus);

/* Frees it. `other_processes` still counts the run's idle workers. */
void gt_watcher_end(gt_watcher *watcher, gt_arena *arena, gt_observed *observed);

#endif
