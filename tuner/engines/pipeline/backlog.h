/* The items that have arrived and are in no request yet. All threads of a loop take from one.
 *
 * It closes at the first moment after its time at which the service has caught up. So a run starts
 * and ends with no queue, and the items that a stall held up are all counted. */
#ifndef GT_ENGINES_PIPELINE_BACKLOG_H
#define GT_ENGINES_PIPELINE_BACKLOG_H

#include <pthread.h>
#include <stdatomic.h>

#include "engines/pipeline/arrivals.h"
#include "engines/pipeline/service.h"

typedef struct gt_items {
    uint64_t first;
    uint64_t count;
} gt_items;

typedef struct gt_backlog {
    const gt_service *service;
    gt_arrivals arrivals;
    int64_t length_ns;
    _Atomic uint64_t seen;
    _Atomic uint64_t taken;
    _Atomic uint64_t end; /* no request starts with this item or a later one */

    pthread_mutex_t lock; /* for the rest */
    int64_t behind_ns;    /* since when it has been behind, after its time; or 0 */
    uint64_t behind_taken;
    double overload_rate; /* the items a second that left, if that was fewer than arrive; or 0 */
} gt_backlog;

void gt_backlog_init(gt_backlog *backlog, const gt_service *service, const gt_arrivals *arrivals,
                     int64_t length_ns);

/* The items that have arrived since any thread last asked. */
gt_items gt_backlog_see(gt_backlog *backlog, int64_t now_ns);

/* For a thread with a free slot: a full batch, or all that wait if the oldest has waited long
 * enough, or else none. */
gt_items gt_backlog_take(gt_backlog *backlog, int64_t now_ns);

/* When there will next be something to take, or it may close. */
int64_t gt_backlog_due_ns(const gt_backlog *backlog);

bool gt_backlog_is_closed(const gt_backlog *backlog);

/* At once, after a failure. */
void gt_backlog_close(gt_backlog *backlog);

#endif
