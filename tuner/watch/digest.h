/* Adds what the program reads back to the segment's digest, or counts it as unseen. */
#ifndef GT_WATCH_DIGEST_H
#define GT_WATCH_DIGEST_H

#include "watch/call.h"

/* For any call that has succeeded. */
void gt_digest_follow(const gt_api_call *call);

#endif
