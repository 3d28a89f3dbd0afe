/* What is read of the machine's state, from made-up trees of /proc, /sys and /etc. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "engines/cuda/code.h"
#include "host/caches.h"
#include "host/card.h"
#include "host/drivers.h"
#include "host/surroundings.h"
#include "host/watch.h"
#include "model/cpus.h"
#include "scratch_files.h"

#define PUT(path, ...) put_text((path), gt_arena_format(test_arena(), __VA_ARGS__))
#define BRIDGE "sys/devices/pci0000:00/0000:00:01.0"
#define CARD BRIDGE "/0000:01:00.0"

START_TEST(lists_of_cores_are_counted)
{
    ck_assert_uint_eq(gt_cpus_count("0-3,8"), 5);
    ck_assert_uint_eq(gt_cpus_count("2,2,1-3"), 3);
    ck_assert_uint_eq(gt_cpus_count(""), 0);
    ck_assert_uint_eq(gt_cpus_shared("0-3,8", "3-9"), 2);
}
END_TEST

/* Beyond any real process number, so that none is the caller's. */
enum {
    LEADER = 5000000
};

static void put_thread(int process, int thread, int group, char state, const char *schedstat)
{
    const char *stat = gt_arena_format(test_arena(), "%d (a) b) %c 1 %d 0", thread, state, group);
    const char *folder = gt_arena_format(test_arena(), "proc/%d/task/%d", process, thread);
    put_text(gt_arena_format(test_arena(), "proc/%d/stat", process), stat);
    put_text(gt_path_join(test_arena(), folder, "stat"), stat);
    if (schedstat != NULL)
        put_text(gt_path_join(test_arena(), folder, "schedstat"), schedstat);
}

static void put_counters(int idle_ticks, int busy_ticks, int periods, int stopped)
{
    PUT("proc/stat",
        "cpu  9 9 9 9 9 9 9 9\ncpu0 0 0 0 %d 0 0 0 0\ncpu1 %d 0 0 %d 0 0 0 0\nintr 1\n",
        7 * idle_ticks, busy_ticks, idle_ticks);
    put_text("proc/self/cgroup", "0::/\n");
    put_text("proc/self/mountinfo", "30 20 0:26 / /cg rw - cgroup2 cgroup2 rw\n");
    put_text("cg/cpu.max", "50000 100000\n");
    PUT("cg/cpu.stat", "nr_periods %d\nnr_throttled %d\n", periods, stopped);
    PUT("sys/devices/system/cpu/cpu1/thermal_throttle/core_throttle_count", "%d\n", stopped);
}

static void look(gt_watch *watch, int64_t now_ns)
{
    ck_assert_int_gt(gt_watch_look(watch, &(pid_t){LEADER}, 1, now_ns), now_ns);
}

START_TEST(waiting_load_and_stops_are_differences)
{
    put_counters(1000, 1000, 50, 10);
    put_thread(LEADER, LEADER, LEADER, 'R', "7000000000 9000000000 5");
    put_thread(LEADER, LEADER + 1, LEADER, 'S', "1000000000 1000000000 5");
    gt_watch *watch = gt_watch_begin(test_arena(), ".", "1", 0);
    look(watch, 0);
    put_counters(1010, 1090, 60, 14);
    put_thread(LEADER, LEADER, LEADER, 'R', "7300000000 9700000000 9");
    put_thread(LEADER + 2, LEADER + 2, LEADER, 'R', "200000000 500000000 9");     /* a new child */
    put_thread(LEADER + 3, LEADER + 3, LEADER + 3, 'R', "400000000 600000000 9"); /* a stranger */
    look(watch, GT_SECOND);
    gt_observed seen = {0};
    gt_watch_end(watch, 500 * GT_MS, GT_SECOND, test_arena(), &seen);
    ck_assert_uint_eq(seen.threads, 2);
    ck_assert(!seen.waiting_sampled);
    ck_assert_double_eq_tol(seen.waiting.value, 1.2, 1e-9);
    ck_assert_double_eq_tol(seen.other_cores.value, 0.4, 1e-9);
    ck_assert_double_eq_tol(seen.quota_stops.value, 0.4, 1e-9);
    ck_assert_double_eq(seen.cpu_overheats.value, 4);
}
END_TEST

