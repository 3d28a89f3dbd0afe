/* Has the device time the program's commands. That slows them, so it is done for excerpts: one at
 * the start, and one each time that the number of commands has doubled. */
#ifndef GT_WATCH_TIMELINE_H
#define GT_WATCH_TIMELINE_H

#include "watch/call.h"

void gt_timeline_before(gt_api_call *call);
void gt_timeline_after(gt_api_call *call);

#endif
