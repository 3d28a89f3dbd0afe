/* The search on a workload's own space, under random rules. */
#include <math.h>

#include "base/pcg32.h"
#include "scratch_files.h"
#include "search/search.h"
#include "sweep/sweep.h"

enum {
    SIDE = 4,
    TURNS = 8
};

typedef struct rules {
    int weight;
    int most;
    int modulus;
} rules;

static bool permit(rules these, int a, int b, int c)
{
    return a * these.weight + b * c <= these.most && (a == 1 || (b + c) % these.modulus != 0);
}

static int number(const gt_setting *setting, const char *name)
{
    return (int)gt_setting_get(setting, name)->integer;
}

START_TEST(it_proposes_all_that_the_rules_permit_and_nothing_else)
{
    gt_pcg32 random = gt_pcg32_seeded((uint64_t)_i, 1);
    rules these = {.weight = 1 + (int)gt_pcg32_below(&random, 4)};
    these.most = 6 + (int)gt_pcg32_below(&random, 12);
    these.modulus = 2 + (int)gt_pcg32_below(&random, 3);
    const gt_workload *workload = workload_from(
        "command: {run: 'app {a} {b} {c}'}\nsweep: {affinity: inherit}\n"
        "parameters: {a: &all {from: 1, to: %d}, b: *all, c: *all}\nconstants: {area: b * c}\n"
        "where: [a * %d + area <= %d, a == 1 || (b + c) %% %d]\n",
        SIDE, these.weight, these.most, these.modulus);
    gt_error error;
    gt_host *host = gt_host_new(&error);
    gt_sweep sweep;
    assert_ok(gt_sweep_init(&sweep, test_arena(), workload, &(gt_machine){0}, host,
                            &(gt_overrides){0}, &error),
              error);
    int left = 0;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        left += permit(these, 1 + i % SIDE, 1 + i / SIDE % SIDE, 1 + i / SIDE / SIDE);
    gt_search *search = gt_search_new(&sweep.space, (uint64_t)_i);
    for (gt_point point; gt_search_ask(search, &point); left--) {
        const gt_setting setting = gt_space_setting(&sweep.space, &point);
        const int a = number(&setting, "a");
        const int b = number(&setting, "b");
        const int c = number(&setting, "c");
        ck_assert_msg(permit(these, a, b, c), "a=%d b=%d c=%d", a, b, c);
        /* The best settings lie beyond the rules, which draws the search towards them. */
        gt_search_tell(search, &point, gt_pcg32_below(&random, 8) == 0 ? NAN : 1.0 / (a * b * c));
    }
    ck_assert_int_eq(left, 0);
    gt_search_free(search);
    gt_host_free(host);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, it_proposes_all_that_the_rules_permit_and_nothing_else, 0, TURNS);
    return "where";
}