START_TEST(busy_threads_are_judged_by_their_own_masks)
{
    put_counters(0, 0, 0, 0);
    gt_watch *watch = gt_watch_begin(test_arena(), ".", "0-7", 0);
    for (int i = 0; i < 2; i++) {
        for (int thread = 0; thread < 3; thread++) {
            const bool busy = thread > 0 && i > 0;
            put_thread(LEADER, LEADER + thread, LEADER, 'R',
                       busy ? "500000000 500000000 9" : "1 1 1");
            PUT(gt_arena_format(test_arena(), "proc/%d/task/%d/status", LEADER, LEADER + thread),
                "Cpus_allowed:\tff\nCpus_allowed_list:\t%s\n", busy ? "3" : "0-7");
        }
        look(watch, i * GT_SECOND);
    }
    gt_observed seen = {0};
    gt_watch_end(watch, 0, GT_SECOND, test_arena(), &seen);
    ck_assert_str_eq(seen.cpus, "3");
    ck_assert_uint_eq(seen.threads, 2);
}
END_TEST

START_TEST(a_sandbox_with_no_accounts_has_its_states_sampled)
{
    put_text("proc/stat", "cpu  0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0\n");
    gt_watch *watch = gt_watch_begin(test_arena(), ".", "0", 0);
    for (int i = 0; i < 2; i++) {
        for (int thread = 0; thread < 4; thread++)
            put_thread(LEADER, LEADER + thread, LEADER, thread < 2 + i ? 'R' : 'S', NULL);
        look(watch, i * GT_SECOND);
    }
    gt_observed seen = {0};
    gt_watch_end(watch, 0, GT_SECOND, test_arena(), &seen);
    ck_assert(seen.waiting_sampled);
    ck_assert_uint_eq(seen.threads, 3);
    ck_assert_double_eq(seen.waiting.value, 1.5);
    ck_assert(!seen.other_cores.known && !seen.quota_stops.known && !seen.cpu_overheats.known);
}
END_TEST

static void put_link(const char *folder, const char *which, const char *speed, int lanes)
{
    put_text(gt_arena_format(test_arena(), "%s/%s_link_speed", folder, which), speed);
    PUT(gt_arena_format(test_arena(), "%s/%s_link_width", folder, which), "%d\n", lanes);
}

static gt_observed glimpse(gt_card_history *history)
{
    gt_card card = {0};
    gt_observed seen = {0};
    gt_card_read(".", "0000:01:00.0", &card);
    gt_card_history_add(history, &card);
    gt_card_history_end(history, &seen);
    return seen;
}

START_TEST(a_card_is_read_at_its_best_and_its_narrowest)
{
    gt_card_history history = {0};
    put_text("sys/bus/pci/devices/other", "");
    ck_assert_int_eq(symlink("../../../../" CARD, "sys/bus/pci/devices/0000:01:00.0"), 0);
    put_link(CARD, "current", "Unknown\n", 255);
    put_link(CARD, "max", "16.0 GT/s PCIe\n", 16);
    gt_observed seen = glimpse(&history);
    ck_assert(seen.link.lanes == 0 && !seen.hot.known && !seen.capped.known);

    put_link(CARD, "current", "16.0 GT/s PCIe\n", 16);
    put_link(BRIDGE, "current", "8.0 GT/s PCIe\n", 4);
    put_text(CARD "/hwmon/hwmon3/temp1_input", "99500\n");
    put_text(CARD "/hwmon/hwmon3/temp1_crit", "100000\n");
    glimpse(&history);
    put_link(BRIDGE, "current", "2.5 GT/s PCIe\n", 4);
    put_text(CARD "/hwmon/hwmon3/temp1_input", "60000\n");
    seen = glimpse(&history);
    ck_assert(seen.link.generation == 3 && seen.link.lanes == 4);
    ck_assert(seen.top_link.generation == 4 && seen.top_link.lanes == 16);
    ck_assert_double_eq(seen.hot.value, 0.5);
    ck_assert(!seen.capped.known);
}
END_TEST

