#ifndef GT_WORKER_SERVE_H
#define GT_WORKER_SERVE_H

#include "base/error.h"

/* The life of a worker process: answers its parent until that hangs up. This is the only code that
 * loads a driver. The two paths are NULL for a worker that only lists devices. */
bool gt_worker_serve(const char *workload_path, const char *folder, gt_error *error);

#endif
