/* From a value of the `affinity` knob to cores and memory nodes. */
#include <stdlib.h>
#include <string.h>

#include "host/topology.h"

/* The cores chosen so far. */
typedef struct choice {
    const gt_host *host;
    const gt_placement *placement;
    const char *operand; /* what follows "numa:" or "cpus:" */
    hwloc_bitmap_t cpus;
} choice;

static void take_all(const choice *chosen)
{
    hwloc_bitmap_copy(chosen->cpus, hwloc_topology_get_allowed_cpuset(chosen->host->topology));
}

static void keep_near(const choice *chosen)
{
    gt_host_keep_near(chosen->host, chosen->placement->pci, chosen->cpus);
}

static void keep_fast(const choice *chosen)
{
    gt_host_keep_fast(chosen->host, chosen->cpus);
}

static void keep_one_thread_a_core(const choice *chosen)
{
    hwloc_bitmap_singlify_per_core(chosen->host->topology, chosen->cpus, 0);
}

static void keep_node(const choice *chosen)
{
    const unsigned number = (unsigned)strtoul(chosen->operand, NULL, 10);
    hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(chosen->host->topology, number);
    if (node != NULL)
        hwloc_bitmap_and(chosen->cpus, chosen->cpus, node->cpuset);
    else
        hwloc_bitmap_zero(chosen->cpus);
}

static void keep_listed(const choice *chosen)
{
    hwloc_bitmap_t listed = gt_set_parse(chosen->operand);
    hwloc_bitmap_and(chosen->cpus, chosen->cpus, listed);
    gt_set_free(listed);
}

/* Narrows the choice unless that would leave nothing. */
static void prefer(const choice *chosen, void (*keep)(const choice *))
{
    choice fewer = *chosen;
    fewer.cpus = gt_set_new();
    hwloc_bitmap_copy(fewer.cpus, chosen->cpus);
    keep(&fewer);
    if (!hwloc_bitmap_iszero(fewer.cpus))
        hwloc_bitmap_copy(chosen->cpus, fewer.cpus);
    gt_set_free(fewer.cpus);
}

static void keep_best_core(const choice *chosen)
{
    prefer(chosen, keep_near);
    prefer(chosen, keep_fast);
    hwloc_bitmap_singlify(chosen->cpus);
}

/* Those that share the best core's last-level cache, or its package if no cache is known. */
static void keep_best_cache(const choice *chosen)
{
    choice core = *chosen;
    core.cpus = gt_set_new();
    hwloc_bitmap_copy(core.cpus, chosen->cpus);
    keep_best_core(&core);
    hwloc_obj_t widest = NULL;
    for (hwloc_obj_t object = hwloc_get_obj_covering_cpuset(chosen->host->topology, core.cpus);
         object != NULL; object = object->parent) {
        if (hwloc_obj_type_is_dcache(object->type) ||
            (widest == NULL && object->type == HWLOC_OBJ_PACKAGE))
            widest = object;
    }
    if (widest != NULL)
        hwloc_bitmap_and(chosen->cpus, chosen->cpus, widest->cpuset);
    gt_set_free(core.cpus);
}

typedef struct rule {
    const char *name;
    void (*pool)(const choice *);   /* picks the cores that are then shared out */
    void (*narrow)(const choice *); /* picks within one share */
    bool swept;
    bool leaves_memory;
} rule;

static const rule rules[] = {
    {"inherit", .swept = true, .leaves_memory = true},
    {"one_core", .narrow = keep_best_core, .swept = true},
    {"one_cache", .narrow = keep_best_cache, .swept = true},
    {"device_local", .pool = keep_near, .swept = true},
    {"performance_cores", .pool = keep_fast, .swept = true},
    {"no_smt", .pool = keep_one_thread_a_core, .swept = true},
    {"all", .pool = take_all, .leaves_memory = true},
    {"numa:", .pool = keep_node},
    {"cpus:", .pool = keep_listed},
};

static const rule *find_rule(const char *affinity)
{
    for (size_t i = 0; i < GT_COUNT(rules); i++) {
        if (strncmp(affinity, rules[i].name, strlen(rules[i].name)) == 0)
            return &rules[i];
    }
    return NULL;
}

/* The next object of that type, in the topology's order, with one of the chosen cores. */
static hwloc_obj_t next_unit(const choice *chosen, hwloc_obj_type_t type, hwloc_obj_t previous)
{
    return hwloc_get_next_obj_covering_cpuset_by_type(chosen->host->topology, chosen->cpus, type,
                                                      previous);
}