#define OUTER CARD
#define INNER OUTER "/0000:02:00.0"
#define GPU INNER "/0000:03:00.0"

START_TEST(a_cards_link_is_that_of_its_own_switch)
{
    static const struct {
        const char *vendor;
        const char *speed;
        int lanes;
    } cards[] = {{"0x1002\n", "16.0 GT/s PCIe\n", 16}, {"0x8086\n", "2.5 GT/s PCIe\n", 1}};
    static const char *const folders[] = {BRIDGE, OUTER, INNER, GPU};
    for (size_t i = 0; i < GT_COUNT(folders); i++) {
        put_text(gt_path_join(test_arena(), folders[i], "vendor"),
                 i == 0 ? "0x8086\n" : cards[_i].vendor);
        const char *speed = i < 2 ? "16.0 GT/s PCIe\n" : cards[_i].speed;
        put_link(folders[i], "current", speed, i < 2 ? 8 : cards[_i].lanes);
        put_link(folders[i], "max", speed, i < 2 ? 8 : cards[_i].lanes);
    }
    put_text(GPU "/hwmon/hwmon1/power1_input", "199000000\n");
    put_text(GPU "/hwmon/hwmon1/power1_cap", "200000000\n");
    put_text("sys/bus/pci/devices/other", "");
    ck_assert_int_eq(symlink("../../../../" GPU, "sys/bus/pci/devices/0000:03:00.0"), 0);
    gt_card card = {0};
    gt_card_read(".", "0000:03:00.0", &card);
    ck_assert(card.link.generation == 4 && card.link.lanes == 8);
    ck_assert(card.top_link.generation == 4 && card.top_link.lanes == 8);
    ck_assert(card.capped.known && card.capped.value == 1);

    put_text(OUTER "/vendor", "0x1000\n"); /* a switch on the board */
    gt_card_read(".", "0000:03:00.0", &card);
    ck_assert_uint_eq(card.top_link.lanes, cards[_i].lanes);
}
END_TEST

START_TEST(a_domain_is_found_unless_two_have_that_place)
{
    put_text("sys/bus/pci/drivers/amdgpu/0002:c1:00.0", "");
    put_text("sys/bus/pci/drivers/nvme/0000:c1:00.0", "");
    ck_assert_str_eq(gt_card_find(test_arena(), ".", "amdgpu", "c1:00.0"), "0002:c1:00.0");
    put_text("sys/bus/pci/drivers/amdgpu/0003:c1:00.0", "");
    ck_assert_str_eq(gt_card_find(test_arena(), ".", "amdgpu", "c1:00.0"), "");
}
END_TEST

START_TEST(only_the_machines_own_battery_counts)
{
    put_text("sys/class/power_supply/mouse/status", "Discharging\n");
    put_text("sys/class/power_supply/mouse/scope", "Device\n");
    ck_assert(!gt_is_on_battery("."));
    put_text("sys/class/power_supply/BAT0/status", "Discharging\n");
    ck_assert(gt_is_on_battery("."));
    put_text("sys/class/power_supply/AC/type", "Mains\n");
    put_text("sys/class/power_supply/AC/online", "1\n");
    ck_assert(!gt_is_on_battery("."));
}
END_TEST

