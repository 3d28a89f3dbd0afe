/* Which contexts the program still holds, itself or through a queue. Whatever a fix keeps would
 * keep its context alive. */
#ifndef GT_WATCH_FIXES_CONTEXTS_H
#define GT_WATCH_FIXES_CONTEXTS_H

#include "watch/driver.h"

/* Counts a release, before it is made. Returns the context if that was its last hold. */
void *gt_contexts_ending(const gt_api_call *call);
void gt_contexts_after(const gt_api_call *call);

/* Needs GT_LOCK_OBJECTS. */
bool gt_context_is_held(const gt_driver *driver, const void *context);

#endif
