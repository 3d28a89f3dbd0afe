/* Affinities on made-up machines, binding on this one, and cgroup limits from made-up files. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "advisors/advisor.h"
#include "base/file.h"
#include "base/text.h"
#include "host/system.h"
#include "host/topology.h"
#include "scratch_files.h"

/* Two packages, each a node with two caches of two cores. A core's threads are N and N + 8. */
#define SERVER "pack:2 [numa] l3:2 core:2 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"
#define CARD "0000:81:00.0"

static gt_error error;

static void put_file(const char *root, const char *name, const char *text)
{
    put_text(gt_path_join(test_arena(), root, name), text);
}

static gt_host *open_host(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    gt_host *host = gt_host_new(&error);
    unsetenv(variable);
    ck_assert_msg(host != NULL, "%s", error.message);
    return host;
}

static void add_kind(hwloc_topology_t topology, const char *cpus, const char *megahertz)
{
    hwloc_bitmap_t set = gt_set_parse(cpus);
    struct hwloc_info_s info = {(char *)"FrequencyMaxMHz", (char *)megahertz};
    ck_assert_int_eq(hwloc_cpukinds_register(topology, set, -1, 1, &info, 0), 0);
    hwloc_bitmap_free(set);
}

/* SERVER with a card on its second package, where cores 0, 1 and 4 are slow and 7 boosts higher. */
static gt_host *open_recorded_host(void)
{
    gt_host *plain = open_host("HWLOC_SYNTHETIC", SERVER);
    add_kind(plain->topology, "0-1,4,8-9,12", "3600");
    add_kind(plain->topology, "2-3,5-6,10-11,13-14", "4900");
    add_kind(plain->topology, "7,15", "5100");
    hwloc_obj_add_info(hwloc_get_root_obj(plain->topology), "CPUModel", "Made Up 9000  ");
    char *xml = NULL;
    int length = 0;
    ck_assert_int_eq(hwloc_topology_export_xmlbuffer(plain->topology, &xml, &length, 0), 0);
    const char *rest = strstr(strstr(xml, "type=\"Package\" os_index=\"1\""), ">") + 1;
    const char *folder = gt_folder_make_named(test_arena(), "gputune-", &error);
    put_file(folder, "host.xml",
             gt_arena_format(test_arena(),
                             "%.*s<object type=\"PCIDev\" pci_busid=\"" CARD
                             "\" pci_type=\"0302 [10de:2330] [10de:16c1] a1\"/>%s",
                             (int)(rest - xml), xml, rest));
    hwloc_free_xmlbuffer(plain->topology, xml);
    gt_host_free(plain);
    gt_host *host = open_host("HWLOC_XMLFILE", gt_path_join(test_arena(), folder, "host.xml"));
    gt_folder_remove(folder);
    return host;
}

static const struct {
    const char *inherited;
    gt_placement placement;
    const char *cpus; /* NULL: unsupported */
    const char *nodes;
} placements[] = {
    {"0-15", {"inherit", CARD, 0, 1}, "0-15", ""},
    {"2-3", {"inherit", CARD, 0, 1}, "2-3", ""},
    {"2-3", {"all", CARD, 0, 1}, "0-15", ""},
    {"0-15", {"one_core", "", 0, 1}, "2", "0"},
    {"0-15", {"one_core", CARD, 0, 1}, "5", "1"},
    {"0-1", {"one_core", CARD, 0, 1}, "0", "0"},
    {"0-15", {"one_cache", CARD, 0, 1}, "4-5,12-13", "1"},
    {"0-6", {"one_cache", "", 0, 1}, "2-3", "0"},
    {"0-15", {"device_local", CARD, 0, 1}, "4-7,12-15", "1"},
    {"0-15", {"device_local", "", 0, 1}, "0-15", ""},
    {"0-3", {"device_local", CARD, 0, 1}, NULL, NULL},
    {"0-15", {"performance_cores", "", 0, 1}, "2-3,5-7,10-11,13-15", ""},
    {"0-1", {"performance_cores", "", 0, 1}, NULL, NULL},
    {"0-15", {"no_smt", "", 0, 1}, "0-7", ""},
    {"1,8-9", {"no_smt", "", 0, 1}, "1,8", "0"},
    {"0-5", {"numa:1", "", 0, 1}, "4-5", "1"},
    {"0-3", {"numa:1", "", 0, 1}, NULL, NULL},
    {"0-15", {"numa:2", "", 0, 1}, NULL, NULL},
    {"0-15", {"cpus:3,0,2", "", 0, 1}, "0,2-3", "0"},
    {"0-15", {"cpus:00,08-010", "", 0, 1}, "0,8-10", "0"},
    {"0-4", {"cpus:3-99999", "", 0, 1}, "3-4", ""},
    {"0-4", {"cpus:5", "", 0, 1}, NULL, NULL},
    {"0-15", {"inherit", "", 1, 2}, "4-7,12-15", ""},
    {"0-15", {"inherit", "", 1, 3}, "2-4,10-12", ""},
    {"0-15", {"inherit", "", 1, 16}, "8", ""},
    {"0-15", {"one_core", "", 3, 4}, "6", "1"},
    {"0-15", {"no_smt", "", 1, 4}, "2-3", "0"},
    {"0-15", {"numa:1", "", 0, 2}, "4-5,12-13", "1"},
    {"2-3", {"inherit", "", 1, 4}, "2", ""},
    {"2-3", {"inherit", "", 2, 4}, "3", ""},
};

