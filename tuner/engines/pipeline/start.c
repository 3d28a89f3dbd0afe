#include "engines/pipeline/start.h"

#include <string.h>

#include "base/clock.h"

enum {
    LARGEST_BINARY_BYTES = 1 << 30,
    EMPTY_LAUNCHES = 201,
};

static bool time_first_launches(const gt_plan *plan, gt_startup *startup, gt_error *error)
{
    gt_launch_times times = {plan->arena, startup, 1};
    gt_resources resources;
    plan->pipeline->launch_times = &times;
    bool ok = gt_resources_init(&resources, plan, false, error) &&
              gt_slot_run(&resources.slots[0], 0, error);
    times.sign = -1;
    if (ok)
        gt_slot_check_inputs_kept(&resources.slots[0]);
    ok = ok && gt_slot_run(&resources.slots[0], 0, error);
    plan->pipeline->launch_times = NULL;
    gt_resources_release(&resources);
    for (size_t i = 0; i < startup->kernel_count; i++)
        startup->kernels[i].extra_ns = gt_max_ns(startup->kernels[i].extra_ns, 0);
    return ok;
}

/* After the launches, so that what the driver compiled for them is in it. A failure shows in the
 * start that needs the file. */
static void save_binaries(const gt_plan *plan, const char *path)
{
    gt_text serial = {.arena = plan->arena};
    gt_error ignored;
    if (gt_built_save(plan->pipeline, plan->built, &serial, &ignored))
        (void)gt_file_replace(path, serial.bytes, serial.length, &ignored);
}

static bool start_workload(gt_pipeline *pipeline, const gt_request *request, gt_arena *arena,
                           gt_startup *startup, gt_error *error)
{
    const char *path = gt_path_join(arena, pipeline->spec.folder, "binaries");
    const int64_t start_ns = gt_clock_ns();
    if (request->start == GT_START_BINARIES &&
        !gt_file_read(&pipeline->arena, path, LARGEST_BINARY_BYTES, &pipeline->saved, error))
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "no binaries could be saved");
    gt_plan plan;
    if (!gt_plan_init(&plan, arena, pipeline, &request->setting, &(gt_setting){0}, error))
        return false;
    startup->build_ns += gt_clock_ns() - start_ns;
    if (!time_first_launches(&plan, startup, error))
        return false;
    if (request->start == GT_START_OWN_CACHE)
        save_binaries(&plan, path);
    return true;
}

static bool launch_empty(gt_pipeline *pipeline, gt_kernel *kernel, double *times_ns,
                         gt_error *error)
{
    const gt_device_ops *ops = pipeline->ops;
    const gt_range one = {.dimensions = 1, .global = {1, 1, 1}};
    gt_queue *queue = ops->queue_new(pipeline->device, false, error);
    gt_lane *lane =
        queue != NULL ? ops->lane_new(queue, GT_WAIT_BLOCK, GT_BLOCKING_NONE, error) : NULL;
    bool ok = lane != NULL;
    for (size_t i = 0; ok && i < EMPTY_LAUNCHES; i++) {
        const int64_t start_ns = gt_clock_ns();
        ok = ops->launch(lane, kernel, &one, false, error) && ops->finish(queue, error);
        times_ns[i] = (double)(gt_clock_ns() - start_ns);
    }
    ops->lane_free(lane);
    ops->queue_free(queue);
    return ok;
}

static bool start_empty(gt_pipeline *pipeline, gt_arena *arena, gt_startup *startup,
                        gt_error *error)
{
    const int64_t start_ns = gt_clock_ns();
    gt_kernel *kernel = pipeline->ops->empty_kernel_new(pipeline->device, error);
    startup->build_ns = gt_clock_ns() - start_ns;
    double times_ns[EMPTY_LAUNCHES];
    const bool ok = kernel != NULL && launch_empty(pipeline, kernel, times_ns, error);
    pipeline->ops->kernel_free(kernel);
    if (!ok)
        return false;
    startup->empty_launch_ns = (int64_t)gt_median(times_ns + 1, EMPTY_LAUNCHES - 1);
    *GT_PUSH(arena, startup->kernels, startup->kernel_count) =
        (gt_first_launch){"empty", gt_max_ns((int64_t)times_ns[0] - startup->empty_launch_ns, 0)};
    return true;
}

bool gt_pipeline_time_start(gt_pipeline *pipeline, const gt_request *request, gt_arena *arena,
                            gt_startup *startup, gt_error *error)
{
    return pipeline->workload != NULL ? start_workload(pipeline, request, arena, startup, error)
                                      : start_empty(pipeline, arena, startup, error);
}
