/* The library's end of the folder that log.h describes. The caller holds the recorder's lock. */
#ifndef GT_WATCH_CAPTURE_STORE_H
#define GT_WATCH_CAPTURE_STORE_H

#include <sys/uio.h>

#include "watch/capture/log.h"

/* False if nobody captures. */
bool gt_store_open(void);

/* 0 if it would pass the limit, or can't be written. */
gt_content gt_store_keep(const void *bytes, size_t length);
gt_content gt_store_keep_text(const char *text);

/* For what a capture can do without. Once half the room is taken, it is named but not kept. */
gt_content gt_store_offer(const void *bytes, size_t length);
bool gt_store_has(gt_content content);

/* Whether a content that long may still be kept. If not, the store is over its limit from now on.
 */
bool gt_store_has_room(size_t length);
bool gt_store_is_over_limit(void);
uint64_t gt_store_kept_bytes(void);

bool gt_store_append(const struct iovec *parts, int count);

#endif
