/* Loads the topology, and answers questions about the hardware. */
#include "host/topology.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/guard.h"
#include "host/surroundings.h"
#include "host/system.h"

void gt_set_free(void *set)
{
    gt_guard_drop(set);
    hwloc_bitmap_free(set);
}

hwloc_bitmap_t gt_set_new(void)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    if (set == NULL)
        gt_out_of_memory();
    gt_guard_hold(set, gt_set_free);
    return set;
}

hwloc_bitmap_t gt_set_parse(const char *list)
{
    hwloc_bitmap_t set = gt_set_new();
    hwloc_bitmap_list_sscanf(set, list);
    return set;
}

const char *gt_set_text(gt_arena *arena, hwloc_const_bitmap_t set)
{
    const size_t size = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, set) + 1;
    char *text = gt_arena_alloc(arena, size, 1);
    hwloc_bitmap_list_snprintf(text, size, set);
    return text;
}

static void leave_out(hwloc_topology_t topology, const char *component)
{
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
}

static void configure(hwloc_topology_t topology)
{
    /* All but the last would start a driver or scan the bus; x86 runs on every core in turn. */
    static const char *const unwanted[] = {"opencl",    "cuda", "nvml", "rsmi",
                                           "levelzero", "gl",   "pci",  "x86"};
    for (size_t i = 0; i < GT_COUNT(unwanted); i++)
        leave_out(topology, unwanted[i]);
    /* Without these files, as in some sandboxes, hwloc would complain before counting the cores. */
    char path[64];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology", sched_getcpu());
    if (!gt_file_exists(path) && !gt_file_exists("/sys/devices/system/cpu/cpu0/topology"))
        leave_out(topology, "linux");
    /* A recorded machine's devices cost nothing. Of a real one, sysfs is asked about just one. */
    if (getenv("HWLOC_XMLFILE") != NULL)
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
}

gt_host *gt_host_new(gt_error *error)
{
    hwloc_bitmap_t inherited = gt_set_new();
    gt_host *host = calloc(1, sizeof *host);
    if (host == NULL)
        gt_out_of_memory();
    gt_guard_drop(inherited);
    host->inherited = inherited;
    const bool made = hwloc_topology_init(&host->topology) == 0;
    if (made)
        configure(host->topology);
    if (!made || hwloc_topology_load(host->topology) != 0) {
        gt_error_set(error, GT_ERROR_MISSING, "hwloc can't read this machine's topology: %s",
                     strerror(errno));
        gt_host_free(host);
        return NULL;
    }
    /* hwloc's allowed set is the cgroup's: it knows nothing of taskset. */
    hwloc_const_bitmap_t allowed = hwloc_topology_get_allowed_cpuset(host->topology);
    const bool known =
        hwloc_get_cpubind(host->topology, host->inherited, HWLOC_CPUBIND_THREAD) == 0 &&
        hwloc_bitmap_intersects(host->inherited, allowed);
    hwloc_bitmap_and(host->inherited, known ? host->inherited : allowed, allowed);
    /* A scheduler that binds its jobs without a cgroup has given the other cores to other jobs. */
    if (gt_scheduler_name() != NULL)
        hwloc_topology_restrict(host->topology, host->inherited, 0);
    return host;
}

void gt_host_free(gt_host *host)
{
    if (host == NULL)
        return;
    if (host->topology != NULL)
        hwloc_topology_destroy(host->topology);
    gt_set_free(host->inherited);
    free(host);
}

static const char *find_info(const gt_host *host, const char *name)
{
    hwloc_obj_t object = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_PU, 0);
    const char *value = NULL;
    for (; object != NULL && value == NULL; object = object->parent)
        value = hwloc_obj_get_info_by_name(object, name);
    return value;
}

static const char *cpu_model(const gt_host *host, gt_arena *arena)
{
    const char *model = find_info(host, "CPUModel");
    if (model == NULL) {
        gt_arena scratch = {0};
        model = gt_system_field(arena, gt_system_read(&scratch, "/proc/cpuinfo"), "model name");
        gt_arena_release(&scratch);
    }
    size_t length = strlen(model);
    while (length > 0 && model[length - 1] == ' ')
        length--;
    if (length > 0)
        return gt_arena_slice(arena, model, length);
    /* Arm processors have numbers, not names. */
    const char *maker = find_info(host, "CPUImplementer");
    const char *part = find_info(host, "CPUPart");
    return maker != NULL && part != NULL ? gt_arena_format(arena, "Arm %s %s", maker, part)
                                         : "unknown";
}

