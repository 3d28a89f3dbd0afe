/* Tells which uploads carry bytes that were uploaded or downloaded shortly before. Every copy gets
 * a fingerprint. Of those that look alike, as many pairs are hashed whole as the budget allows. */
#ifndef GT_WATCH_CONTENTS_H
#define GT_WATCH_CONTENTS_H

#include "watch/call.h"

/* For any call that has succeeded. Adds the verdict to an upload's flags. */
void gt_contents_follow(gt_api_call *call, int64_t now_ns);

#endif
