/* Puts a binding into effect, on this process or on a child. */
#include <errno.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/topology.h"

typedef struct mask {
    unsigned long *words;
    size_t count; /* 0 leaves things as they are */
} mask;

struct gt_masks {
    mask cpus;
    mask nodes;
};

static mask make_mask(gt_arena *arena, const char *list)
{
    hwloc_bitmap_t set = gt_set_parse(list);
    const unsigned count = (unsigned)hwloc_bitmap_nr_ulongs(set);
    const mask made = {GT_NEW(arena, unsigned long, count), count};
    hwloc_bitmap_to_ulongs(set, count, made.words);
    gt_set_free(set);
    return made;
}

const gt_masks *gt_host_masks(const gt_host *host, gt_arena *arena, const gt_binding *binding)
{
    gt_masks *masks = GT_NEW(arena, gt_masks, 1);
    if (hwloc_topology_is_thissystem(host->topology))
        *masks = (gt_masks){make_mask(arena, binding->cpus), make_mask(arena, binding->nodes)};
    return masks;
}

/* Containers often forbid it. Pages then still go to the node of the core that first touches them,
 * which is the node asked for. */
static bool memory_policy_is_barred(void)
{
    return errno == EPERM || errno == ENOSYS;
}

bool gt_masks_apply(const gt_masks *masks)
{
    const size_t cpu_bytes = masks->cpus.count * sizeof(unsigned long);
    if (cpu_bytes > 0 && syscall(SYS_sched_setaffinity, 0, cpu_bytes, masks->cpus.words) != 0)
        return false;
    const size_t node_bits = masks->nodes.count * sizeof(unsigned long) * CHAR_BIT;
    return node_bits == 0 ||
           syscall(SYS_set_mempolicy, MPOL_BIND, masks->nodes.words, node_bits + 1) == 0 ||
           memory_policy_is_barred();
}

static bool bind_cpus(const gt_host *host, const char *list, gt_error *error)
{
    hwloc_bitmap_t cpus = gt_set_parse(list);
    const bool bound = hwloc_set_cpubind(host->topology, cpus, HWLOC_CPUBIND_PROCESS) == 0 ||
                       hwloc_bitmap_isequal(cpus, host->inherited) ||
                       GT_FAIL(error, GT_ERROR_UNSUPPORTED, "can't bind to the cores %s: %s", list,
                               strerror(errno));
    gt_set_free(cpus);
    return bound;
}

/* Linux keeps the policy for each thread, and hands it on to new ones. */
static bool bind_memory(const gt_host *host, const char *list, gt_error *error)
{
    hwloc_bitmap_t nodes = gt_set_parse(list);
    const int flags = HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_STRICT;
    const bool bound = hwloc_set_membind(host->topology, nodes, HWLOC_MEMBIND_BIND, flags) == 0 ||
                       memory_policy_is_barred() ||
                       GT_FAIL(error, GT_ERROR_UNSUPPORTED, "can't bind memory to node %s: %s",
                               list, strerror(errno));
    gt_set_free(nodes);
    return bound;
}

bool gt_host_bind(const gt_host *host, const gt_binding *binding, gt_error *error)
{
    return bind_cpus(host, binding->cpus, error) &&
           (binding->nodes[0] == '\0' || bind_memory(host, binding->nodes, error));
}
