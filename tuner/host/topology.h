/* What the files of this folder share. */
#ifndef GT_HOST_TOPOLOGY_H
#define GT_HOST_TOPOLOGY_H

#include <hwloc.h>

#include "host/host.h"

struct gt_host {
    hwloc_topology_t topology; /* holds only what the cgroup or the batch job allows */
    hwloc_bitmap_t inherited;
};

/* The caller frees each set that these return with gt_set_free. */
hwloc_bitmap_t gt_set_new(void) GT_NEVER_NULL;
hwloc_bitmap_t gt_set_parse(const char *list) GT_NEVER_NULL;
void gt_set_free(void *set);

const char *gt_set_text(gt_arena *arena, hwloc_const_bitmap_t set);

/* These take from `cpus` the ones that are not near the device, or are of a slower kind. Where
 * that is not known they take none. */
void gt_host_keep_near(const gt_host *host, const char *pci, hwloc_bitmap_t cpus);
void gt_host_keep_fast(const gt_host *host, hwloc_bitmap_t cpus);

#endif