static uint64_t count_units(const choice *chosen, hwloc_obj_type_t type)
{
    uint64_t count = 0;
    for (hwloc_obj_t unit = NULL; (unit = next_unit(chosen, type, unit)) != NULL;)
        count++;
    return count;
}

/* A share is a run of neighbours, and splits a core's threads only if cores are too few. */
static void keep_share(const choice *chosen)
{
    const uint64_t share = chosen->placement->share;
    const uint64_t shares = chosen->placement->shares;
    if (shares <= 1)
        return;
    const hwloc_obj_type_t type =
        count_units(chosen, HWLOC_OBJ_CORE) >= shares ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
    const uint64_t count = count_units(chosen, type);
    const uint64_t first = share * count / shares;
    const uint64_t end = (share + 1) * count / shares;
    uint64_t index = 0;
    for (hwloc_obj_t unit = NULL; (unit = next_unit(chosen, type, unit)) != NULL; index++) {
        if (index != first && (index < first || index >= end))
            hwloc_bitmap_andnot(chosen->cpus, chosen->cpus, unit->cpuset);
    }
}

/* The nodes next to the chosen cores, or "" if that is no restriction. */
static const char *local_nodes(const choice *chosen, const rule *applied, gt_arena *arena)
{
    hwloc_topology_t topology = chosen->host->topology;
    hwloc_bitmap_t nodes = gt_set_new();
    if (applied->pool == keep_node) /* several nodes can be next to the same cores */
        hwloc_bitmap_list_sscanf(nodes, chosen->operand);
    else if (!applied->leaves_memory)
        hwloc_cpuset_to_nodeset(topology, chosen->cpus, nodes);
    const bool all = hwloc_bitmap_isincluded(hwloc_topology_get_allowed_nodeset(topology), nodes);
    const char *text = all ? "" : gt_set_text(arena, nodes);
    gt_set_free(nodes);
    return text;
}

/* hwloc would read "010" as octal. */
static const char *without_leading_zeros(gt_arena *arena, const char *list)
{
    char *plain = gt_arena_alloc(arena, strlen(list) + 1, 1);
    for (size_t used = 0; *list != '\0'; list++) {
        const bool starts = used == 0 || strchr(",-", plain[used - 1]) != NULL;
        if (!starts || list[0] != '0' || strchr(",-", list[1]) != NULL)
            plain[used++] = *list;
    }
    return plain;
}

bool gt_host_resolve(const gt_host *host, gt_arena *arena, const gt_placement *placement,
                     gt_binding *binding, gt_error *error)
{
    const rule *applied = find_rule(placement->affinity);
    if (applied == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "'%s' is no value of affinity", placement->affinity);
    const char *operand = without_leading_zeros(arena, placement->affinity + strlen(applied->name));
    const choice chosen = {host, placement, operand, gt_set_new()};
    hwloc_bitmap_copy(chosen.cpus, host->inherited);
    if (applied->pool != NULL)
        applied->pool(&chosen);
    const bool found = !hwloc_bitmap_iszero(chosen.cpus);
    if (found) {
        keep_share(&chosen);
        if (applied->narrow != NULL)
            applied->narrow(&chosen);
        *binding = (gt_binding){.cpus = gt_set_text(arena, chosen.cpus),
                                .nodes = local_nodes(&chosen, applied, arena),
                                .cpu_count = (uint32_t)hwloc_bitmap_weight(chosen.cpus)};
    }
    gt_set_free(chosen.cpus);
    return found || GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                            "affinity %s has none of the cores that this process was given (%s)",
                            placement->affinity, gt_set_text(arena, host->inherited));
}

static void offer(const gt_host *host, gt_arena *arena, const char *affinity, gt_values *values)
{
    const gt_placement placement = {.affinity = affinity, .pci = "", .shares = 1};
    gt_binding binding;
    gt_error ignored;
    if (gt_host_resolve(host, arena, &placement, &binding, &ignored))
        gt_values_add(arena, values, gt_string(affinity));
}

void gt_host_affinities(const gt_host *host, gt_arena *arena, gt_values *values)
{
    for (size_t i = 0; i < GT_COUNT(rules); i++) {
        if (rules[i].swept)
            offer(host, arena, rules[i].name, values);
    }
    hwloc_const_bitmap_t nodes = hwloc_topology_get_allowed_nodeset(host->topology);
    if (hwloc_bitmap_weight(nodes) < 2)
        return;
    for (int node = -1; (node = hwloc_bitmap_next(nodes, node)) >= 0;)
        offer(host, arena, gt_arena_format(arena, "numa:%d", node), values);
}
