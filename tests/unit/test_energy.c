/* Energy counters in sysfs, and the power that their steps give. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "scratch_files.h"
#include "trials/meter.h"

#define HWMON "sys/bus/pci/devices/0000:03:00.0/hwmon/hwmon4/"
#define RAPL "sys/class/powercap/intel-rapl:"

START_TEST(packages_count_once_and_wrap_round)
{
    put_text(RAPL "0/name", "package-0\n");
    put_text(RAPL "0/energy_uj", "99000000\n");
    put_text(RAPL "0/max_energy_range_uj", "100000000\n");
    put_text(RAPL "0:0/name", "core\n");
    put_text(RAPL "0:0/energy_uj", "5\n");
    put_text(RAPL "1/name", "psys\n");
    put_text(RAPL "1/energy_uj", "5\n");
    put_text(RAPL "2/name", "package-1\n"); /* which can't be read */
    size_t count = 0;
    gt_energy_file *file = gt_energy_of_packages(test_arena(), ".", &count);
    ck_assert_uint_eq(count, 1);
    ck_assert_double_eq(gt_energy_read(file, GT_SECOND), 0);
    put_text(RAPL "0/energy_uj", "2000000\n");
    ck_assert_double_eq_tol(gt_energy_read(file, 2 * GT_SECOND), 3, 1e-9);
}
END_TEST

START_TEST(a_card_tells_its_energy_or_else_its_power)
{
    ck_assert_ptr_null(gt_energy_of_card(test_arena(), ".", "0000:03:00.0"));
    put_text(HWMON "power1_average", "100000000\n");
    gt_energy_file *file = gt_energy_of_card(test_arena(), ".", "0000:03:00.0");
    gt_energy_read(file, GT_SECOND);
    put_text(HWMON "power1_average", "200000000\n");
    ck_assert_double_eq_tol(gt_energy_read(file, 3 * GT_SECOND), 300, 1e-9);

    put_text(HWMON "energy1_input", "7000000\n");
    file = gt_energy_of_card(test_arena(), ".", "0000:03:00.0");
    gt_energy_read(file, GT_SECOND);
    put_text(HWMON "energy1_input", "9500000\n");
    ck_assert_double_eq_tol(gt_energy_read(file, 9 * GT_SECOND), 2.5, 1e-9);
}
END_TEST

/* The card idles at 50 W, but for half a second at 300. The second time, the record has wrapped. */
START_TEST(only_whole_steps_inside_a_window_count)
{
    const int64_t step_ns = 100 * GT_MS;
    const int64_t busy = _i == 0 ? 10 : GT_STEPS_KEPT - 2;
    gt_counter_steps *steps = GT_NEW(test_arena(), gt_counter_steps, 1);
    double joules = 0;
    for (int64_t step = 0; step < busy + 20; step++) {
        gt_counter_steps_add(steps, step * step_ns, joules);
        joules += step >= busy && step < busy + 5 ? 30 : 5;
    }
    const int64_t from_ns = busy * step_ns - 90 * GT_MS;
    ck_assert_double_eq_tol(gt_counter_steps_watts(steps, from_ns, from_ns + 680 * GT_MS), 300,
                            1e-6);
    ck_assert_double_nan(gt_counter_steps_watts(steps, from_ns, from_ns + 150 * GT_MS));
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, packages_count_once_and_wrap_round);
    tcase_add_test(tests, a_card_tells_its_energy_or_else_its_power);
    tcase_add_loop_test(tests, only_whole_steps_inside_a_window_count, 0, 2);
    return "energy";
}
