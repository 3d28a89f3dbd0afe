#include "watch/handles.h"

#include <stdlib.h>

static size_t bucket_of(const void *key)
{
    return gt_mix(0, (uintptr_t)key) % GT_HANDLE_BUCKETS;
}

void *gt_handles_find(const gt_handles *handles, const void *key)
{
    gt_handle *entry = handles->buckets[bucket_of(key)];
    while (entry != NULL && entry->key != key)
        entry = entry->next;
    return entry;
}

void gt_handles_remove(gt_handles *handles, const void *key)
{
    gt_handle **link = &handles->buckets[bucket_of(key)];
    while (*link != NULL && (*link)->key != key)
        link = &(*link)->next;
    gt_handle *entry = *link;
    if (entry != NULL)
        *link = entry->next;
    free(entry);
}

void *gt_handles_add(gt_handles *handles, void *key, size_t bytes)
{
    gt_handles_remove(handles, key);
    gt_handle *entry = calloc(1, bytes);
    if (entry != NULL) {
        *entry = (gt_handle){handles->buckets[bucket_of(key)], key};
        handles->buckets[bucket_of(key)] = entry;
    }
    return entry;
}

void gt_handles_clear(gt_handles *handles)
{
    for (size_t i = 0; i < GT_HANDLE_BUCKETS; i++) {
        while (handles->buckets[i] != NULL)
            gt_handles_remove(handles, handles->buckets[i]->key);
    }
}
