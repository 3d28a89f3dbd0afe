#include "profile/ids.h"

#include <stdlib.h>
#include <string.h>

typedef struct gt_id {
    const char *text;
    size_t place;
} gt_id;

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const gt_id *)a)->text, ((const gt_id *)b)->text);
}

bool gt_ids_sort(gt_arena *arena, const gt_node *machines, gt_ids *ids, gt_error *error)
{
    *ids = (gt_ids){GT_NEW(arena, gt_id, machines->count), machines->count};
    for (size_t i = 0; i < ids->count; i++)
        ids->items[i] = (gt_id){gt_node_get(machines->items[i], "id")->text, i};
    qsort(ids->items, ids->count, sizeof(gt_id), compare_ids);
    for (const gt_id *id = ids->items + 1; id < ids->items + ids->count; id++) {
        const size_t later = id->place > id[-1].place ? id->place : id[-1].place;
        if (compare_ids(id - 1, id) == 0)
            return GT_FAIL_AT(error, gt_node_get(machines->items[later], "id")->start,
                              "'%s' has an entry already. Delete one of the two.", id->text);
    }
    return true;
}

size_t gt_ids_find(const gt_ids *ids, const char *id)
{
    const gt_id *found =
        id != NULL && ids->count > 0
            ? bsearch(&(gt_id){.text = id}, ids->items, ids->count, sizeof(gt_id), compare_ids)
            : NULL;
    return found != NULL ? found->place : ids->count;
}
