/* Threads that copy or compare host memory for one caller at a time, in blocks. The caller works
 * too, and never waits for a thread to wake. They call no driver. */
#ifndef GT_WATCH_FIXES_COPIERS_H
#define GT_WATCH_FIXES_COPIERS_H

#include "watch/process.h"

enum {
    GT_BLOCK_BYTES = 32 << 10,
    GT_MOST_JOB_BYTES = 32 << 20,
};

typedef enum gt_job_kind {
    GT_JOB_COPY,
    GT_JOB_COPY_FOR_DEVICE, /* which reads memory faster than it does a core's cache */
    GT_JOB_COMPARE,
} gt_job_kind;

/* False if another caller has them. `fixes` gives their number, which counts the caller. */
bool gt_copiers_take(gt_fixes fixes);
void gt_copiers_give_back(void);

/* Begins a job, of which no byte may be touched yet. */
void gt_copiers_begin(char *to, const char *from, size_t bytes, gt_job_kind kind);

/* The first `bytes` may be: whole blocks, or all. */
void gt_copiers_allow(size_t bytes);

/* Does one block. False if there is none that nobody has. */
bool gt_copiers_help(void);

/* How many bytes are done, counted from the first without a gap. */
size_t gt_copiers_done(void);

/* Helps until all that was allowed is done. False if a comparison found a difference. */
bool gt_copiers_finish(void);

#endif