static const struct {
    const char *entry; /* a file that names the library, or NULL */
    const char *variable;
    const char *value;
    const char *cause; /* NULL: it is registered */
} loaders[] = {
    {NULL, "OCL_ICD_VENDORS", "", "No .icd file"},
    {"etc/OpenCL/vendors/n.icd", "OCL_ICD_VENDORS", "", NULL},
    {"etc/OpenCL/vendors/n.icd.off", "OCL_ICD_VENDORS", "", "No .icd file"},
    {"etc/OpenCL/vendors/n.icd", "OCL_ICD_VENDORS", "/mine", "OCL_ICD_VENDORS leaves it out"},
    {"etc/OpenCL/vendors/n.icd", "OPENCL_VENDOR_PATH", "/mine", "OPENCL_VENDOR_PATH leaves"},
    {"etc/OpenCL/vendors/n.icd", "OCL_ICD_VENDORS", "n.icd", NULL},
    {"mine/n.icd", "OCL_ICD_VENDORS", "/mine/", NULL},
    {NULL, "OCL_ICD_VENDORS", "libnvidia-opencl.so.1", NULL},
    {NULL, "OCL_ICD_FILENAMES", "libnvidia-opencl.so.1", "Only OCL_ICD_FILENAMES"},
};

START_TEST(a_driver_that_no_entry_names_is_found)
{
    ck_assert_int_eq(clearenv(), 0);
    setenv(loaders[_i].variable, loaders[_i].value, 1);
    put_text("usr/lib/x86_64-linux-gnu/libnvidia-opencl.so.1", "");
    put_text("usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so", ""); /* with no such GPU */
    put_text("dev/nvidiactl", "");
    if (loaders[_i].entry != NULL)
        put_text(loaders[_i].entry, "libnvidia-opencl.so.1\n");
    gt_device_info card = {.engine = GT_ENGINE_OPENCL, .platform = "NVIDIA CUDA"};
    gt_machine machine = {.devices = &card, .device_count = 1};
    gt_drivers_find_unlisted(test_arena(), ".", &machine);
    ck_assert_uint_eq(machine.unlisted_count, 0);
    card.engine = GT_ENGINE_CUDA;
    gt_drivers_find_unlisted(test_arena(), ".", &machine);
    ck_assert_uint_eq(machine.unlisted_count, loaders[_i].cause != NULL);
    if (loaders[_i].cause == NULL)
        return;
    assert_contains(machine.unlisted[0].cause, loaders[_i].cause);
    assert_contains(machine.unlisted[0].remedy,
                    machine.unlisted[0].deliberate
                        ? "Unset"
                        : "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd");
}
END_TEST

START_TEST(rusticl_is_found_installed_but_not_enabled)
{
    ck_assert_int_eq(clearenv(), 0);
    put_text("etc/OpenCL/vendors/rusticl.icd", "libRusticlOpenCL.so.1\n");
    gt_machine machine = {0};
    gt_drivers_find_unlisted(test_arena(), ".", &machine);
    ck_assert_uint_eq(machine.unlisted_count, 0);
    put_text("sys/bus/pci/drivers/amdgpu/0000:03:00.0", "");
    gt_drivers_find_unlisted(test_arena(), ".", &machine);
    ck_assert_uint_eq(machine.unlisted_count, 1);
    ck_assert_str_eq(machine.unlisted[0].remedy, "Set RUSTICL_ENABLE=radeonsi.");
}
END_TEST

START_TEST(advice_names_no_folder_of_the_users)
{
    ck_assert_int_eq(clearenv(), 0);
    setenv("LD_LIBRARY_PATH", "/private:/other", 1);
    put_text("private/intel-opencl/libigdrcl.so", "");
    put_text("sys/bus/pci/drivers/xe/0001:03:00.0", "");
    gt_machine machine = {0};
    gt_drivers_find_unlisted(test_arena(), ".", &machine);
    ck_assert_uint_eq(machine.unlisted_count, 1);
    assert_contains(machine.unlisted[0].remedy, "echo ITS_FOLDER/intel-opencl/libigdrcl.so >");
}
END_TEST

START_TEST(intels_older_driver_needs_its_folder_made)
{
    ck_assert_int_eq(clearenv(), 0);
    gt_device_info device = {.platform = "Intel(R) OpenCL HD Graphics"};
    gt_cache_inspect(test_arena(), &device);
    assert_contains(device.cache_fault, "only in ./cl_cache");
    put_text("cl_cache/kernel", "");
    gt_cache_inspect(test_arena(), &device);
    ck_assert_ptr_null(device.cache_fault);
    setenv("cl_cache_dir", "empty/cl_cache_dir", 1);
    gt_cache_inspect(test_arena(), &device);
    assert_contains(device.cache_remedy, "set cl_cache_dir");
    gt_caches_in(test_arena(), "empty", &(size_t){0});
    gt_cache_inspect(test_arena(), &device);
    ck_assert_ptr_null(device.cache_fault);
}
END_TEST

