/* Finds where a log's work repeats exactly. `gputune watch` only has to count iterations, which any
 * call within them can do. A request needs both of their ends. */
#ifndef GT_CAPTURE_PERIOD_H
#define GT_CAPTURE_PERIOD_H

#include "capture/log.h"

typedef struct gt_period {
    size_t first; /* work */
    size_t length;
    size_t count; /* 0 if nothing repeats */
} gt_period;

/* The one that covers the most work, and of those the shortest. */
gt_period gt_period_find(const gt_recorded *log, bool ends_in_download);

/* The same for two works that differ only in their values, and in which memory they use. */
uint64_t gt_work_shape(const gt_work *work);

#endif
