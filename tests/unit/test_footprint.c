#include <string.h>

#include "scratch_files.h"
#include "sweep/sweep.h"

#define MIB "type: uchar, per_item: 1048576"
#define IN_AND_OUT(verify) "in: {role: input, " MIB "}, out: {role: output, " MIB verify "}"

/* At batch 4 with 2 in flight, each of `in` and `out` has 8 MiB on the device and 8 of staging. */
static const struct {
    const char *buffers;
    gt_trial_kind kind;
    bool shared;
    uint64_t host_mib;
    uint64_t device_mib;
    const char *refusal;
} cases[] = {
    /* 5 items of input, and their results twice */
    {IN_AND_OUT(""), GT_TRIAL_THROUGHPUT, false, 30, 1000, "31 MiB on the host, and 24 MiB"},
    {IN_AND_OUT(""), GT_TRIAL_THROUGHPUT, false, 40, 1000, NULL},
    {IN_AND_OUT(""), GT_TRIAL_THROUGHPUT, true, 40, 1000, "47 MiB on the host"},
    {IN_AND_OUT(""), GT_TRIAL_THROUGHPUT, false, 1000, 15, "16 MiB on the device, and 12 MiB"},
    /* 7 items of input, and three requests' results twice */
    {IN_AND_OUT(", verify: {across_batches: false}"), GT_TRIAL_THROUGHPUT, false, 40, 1000,
     "47 MiB on the host"},
    /* a constant's table, and the copy that is uploaded */
    {IN_AND_OUT("") ", w: {role: constant, type: uchar, count: 10485760}", GT_TRIAL_THROUGHPUT,
     false, 40, 1000, "51 MiB on the host"},
    /* the original that resets a buffer */
    {IN_AND_OUT(", init: {expr: i % 7}"), GT_TRIAL_THROUGHPUT, false, 1000, 15,
     "20 MiB on the device"},
    {IN_AND_OUT(""), GT_TRIAL_KERNELS, false, 1000, 15, "16 MiB on the device"},
};

START_TEST(all_that_a_worker_allocates_is_counted)
{
    gt_device_info device = {.name = "card",
                             .platform = "",
                             .pci = "",
                             .uuid = "",
                             .label = "card",
                             .memory_bytes = cases[_i].device_mib << 20,
                             .shares_host_memory = cases[_i].shared};
    const gt_machine machine = {
        .memory_bytes = cases[_i].host_mib << 20, .devices = &device, .device_count = 1};
    const gt_workload *workload = workload_from(ENGINE "buffers: {%s}\n" STEPS, cases[_i].buffers);
    gt_sweep sweep = {.arena = test_arena(),
                      .workload = workload,
                      .machine = &machine,
                      .scope = gt_scope_new(test_arena(), workload)};
    gt_request request = {.kind = cases[_i].kind, .setting = setting_from("batch=4")};
    gt_setting_put(&request.setting, "device", gt_string("card"));
    gt_setting_put(&request.setting, "in_flight",
                   gt_integer(request.kind == GT_TRIAL_KERNELS ? 1 : 2));
    gt_error why_not = {0};
    const bool fits = gt_sweep_memory_share(&sweep, &request, &why_not) <= 1;
    ck_assert_int_eq(fits, cases[_i].refusal == NULL);
    ck_assert_int_eq(gt_sweep_admits(&sweep, &request.setting, NULL),
                     fits || request.kind == GT_TRIAL_KERNELS);
    if (!fits)
        assert_contains(why_not.message, cases[_i].refusal);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, all_that_a_worker_allocates_is_counted, 0, GT_COUNT(cases));
    return "footprint";
}