static const char *cache_fault(const char *variable, const char *value)
{
    gt_device_info device = {.platform = "NVIDIA CUDA"};
    setenv(variable, value, 1);
    gt_cache_inspect(test_arena(), &device);
    return device.cache_fault;
}

START_TEST(a_cache_that_is_off_or_unwritable_is_found)
{
    ck_assert_int_eq(clearenv(), 0);
    ck_assert_ptr_null(cache_fault("HOME", "not/made/yet"));
    assert_contains(cache_fault("HOME", "k.cl"), "$HOME/.nv/ComputeCache, can't be written");
    ck_assert_ptr_null(cache_fault("CUDA_CACHE_PATH", "."));
    ck_assert_ptr_null(cache_fault("CUDA_CACHE_DISABLE", "0"));
    assert_contains(cache_fault("CUDA_CACHE_DISABLE", "1"), "CUDA_CACHE_DISABLE turns");
    size_t count = 0;
    const gt_variable *variables = gt_caches_in(test_arena(), "empty", &count);
    for (size_t i = 0; i < count; i++)
        cache_fault(variables[i].name, variables[i].value);
    ck_assert_ptr_null(cache_fault("HOME", "k.cl"));
    ck_assert(gt_file_exists(getenv("MESA_SHADER_CACHE_DIR")));
}
END_TEST

START_TEST(saved_cuda_code_keeps_its_image_and_types)
{
    gt_parameter parameter = {GT_PARAMETER_VALUE, "n", "int", .bytes = 4};
    gt_cuda_entry entry = {"_Z1ki", "k", {true, &parameter, 1}};
    gt_text parcel = {.arena = test_arena()};
    gt_cuda_code_put(&parcel, &(gt_cuda_code){"k.cu", "a\0b", 3, &entry, 1});
    gt_bytes rest = {parcel.bytes, parcel.length};
    const gt_cuda_code code = gt_cuda_code_take(test_arena(), &rest);
    ck_assert(rest.length == 0 && code.image_bytes == 3 && code.entry_count == 1);
    ck_assert_mem_eq(code.image, "a\0b", 4);
    ck_assert_str_eq(code.entries[0].symbol, "_Z1ki");
    const gt_signature *signature = &code.entries[0].signature;
    ck_assert(signature->known && signature->count == 1 && signature->parameters[0].bytes == 4);
    ck_assert_str_eq(signature->parameters[0].type_name, "int");
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, lists_of_cores_are_counted);
    tcase_add_test(tests, waiting_load_and_stops_are_differences);
    tcase_add_test(tests, busy_threads_are_judged_by_their_own_masks);
    tcase_add_test(tests, a_sandbox_with_no_accounts_has_its_states_sampled);
    tcase_add_test(tests, a_card_is_read_at_its_best_and_its_narrowest);
    tcase_add_loop_test(tests, a_cards_link_is_that_of_its_own_switch, 0, 2);
    tcase_add_test(tests, a_domain_is_found_unless_two_have_that_place);
    tcase_add_test(tests, rusticl_is_found_installed_but_not_enabled);
    tcase_add_test(tests, advice_names_no_folder_of_the_users);
    tcase_add_test(tests, intels_older_driver_needs_its_folder_made);
    tcase_add_test(tests, only_the_machines_own_battery_counts);
    tcase_add_loop_test(tests, a_driver_that_no_entry_names_is_found, 0, GT_COUNT(loaders));
    tcase_add_test(tests, a_cache_that_is_off_or_unwritable_is_found);
    tcase_add_test(tests, saved_cuda_code_keeps_its_image_and_types);
    return "readers";
}
