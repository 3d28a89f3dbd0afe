/* CUDA's timed queues, on the stand-in driver, whose clock moves 1 us for each command or event. */
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

#include "engines/cuda/cuda.h"
#include "suite.h"

static const gt_device_ops *const ops = &gt_cuda_ops;

/* Once loaded, it answers to the driver's name. */
static gt_device *open_stand_in(gt_error *error)
{
    char program[PATH_MAX];
    ck_assert_ptr_nonnull(realpath("/proc/self/exe", program));
    const char *folder = gt_path_folder(test_arena(), program);
    const char *path = gt_path_join(test_arena(), folder, "../cuda/libcuda.so.1");
    ck_assert_ptr_nonnull(dlopen(path, RTLD_NOW));
    unsetenv("CUDA_VISIBLE_DEVICES");
    gt_machine machine = {0};
    ck_assert(ops->list(test_arena(), &machine, error));
    ck_assert_str_eq(machine.devices[0].name, "Stand-in GPU");
    return ops->device_new(&machine.devices[0], error);
}

static void map_and_fill(gt_lane *lane, gt_memory *memory, gt_interval times[3])
{
    gt_error error;
    const uint8_t pattern = 7;
    void *host = NULL;
    ck_assert(ops->map(lane, memory, GT_ACCESS_READ, &host, &error));
    ck_assert(ops->unmap(lane, memory, host, &error));
    ck_assert(ops->fill(lane, memory, &pattern, 1, true, &error));
    ck_assert(ops->seal(lane, &error) && ops->wait(lane, &error));
    ck_assert(ops->take_times(lane, times, 3, &error));
    ck_assert(!ops->take_times(lane, times, 1, &error));
}

START_TEST(every_command_is_timed_on_one_clock)
{
    gt_error error;
    gt_device *device = open_stand_in(&error);
    const gt_memory_spec spec = {.transfer = GT_TRANSFER_ZERO_COPY, .bytes = 16};
    gt_memory *memory = ops->memory_new(device, &spec, &error);
    gt_queue *queues[] = {ops->queue_new(device, true, &error),
                          ops->queue_new(device, true, &error)};
    for (size_t i = 0; i < GT_COUNT(queues); i++) {
        gt_lane *lane = ops->lane_new(queues[i], GT_WAIT_BLOCK, GT_BLOCKING_NONE, &error);
        gt_interval times[3];
        map_and_fill(lane, memory, times);
        const int64_t before_ns = 8000 * (int64_t)i; /* six marks, the fill and the seal */
        ck_assert_int_eq(times[0].start_ns, before_ns + 1000);
        ck_assert_int_eq(times[1].start_ns, before_ns + 3000);
        ck_assert_int_eq(times[2].start_ns, before_ns + 5000);
        ck_assert_int_eq(times[2].end_ns, before_ns + 7000);
        ops->lane_free(lane);
        ops->queue_free(queues[i]);
    }
    ops->memory_free(memory);
    ops->device_free(device);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, every_command_is_timed_on_one_clock);
    return "cuda_times";
}
