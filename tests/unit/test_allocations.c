/* The request loop allocates nothing. The linker sends the product's own allocations here; the
 * driver's are its own affair. */
#include <stdatomic.h>

#include "base/clock.h"
#include "engines/opencl/opencl.h"
#include "engines/pipeline/pipeline.h"
#include "scratch_files.h"

static atomic_size_t allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
#define COUNTED(name, parameters, arguments)                                                       \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }

COUNTED(malloc, (size_t bytes), (bytes))
COUNTED(calloc, (size_t count, size_t bytes), (count, bytes))
COUNTED(realloc, (void *block, size_t bytes), (block, bytes))
COUNTED(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

static const char plain[] = "device=cpu batch=1 in_flight=2 queues=2 affinity=inherit "
                            "transfer=pageable transfer_out=same wait=block flush=each "
                            "host_threads=1";
static const char *const changes[] = {"batch=3", "transfer=pinned wait=sleep",
                                      "transfer=mapped flush=late", "transfer=host_ptr",
                                      "transfer=zero_copy host_threads=2"};

static void ignore(bool begins)
{
    (void)begins;
}

static gt_pipeline *open_pipeline(const gt_setting *baseline)
{
    gt_error error;
    gt_machine machine = {0};
    assert_ok(gt_opencl_ops.list(test_arena(), &machine, &error), error);
    gt_machine_order_devices(test_arena(), &machine);
    const gt_device_info *cpu = gt_machine_device(&machine, GT_ENGINE_OPENCL, "cpu");
    ck_assert_ptr_nonnull(cpu);
    put_text("k.cl", "kernel void twice(global const int *a, global int *b) {\n"
                     "    b[get_global_id(0)] = 2 * a[get_global_id(0)];\n}\n");
    const gt_workload *workload =
        workload_from(ENGINE "buffers:\n  a: {role: input, type: int, per_item: 64}\n"
                             "  b: {role: output, type: int, per_item: 64}\n"
                             "steps: [{kernel: twice, args: [a, b], global: batch * 64}]\n");
    const gt_pipeline_spec spec = {&gt_opencl_ops, cpu,   workload, "0", baseline, cpu, ".",
                                   ignore,         ignore};
    gt_pipeline *pipeline = gt_pipeline_new(&spec, &error);
    assert_ok(pipeline != NULL, error);
    return pipeline;
}

/* Those of one trial, whose window grows until it holds that many requests. */
static size_t count_allocations(gt_pipeline *pipeline, gt_request request, uint64_t *requests)
{
    for (request.window_ns = GT_US;; request.window_ns *= 4) {
        gt_error error;
        gt_result result;
        gt_histogram *latencies = GT_NEW(test_arena(), gt_histogram, 1);
        allocations = 0;
        const bool ok =
            gt_pipeline_run(pipeline, &request, test_arena(), &result, latencies, &error);
        const size_t count = allocations;
        assert_ok(ok, error);
        ck_assert(result.verified);
        if (result.requests >= *requests) {
            *requests = result.requests;
            return count;
        }
    }
}

START_TEST(more_requests_take_no_more_allocations)
{
    const gt_setting baseline = setting_from(plain);
    gt_pipeline *pipeline = open_pipeline(&baseline);
    for (size_t i = 0; i < GT_COUNT(changes); i++) {
        const gt_setting change = setting_from(changes[i]);
        gt_request request = {.setting = baseline};
        gt_setting_put_all(&request.setting, &change);
        uint64_t requests = 1;
        count_allocations(pipeline, request, &requests); /* builds, and makes the reference */
        const size_t few = count_allocations(pipeline, request, &requests);
        requests += 200;
        ck_assert_uint_gt(few, 0);
        ck_assert_uint_eq(count_allocations(pipeline, request, &requests), few);
    }
    gt_pipeline_free(pipeline);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, more_requests_take_no_more_allocations);
    return "allocations";
}
