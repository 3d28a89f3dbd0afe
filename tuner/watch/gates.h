/* When the library must keep its hands off an API. */
#ifndef GT_WATCH_GATES_H
#define GT_WATCH_GATES_H

#include "watch/driver.h"

/* Whether a wait that the program didn't ask for could hang or break it: a user event is unset, or
 * a stream is being captured or waits for a value. */
bool gt_is_gated(const gt_driver *driver);

/* Whether the program can reach its memory in ways that pass no watched call. */
bool gt_has_unseen_work(const gt_driver *driver);
void gt_note_unseen_work(gt_api_call *call);

/* Whether any call may come from a callback, which holds up the driver until it returns. */
bool gt_has_callbacks(const gt_driver *driver);
void gt_note_callback(gt_api_call *call);

void gt_gates_before(const gt_api_call *call);
void gt_gates_after(const gt_api_call *call);

#endif
