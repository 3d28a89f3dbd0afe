#include "advisors/words.h"

#include <math.h>
#include <string.h>

static bool goal_is_speed(const gt_advisor *advisor)
{
    return strcmp(advisor->evidence->goal.metric, GT_THROUGHPUT) == 0;
}

bool gt_is_said_in_percent(double factor)
{
    return factor < 1.995;
}

const char *gt_say_change(const gt_advisor *advisor, const gt_change *change)
{
    static const char *const ways[2][2] = {{"worse", "better"}, {"slower", "faster"}};
    gt_arena *arena = advisor->arena;
    const double gain = change->gain.ratio;
    const char *way = ways[goal_is_speed(advisor)][gain > 1];
    const double factor = fmax(gain, 1 / gain);
    if (isnan(gain))
        return "not measured";
    if (change->gain.order == GT_ORDER_UNDECIDED)
        return gt_arena_format(arena, "not clearly %s", way);
    if (change->gain.order == GT_ORDER_SAME)
        return goal_is_speed(advisor) ? "about as fast" : "about as good";
    if (gt_is_said_in_percent(factor))
        return gt_arena_format(arena, "%.0f%% %s", 100 * fabs(gain - 1), way);
    return gt_arena_format(arena, "%s times %s",
                           gt_format_number(arena, gt_round_digits(factor, 2)), way);
}

const char *gt_say_figure(const gt_advisor *advisor, const gt_result *result)
{
    const char *name = advisor->evidence->goal.metric;
    const gt_metric *metric = gt_metrics_find(&result->metrics, name);
    if (result->status != GT_STATUS_OK || metric == NULL)
        return "no figure";
    const char *value = gt_format_quantity(advisor->arena, metric->value, metric->unit);
    return goal_is_speed(advisor) ? gt_arena_format(advisor->arena, "%s items/s", value)
                                  : gt_arena_format(advisor->arena, "%s %s", name, value);
}

static const char *device_kind(const gt_device_info *device)
{
    return device->type == GT_DEVICE_CPU           ? "the CPU"
           : device->type == GT_DEVICE_ACCELERATOR ? "the accelerator"
                                                   : "the GPU";
}

const char *gt_say_device(const gt_advisor *advisor, const gt_setting *setting)
{
    const gt_machine *machine = advisor->evidence->machine;
    const gt_device_info *device = gt_device_of(advisor, setting);
    size_t alike = 0;
    for (size_t i = 0; device != NULL && i < machine->device_count; i++)
        alike += machine->devices[i].engine == device->engine &&
                 strcmp(device_kind(&machine->devices[i]), device_kind(device)) == 0;
    if (alike == 1)
        return device_kind(device);
    const gt_value *value = gt_setting_get(setting, "device");
    return value != NULL ? gt_value_text(advisor->arena, *value) : "the device";
}

const char *gt_say_time(const gt_advisor *advisor, double time_ns)
{
    return gt_format_quantity(advisor->arena, time_ns, GT_UNIT_TIME);
}

const char *gt_say_bytes(const gt_advisor *advisor, double bytes)
{
    return gt_format_quantity(advisor->arena, bytes, GT_UNIT_BYTES);
}

const char *gt_say_for_engine(const gt_advisor *advisor, const char *opencl, const char *cuda)
{
    return advisor->evidence->engine == GT_ENGINE_CUDA ? cuda : opencl;
}

const char *gt_say_in_language(const gt_advisor *advisor, const gt_wordings *wordings)
{
    const char *own =
        advisor->facts != NULL ? wordings->frameworks[advisor->facts->framework] : NULL;
    return own != NULL ? own : gt_say_for_engine(advisor, wordings->opencl, wordings->cuda);
}

const char *gt_say_pinned_calls(const gt_advisor *advisor)
{
    static const gt_wordings calls = {
        .opencl = "Map a CL_MEM_ALLOC_HOST_PTR buffer once with clEnqueueMapBuffer, keep the data "
                  "there, and pass that pointer to clEnqueueWriteBuffer and clEnqueueReadBuffer.",
        .cuda = "Allocate the host's buffers with cudaMallocHost, or pin them with "
                "cudaHostRegister, and copy with cudaMemcpyAsync.",
        .frameworks =
            {
                [GT_FRAMEWORK_PYOPENCL] = "Keep the data in the array that enqueue_map_buffer() "
                                          "gives for a Buffer with ALLOC_HOST_PTR.",
                [GT_FRAMEWORK_CUPY] = "Keep the data in arrays from cupyx.empty_pinned(), and pass "
                                      "them to set() and get(out=).",
                [GT_FRAMEWORK_JAX] =
                    "Keep the data in a sharding with memory_kind=\"pinned_host\".",
                [GT_FRAMEWORK_PYTORCH] = "Call pin_memory() once on a tensor that is used again, "
                                         "or pass pin_memory=True to the DataLoader.",
            },
    };
    return gt_say_in_language(advisor, &calls);
}