void gt_host_describe(const gt_host *host, gt_arena *arena, gt_machine *machine)
{
    const gt_limits limits = gt_system_limits("");
    machine->cpu = cpu_model(host, arena);
    machine->inherited_cpus = gt_set_text(arena, host->inherited);
    machine->inherited_count = (uint32_t)hwloc_bitmap_weight(host->inherited);
    machine->allowed_count =
        (uint32_t)hwloc_bitmap_weight(hwloc_topology_get_allowed_cpuset(host->topology));
    machine->allowed_cpus = gt_set_text(arena, hwloc_topology_get_allowed_cpuset(host->topology));
    machine->total_count = hwloc_topology_is_thissystem(host->topology)
                               ? (uint32_t)sysconf(_SC_NPROCESSORS_ONLN)
                               : machine->allowed_count;
    machine->numa_nodes =
        (uint32_t)hwloc_bitmap_weight(hwloc_topology_get_allowed_nodeset(host->topology));
    machine->cpu_quota = limits.cpu_quota;
    machine->memory_bytes = limits.memory_bytes;
}

/* False if this machine's sysfs holds no list of cores at `path`. */
static bool keep_listed(const gt_host *host, const char *path, hwloc_bitmap_t cpus)
{
    if (!hwloc_topology_is_thissystem(host->topology))
        return false;
    gt_arena scratch = {0};
    char *list = gt_system_read(&scratch, "%s", path);
    list[strcspn(list, "\n")] = '\0';
    hwloc_bitmap_t listed = gt_set_parse(list);
    const bool found = !hwloc_bitmap_iszero(listed);
    if (found)
        hwloc_bitmap_and(cpus, cpus, listed);
    gt_set_free(listed);
    gt_arena_release(&scratch);
    return found;
}

void gt_host_keep_near(const gt_host *host, const char *pci, hwloc_bitmap_t cpus)
{
    unsigned at[4] = {0};
    if (sscanf(pci, "%x:%x:%x.%x", &at[0], &at[1], &at[2], &at[3]) != 4)
        return;
    char path[96];
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%04x:%02x:%02x.%x/local_cpulist", at[0],
             at[1], at[2], at[3]);
    hwloc_obj_t device = hwloc_get_pcidev_by_busid(host->topology, at[0], at[1], at[2], at[3]);
    if (device != NULL)
        hwloc_bitmap_and(cpus, cpus, hwloc_get_non_io_ancestor_obj(host->topology, device)->cpuset);
    else
        keep_listed(host, path, cpus);
}

const char *gt_host_cpus_near(const gt_host *host, gt_arena *arena, const char *pci)
{
    hwloc_bitmap_t cpus = gt_set_new();
    hwloc_bitmap_copy(cpus, hwloc_topology_get_allowed_cpuset(host->topology));
    gt_host_keep_near(host, pci, cpus);
    const char *text = gt_set_text(arena, cpus);
    gt_set_free(cpus);
    return text;
}

/* On a scale that holds only among one machine's kinds of core. */
static double kind_speed(const gt_host *host, unsigned kind, hwloc_bitmap_t cpus)
{
    int rank = 0;
    unsigned count = 0;
    struct hwloc_info_s *infos = NULL;
    hwloc_cpukinds_get_info(host->topology, kind, cpus, &rank, &count, &infos, 0);
    static const char *const measures[] = {"LinuxCapacity", "FrequencyMaxMHz"};
    for (size_t i = 0; i < GT_COUNT(measures); i++) {
        for (unsigned j = 0; j < count; j++) {
            if (strcmp(infos[j].name, measures[i]) == 0)
                return strtod(infos[j].value, NULL);
        }
    }
    return exp2(rank);
}

void gt_host_keep_fast(const gt_host *host, hwloc_bitmap_t cpus)
{
    if (keep_listed(host, "/sys/devices/cpu_core/cpus", cpus)) /* Intel's hybrids */
        return;
    /* Like cores that boost a little higher than the rest are kinds of their own to hwloc. */
    const double alike = 0.85;
    const int kinds = hwloc_cpukinds_get_nr(host->topology, 0);
    hwloc_bitmap_t members = gt_set_new();
    double best = 0;
    for (int kind = 0; kind < kinds; kind++)
        best = fmax(best, kind_speed(host, (unsigned)kind, members));
    for (int kind = 0; kind < kinds; kind++) {
        if (kind_speed(host, (unsigned)kind, members) < alike * best)
            hwloc_bitmap_andnot(cpus, cpus, members);
    }
    gt_set_free(members);
}
