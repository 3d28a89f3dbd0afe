/* The CUDA driver's functions as the program gets them. */
#ifndef GT_WATCH_CUDA_CALLS_H
#define GT_WATCH_CUDA_CALLS_H

#include "watch/cuda/real.h"

typedef struct gt_cu_watched {
    void *function; /* NULL in a row that isn't watched */
    int since;
    bool has_twin;
    bool is_per_thread;
} gt_cu_watched;

extern const gt_cu_watched gt_cu_watched_rows[GT_CU_ROW_COUNT];

#endif
