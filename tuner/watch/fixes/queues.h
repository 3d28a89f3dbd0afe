/* Which of the program's commands are known to be done, going by its own waits.
 *
 * A command draws a ticket when its call returns. A call's `ticket` is the last one drawn before it
 * began. Only for drivers that count references: the others' calls wait by themselves. */
#ifndef GT_WATCH_FIXES_QUEUES_H
#define GT_WATCH_FIXES_QUEUES_H

#include "watch/driver.h"

void gt_queues_before(gt_api_call *call);
void gt_queues_after(const gt_api_call *call);

/* The rest need GT_LOCK_OBJECTS. */
bool gt_queue_is_idle(const void *queue);

/* Whether every command of the context with a ticket from `after` + 1 to `last` is done. */
bool gt_queues_have_done(const void *context, uint64_t after, uint64_t last);

#endif