START_TEST(affinities_give_their_cores_and_nodes)
{
    gt_host *host = open_recorded_host();
    hwloc_bitmap_list_sscanf(host->inherited, placements[_i].inherited);
    gt_binding binding;
    const bool found =
        gt_host_resolve(host, test_arena(), &placements[_i].placement, &binding, &error);
    gt_host_free(host);
    ck_assert_pstr_eq(found ? binding.cpus : NULL, placements[_i].cpus);
    if (found) {
        ck_assert_str_eq(binding.nodes, placements[_i].nodes);
    } else {
        ck_assert_int_eq(error.kind, GT_ERROR_UNSUPPORTED);
        assert_contains(error.message, placements[_i].inherited);
    }
}
END_TEST

static const char *offered(const gt_host *host)
{
    gt_values values = {0};
    gt_host_affinities(host, test_arena(), &values);
    gt_text text = {.arena = test_arena()};
    for (size_t i = 0; i < values.count; i++)
        gt_text_format(&text, "%s ", values.items[i].string);
    return gt_text_string(&text);
}

START_TEST(a_machine_is_described_within_the_mask)
{
    gt_host *host = open_recorded_host();
    ck_assert_str_eq(
        offered(host),
        "inherit one_core one_cache device_local performance_cores no_smt numa:0 numa:1 ");
    hwloc_bitmap_list_sscanf(host->inherited, "0-1");
    ck_assert_str_eq(offered(host), "inherit one_core one_cache device_local no_smt numa:0 ");
    gt_machine machine = {0};
    gt_host_describe(host, test_arena(), &machine);
    ck_assert_str_eq(machine.cpu, "Made Up 9000");
    ck_assert_str_eq(machine.inherited_cpus, "0-1");
    ck_assert_uint_eq(machine.inherited_count, 2);
    ck_assert_uint_eq(machine.allowed_count, 16);
    ck_assert_uint_eq(machine.numa_nodes, 2);
    ck_assert_str_eq(gt_host_cpus_near(host, test_arena(), CARD), "4-7,12-15");
    ck_assert_str_eq(gt_host_cpus_near(host, test_arena(), "0000:01:00.0"), "0-15");
    gt_host_free(host);
}
END_TEST

static const struct {
    const char *inherited;
    const char *summary; /* NULL: silent */
} masks[] = {{"0-3", "runs on cores far"}, {"0-15", "may run on cores far"}, {"4-5,12", NULL}};

START_TEST(cores_of_another_node_than_the_card_are_found)
{
    gt_host *host = open_recorded_host();
    hwloc_bitmap_list_sscanf(host->inherited, masks[_i].inherited);
    gt_device_info card = {
        .label = "Card", .pci = CARD, .near_cpus = gt_host_cpus_near(host, test_arena(), CARD)};
    gt_machine machine = {.devices = &card, .device_count = 1};
    gt_host_describe(host, test_arena(), &machine);
    gt_host_free(host);
    gt_advisor advisor = {.arena = test_arena(), .evidence = &(gt_evidence){.machine = &machine}};
    gt_rule_remote_numa(&advisor);
    ck_assert_uint_eq(advisor.advice.finding_count, masks[_i].summary != NULL);
    if (masks[_i].summary != NULL) {
        assert_contains(advisor.advice.findings[0].summary, masks[_i].summary);
        assert_contains(advisor.advice.findings[0].action, "--physcpubind=4-7,12-15 ");
    }
}
END_TEST

START_TEST(a_machine_known_only_by_its_count_of_cores_takes_every_affinity)
{
    gt_host *host = open_host("HWLOC_SYNTHETIC", "pu:4");
    static const char *const values[] = {"one_cache", "no_smt", "performance_cores", "numa:0"};
    const gt_placement placement = {values[_i], CARD, 1, 2};
    gt_binding binding;
    ck_assert(gt_host_resolve(host, test_arena(), &placement, &binding, &error));
    ck_assert_str_eq(binding.cpus, "2-3");
    ck_assert_uint_eq(binding.cpu_count, 2);
    ck_assert_str_eq(binding.nodes, "");
    gt_host_free(host);
}
END_TEST

