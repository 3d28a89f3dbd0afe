/* Which contexts the program still holds. Whatever a fix keeps would keep its context alive. */
#ifndef GT_WATCH_FIXES_CONTEXTS_H
#define GT_WATCH_FIXES_CONTEXTS_H

#include "watch/driver.h"

/* Counts a release, before it is made. Whether it is the program's last of that context. */
bool gt_contexts_ends_one(const gt_api_call *call);
void gt_contexts_after(const gt_api_call *call);

/* Needs GT_LOCK_OBJECTS. */
bool gt_context_is_held(const gt_driver *driver, const void *context);

#endif
