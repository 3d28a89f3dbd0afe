/* Records a program's commands and its memory's contents, for `gputune capture`. */
#ifndef GT_WATCH_CAPTURE_RECORDER_H
#define GT_WATCH_CAPTURE_RECORDER_H

#include "watch/call.h"

/* Around every watched call, in GT_MODE_CAPTURE. */
void gt_capture_before(const gt_api_call *call);
void gt_capture_after(const gt_api_call *call);

#endif
