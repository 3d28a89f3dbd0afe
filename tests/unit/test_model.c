#include <math.h>

#include "base/text.h"
#include "model/machine.h"
#include "scratch_files.h"

static const struct {
    const char *knob;
    const char *text;
    gt_engine engine;
    bool valid;
    const char *outcome;
} knob_values[] = {
    {"Transfer-Out", "Zero-Copy", GT_ENGINE_OPENCL, true, "zero_copy"},
    {"batch", "1e3", GT_ENGINE_CUDA, true, "1000"},
    {"affinity", "CPUS:0,2-3", GT_ENGINE_OPENCL, true, "cpus:0,2-3"},
    {"affinity", "numa:1", GT_ENGINE_COMMAND, true, "numa:1"},
    {"transfer", "AUTO", GT_ENGINE_COMMAND, true, "AUTO"},
    {"batch", "0.1", GT_ENGINE_COMMAND, true, "0.1"},
    {"transfer", "same", GT_ENGINE_OPENCL, false, "no value of transfer"},
    {"wait", "pol", GT_ENGINE_OPENCL, false, "Did you mean 'poll'?"},
    {"queues", "1025", GT_ENGINE_OPENCL, false, "from 1 to 1024"},
    {"affinity", "cpus:3-2", GT_ENGINE_COMMAND, false, "no value of affinity"},
    {"affinity", "cpus:1,", GT_ENGINE_OPENCL, false, "no value of affinity"},
    {"affinity", "numa:0-1", GT_ENGINE_OPENCL, false, "like numa:0"},
    {"copies", "2", GT_ENGINE_CUDA, false, "only to a command"},
    {"device", "", GT_ENGINE_OPENCL, false, "is empty"},
};

START_TEST(a_knob_checks_and_respells_its_value)
{
    gt_value value;
    gt_error error;
    const bool valid = gt_knob_parse(gt_knob_find(knob_values[_i].knob), knob_values[_i].engine,
                                     test_arena(), knob_values[_i].text, &value, &error);
    ck_assert(valid == knob_values[_i].valid);
    if (valid)
        ck_assert_str_eq(gt_value_text(test_arena(), value), knob_values[_i].outcome);
    else
        assert_contains(error.message, knob_values[_i].outcome);
}
END_TEST

START_TEST(settings_compare_by_name)
{
    const gt_setting a = setting_from("batch=2 transfer=mapped wait=sleep");
    const gt_setting b = setting_from("wait=sleep transfer=mapped batch=2.0");
    const gt_setting c = setting_from("batch=2 transfer=mapped wait=poll transfer_out=pinned");
    ck_assert(gt_setting_equal(&a, &b) && !gt_setting_equal(&a, &c));
    const gt_setting changes = gt_setting_changes(&c, &a);
    ck_assert_str_eq(gt_setting_text(test_arena(), &changes), "wait=poll transfer_out=pinned");
    ck_assert_int_eq(gt_setting_transfer_out(&a), GT_TRANSFER_MAPPED);
    ck_assert_int_eq(gt_setting_transfer_out(&c), GT_TRANSFER_PINNED);
    ck_assert(gt_setting_wait(&a) == GT_WAIT_SLEEP && gt_setting_flush(&a) == GT_FLUSH_EACH);
    ck_assert_int_eq(gt_setting_count(&a, GT_KNOB_QUEUES), 1);
    ck_assert(!gt_value_equal(gt_integer(2), gt_string("2")));
}
END_TEST

static gt_metrics measured(double throughput, double latency)
{
    gt_metrics metrics = {0};
    gt_metrics_put(&metrics, GT_THROUGHPUT, GT_UNIT_NONE, throughput);
    gt_metrics_put(&metrics, GT_LATENCY_P99, GT_UNIT_TIME, latency);
    return metrics;
}

static const char *broken_by(double throughput, double latency)
{
    const gt_goal goal = {GT_LATENCY_P99, GT_UNIT_TIME, false, measured(100, 10)};
    const gt_metrics metrics = measured(throughput, latency);
    const gt_metric *limit = gt_goal_broken_limit(&goal, &metrics);
    return limit != NULL ? gt_arena_copy(test_arena(), limit->name) : NULL;
}

START_TEST(the_limit_missed_by_most_is_the_broken_one)
{
    ck_assert_ptr_null(broken_by(100, 10));
    ck_assert_pstr_eq(broken_by(99, 1), GT_THROUGHPUT);
    ck_assert_pstr_eq(broken_by(50, 30), GT_LATENCY_P99);
    ck_assert_pstr_eq(broken_by(20, 30), GT_THROUGHPUT);
    ck_assert_pstr_eq(broken_by(1, NAN), GT_LATENCY_P99);
}
END_TEST

