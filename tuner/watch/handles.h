/* Finds what the library keeps about one of the program's objects. The caller holds a lock. */
#ifndef GT_WATCH_HANDLES_H
#define GT_WATCH_HANDLES_H

#include "watch/process.h"

enum {
    GT_HANDLE_BUCKETS = 1024
};

/* The first member of whatever is kept. */
typedef struct gt_handle {
    struct gt_handle *next;
    void *key;
} gt_handle;

/* Start with {0}. */
typedef struct gt_handles {
    gt_handle *buckets[GT_HANDLE_BUCKETS];
} gt_handles;

void *gt_handles_find(const gt_handles *handles, const void *key);

/* A zeroed entry of that size, in place of any that the key had. NULL if memory is short. */
void *gt_handles_add(gt_handles *handles, void *key, size_t bytes);

/* Frees the key's entry, if it has one. */
void gt_handles_remove(gt_handles *handles, const void *key);
void gt_handles_clear(gt_handles *handles);

#endif
