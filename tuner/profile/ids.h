/* The ids of a profile's entries, in order. It needs no Jansson, so that libgputune can share it.
 */
#ifndef GT_PROFILE_IDS_H
#define GT_PROFILE_IDS_H

#include "base/yaml.h"

typedef struct gt_ids {
    struct gt_id *items;
    size_t count;
} gt_ids;

/* Each item of `machines` must have a scalar `id`. Two alike are refused. */
bool gt_ids_sort(gt_arena *arena, const gt_node *machines, gt_ids *ids, gt_error *error);

/* The entry's place in the list, or the count of entries if none has that id. */
size_t gt_ids_find(const gt_ids *ids, const char *id);

#endif