START_TEST(gain_follows_the_goal_s_direction)
{
    const gt_goal fast = {GT_THROUGHPUT, .maximize = true};
    const gt_goal prompt = {GT_LATENCY_P99, .maximize = false};
    const gt_metrics a = measured(300, 20);
    const gt_metrics b = measured(100, 10);
    const gt_metrics odd = measured(-5, NAN);
    ck_assert_double_eq(gt_goal_gain(&fast, &a, &b), 3);
    ck_assert_double_eq(gt_goal_gain(&prompt, &a, &b), 0.5);
    ck_assert_double_lt(gt_goal_gain(&fast, &odd, &b), 1);
    ck_assert_double_nan(gt_goal_gain(&prompt, &odd, &b));
}
END_TEST

static gt_device_info device(gt_device_type type, const char *name, const char *platform,
                             const char *pci)
{
    return (gt_device_info){GT_ENGINE_OPENCL, type, name, platform, "1", pci, .uuid = ""};
}

static const char *const selections[][2] = {
    {NULL, "RTX 3060;RTX 3060 Ti;Iris (Intel);Iris (rusticl);Xeon;"},
    {"GPU", "RTX 3060;RTX 3060 Ti;Iris (Intel);Iris (rusticl);"},
    {"rtx", "RTX 3060;RTX 3060 Ti;"},
    {"RTX 3060", "RTX 3060;"},
    {"rusticl", "Iris (rusticl);"},
    {"pocl", "Xeon;"},
    {"03:00.0", "0000:03:00.0;"},
    {"00000000:03:00.0", "0000:03:00.0;"},
    {"0001:03:00.0", ""},
    {"GPU-AB-12", "ab-12;"},
    {"accelerator", ""},
};

START_TEST(a_selector_stands_for_devices_in_order_of_preference)
{
    gt_device_info devices[] = {
        device(GT_DEVICE_CPU, "Xeon", "Portable Computing Language", ""),
        device(GT_DEVICE_INTEGRATED_GPU, "Iris", "rusticl", ""),
        device(GT_DEVICE_INTEGRATED_GPU, "Iris", "Intel", "0000:00:02.0"),
        device(GT_DEVICE_DISCRETE_GPU, "RTX 3060", "NVIDIA", "0000:03:00.0"),
        device(GT_DEVICE_DISCRETE_GPU, "RTX 3060 Ti", "NVIDIA", "0000:02:00.0"),
        device(GT_DEVICE_DISCRETE_GPU, "RTX 3060", "NVIDIA", "0000:01:00.0"),
    };
    devices[4].uuid = "ab-12";
    gt_machine machine = {.devices = devices, .device_count = GT_COUNT(devices)};
    gt_machine_order_devices(test_arena(), &machine);
    gt_values values = {0};
    gt_machine_select(test_arena(), &machine, GT_ENGINE_OPENCL, selections[_i][0], &values);
    gt_text text = {.arena = test_arena()};
    for (size_t i = 0; i < values.count; i++)
        gt_text_format(&text, "%s;", values.items[i].string);
    ck_assert_str_eq(gt_text_string(&text), selections[_i][1]);
    ck_assert_str_eq(gt_machine_device(&machine, GT_ENGINE_OPENCL, "rtx")->pci, "0000:01:00.0");
    ck_assert_ptr_null(gt_machine_device(&machine, GT_ENGINE_CUDA, selections[_i][0]));
}
END_TEST

START_TEST(every_point_is_visited_once_and_found_again)
{
    gt_value batches[] = {gt_integer(8), gt_real(0.5), gt_integer(2)};
    gt_value waits[] = {gt_string("poll"), gt_string("block")};
    gt_space space = {{{"batch", {batches, 3}}, {"wait", {waits, 2}}}, .axis_count = 2};
    gt_axis_sort(&space.axes[0]);
    gt_axis_sort(&space.axes[1]);
    gt_text visited = {.arena = test_arena()};
    gt_point point = {0};
    gt_point found;
    do {
        const gt_setting setting = gt_space_setting(&space, &point);
        ck_assert(gt_space_locate(&space, &setting, &found) && gt_point_equal(&point, &found));
        gt_text_format(&visited, "%g%c ", gt_value_number(setting.choices[0].value),
                       setting.choices[1].value.string[0]);
    } while (gt_space_next(&space, &point));
    ck_assert_str_eq(gt_text_string(&visited), "0.5p 0.5b 2p 2b 8p 8b ");
    ck_assert_double_eq(gt_space_size(&space), 6);
    const gt_setting outside = setting_from("batch=3 wait=poll");
    ck_assert(!gt_space_locate(&space, &outside, &found));
    ck_assert(gt_space_axis(&space, "wait") == 1 && gt_space_axis(&space, "flush") == 2);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_knob_checks_and_respells_its_value, 0, GT_COUNT(knob_values));
    tcase_add_test(tests, settings_compare_by_name);
    tcase_add_test(tests, the_limit_missed_by_most_is_the_broken_one);
    tcase_add_test(tests, gain_follows_the_goal_s_direction);
    tcase_add_loop_test(tests, a_selector_stands_for_devices_in_order_of_preference, 0,
                        GT_COUNT(selections));
    tcase_add_test(tests, every_point_is_visited_once_and_found_again);
    return "model";
}