static void *wait_for_lock(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

START_TEST(binding_reaches_every_thread_and_is_inherited)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, wait_for_lock, &lock), 0);
    gt_host *host = gt_host_new(&error);
    gt_binding binding;
    const gt_placement last_core = {"one_core", "", 1, 2};
    ck_assert(gt_host_resolve(host, test_arena(), &last_core, &binding, &error));
    ck_assert(gt_host_bind(host, &binding, &error));
    cpu_set_t cpus;
    ck_assert_int_eq(pthread_getaffinity_np(other, sizeof cpus, &cpus), 0);
    ck_assert_int_eq(CPU_COUNT(&cpus), 1);
    ck_assert(CPU_ISSET(atoi(binding.cpus), &cpus));
    pthread_mutex_unlock(&lock);
    pthread_join(other, NULL);

    gt_host *bound = gt_host_new(&error);
    ck_assert_str_eq(gt_set_text(test_arena(), bound->inherited), binding.cpus);
    gt_host_free(bound);
    gt_host_free(host);
}
END_TEST

START_TEST(cgroup_2_gives_the_tightest_ancestor)
{
    const char *root = gt_folder_make_named(test_arena(), "gputune-", &error);
    put_file(root, "proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    gt_limits limits = gt_system_limits(root);
    ck_assert_double_eq(limits.cpu_quota, 0);
    ck_assert_uint_eq(limits.memory_bytes, 8192000);

    put_file(root, "proc/self/cgroup", "0::/job/step\n");
    put_file(root, "proc/self/mountinfo", "30 2 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n");
    put_file(root, "cg/job/step/cpu.max", "max 100000\n");
    put_file(root, "cg/job/step/memory.max", "max\n");
    put_file(root, "cg/job/cpu.max", "150000 100000\n");
    put_file(root, "cg/job/memory.max", "5000\n");
    put_file(root, "cg/job/memory.current", "3000\n");
    put_file(root, "cg/job/memory.stat", "anon 1\ninactive_file 500\nactive_file 20\n");
    put_file(root, "cg/cpu.max", "400000 100000\n");
    limits = gt_system_limits(root);
    ck_assert_double_eq(limits.cpu_quota, 1.5);
    ck_assert_uint_eq(limits.memory_bytes, 2520);

    put_file(root, "cg/job/memory.high", "4000\n");
    ck_assert_uint_eq(gt_system_limits(root).memory_bytes, 1520);
    put_file(root, "cg/job/memory.high", "2000\n"); /* 0 would be taken for unknown */
    ck_assert_uint_eq(gt_system_limits(root).memory_bytes, 1);
    gt_folder_remove(root);
}
END_TEST

START_TEST(cgroup_1_is_read_inside_a_container)
{
    const char *root = gt_folder_make_named(test_arena(), "gputune-", &error);
    put_file(root, "proc/self/cgroup", "5:cpuset:/x\n4:memory:/box/in\n3:cpu,cpuacct:/box\n0::/\n");
    put_file(root, "proc/self/mountinfo",
             "31 2 0:27 /box /cg/cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
             "32 2 0:28 /box /cg/memory ro - cgroup cgroup rw,memory\n");
    put_file(root, "cg/cpu/cpu.cfs_quota_us", "-1\n");
    put_file(root, "cg/cpu/cpu.cfs_period_us", "100000\n");
    put_file(root, "cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
    gt_limits limits = gt_system_limits(root);
    ck_assert_double_eq(limits.cpu_quota, 0);
    ck_assert_uint_eq(limits.memory_bytes, UINT64_MAX);

    put_file(root, "cg/cpu/cpu.cfs_quota_us", "50000\n");
    put_file(root, "cg/memory/in/memory.limit_in_bytes", "4096\n");
    put_file(root, "cg/memory/in/memory.usage_in_bytes", "1000\n");
    limits = gt_system_limits(root);
    gt_folder_remove(root);
    ck_assert_double_eq(limits.cpu_quota, 0.5);
    ck_assert_uint_eq(limits.memory_bytes, 3096);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, affinities_give_their_cores_and_nodes, 0, GT_COUNT(placements));
    tcase_add_test(tests, a_machine_is_described_within_the_mask);
    tcase_add_loop_test(tests, cores_of_another_node_than_the_card_are_found, 0, GT_COUNT(masks));
    tcase_add_loop_test(tests, a_machine_known_only_by_its_count_of_cores_takes_every_affinity, 0,
                        4);
    tcase_add_test(tests, binding_reaches_every_thread_and_is_inherited);
    tcase_add_test(tests, cgroup_2_gives_the_tightest_ancestor);
    tcase_add_test(tests, cgroup_1_is_read_inside_a_container);
    return "host";
}
