/* The writing end of the segment's ring. It takes no lock, so it is safe after vfork too. */
#ifndef GT_WATCH_RING_H
#define GT_WATCH_RING_H

#include "watch/segment.h"

/* Nothing is written if nobody watches or the ring is full. A longer text is cut. */
void gt_ring_put(gt_record record, const char *text, size_t text_bytes);

static inline void gt_ring_put_note(gt_record record, const char *text)
{
    gt_ring_put(record, text, strnlen(text, GT_MOST_TEXT_BYTES));
}

static inline void gt_ring_put_kernel(const void *kernel, const void *source, const char *name)
{
    gt_ring_put_note((gt_record){.kind = GT_NOTE_KERNEL,
                                 .object = (uintptr_t)kernel,
                                 .detail = (uintptr_t)source},
                     name != NULL ? name : "");
}

#endif
