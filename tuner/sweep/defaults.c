/* The range of a knob that the workload leaves out. */
#include <math.h>
#include <string.h>

#include "sweep/sweep.h"

/* Past this a request gains nothing from any link, and only makes trials slow. */
static const double largest_request_bytes = 32 << 20;
/* So many items are tried even if they are large, for the sake of the kernels. */
static const int64_t batch_always_tried = 8;

static const gt_values *swept_devices(const gt_sweep *sweep)
{
    return &sweep->space.axes[GT_KNOB_DEVICE].values;
}

static const gt_device_info *swept_device(const gt_sweep *sweep, size_t index)
{
    return gt_machine_device(sweep->machine, sweep->workload->engine,
                             swept_devices(sweep)->items[index].string);
}

static gt_values doublings(gt_arena *arena, int64_t most)
{
    gt_values values = {0};
    for (int64_t count = 1; count <= most; count *= 2)
        gt_values_add(arena, &values, gt_integer(count));
    return values;
}

static int64_t largest_batch(gt_sweep *sweep)
{
    const gt_workload *workload = sweep->workload;
    gt_setting setting = workload->baseline;
    for (size_t i = 0; i < workload->parameter_count; i++) {
        const gt_axis *parameter = &workload->parameters[i];
        if (gt_setting_get(&setting, parameter->name) == NULL)
            gt_setting_put(&setting, parameter->name, parameter->values.items[0]);
    }
    const gt_device_info *device = swept_device(sweep, 0);
    gt_footprint footprint = {0};
    for (int64_t batch = 1; batch <= gt_knobs[GT_KNOB_BATCH].most_swept; batch *= 2) {
        gt_setting_put(&setting, "batch", gt_integer(batch));
        /* A batch that a `where` forbids here may be allowed with other parameters. */
        const gt_footprint doubled = {.request_bytes = 2 * footprint.request_bytes,
                                      .device_bytes = 2 * footprint.device_bytes};
        gt_error ignored;
        if (!gt_sweep_footprint(sweep, &setting, &footprint, &ignored))
            footprint = doubled;
        if ((batch > batch_always_tried && footprint.request_bytes > largest_request_bytes) ||
            (device != NULL && batch > 1 &&
             footprint.device_bytes > (double)device->memory_bytes / 8))
            return batch / 2;
    }
    return gt_knobs[GT_KNOB_BATCH].most_swept;
}

static bool engine_has(const gt_sweep *sweep, gt_transfer mode)
{
    return sweep->workload->engine != GT_ENGINE_CUDA ||
           (mode != GT_TRANSFER_MAPPED && mode != GT_TRANSFER_HOST_PTR);
}

static gt_values transfers(const gt_sweep *sweep, bool with_same)
{
    gt_values values = {0};
    if (with_same)
        gt_values_add(sweep->arena, &values, gt_string(gt_knobs[GT_KNOB_TRANSFER_OUT].words[0]));
    for (gt_transfer mode = 0; mode < GT_TRANSFER_COUNT; mode++) {
        for (size_t i = 0; i < swept_devices(sweep)->count; i++) {
            const gt_device_info *device = swept_device(sweep, i);
            if (device != NULL ? device->transfers[mode] : engine_has(sweep, mode))
                gt_values_add(sweep->arena, &values, gt_string(gt_transfer_name(mode)));
        }
    }
    return values;
}

/* None, and then in steps of four up to half of what the goal lets an item take. */
static gt_values waits(const gt_sweep *sweep)
{
    const double limit_ns = gt_goal_latency_limit_ns(&sweep->workload->goal);
    const double longest_us = isnan(limit_ns) ? 2000 : fmin(limit_ns / 2000, 1e6);
    gt_values values = {0};
    gt_values_add(sweep->arena, &values, gt_integer(0));
    for (int64_t part = 64; part > 0; part /= 4)
        gt_values_add(sweep->arena, &values,
                      gt_integer((int64_t)gt_round_digits(longest_us / (double)part, 2)));
    return values;
}

gt_values gt_sweep_default(gt_sweep *sweep, gt_knob_id knob)
{
    const gt_knob *row = &gt_knobs[knob];
    const int64_t cores = sweep->machine->inherited_count;
    gt_values values = {0};
    switch (knob) {
    case GT_KNOB_DEVICE:
        gt_machine_select(sweep->arena, sweep->machine, sweep->workload->engine, NULL, &values);
        if (values.count == 0)
            gt_values_add(sweep->arena, &values, gt_string("gpu"));
        return values;
    case GT_KNOB_BATCH:
        return doublings(sweep->arena, largest_batch(sweep));
    case GT_KNOB_AFFINITY:
        gt_host_affinities(sweep->host, sweep->arena, &values);
        return values;
    case GT_KNOB_TRANSFER:
    case GT_KNOB_TRANSFER_OUT:
        return transfers(sweep, knob == GT_KNOB_TRANSFER_OUT);
    case GT_KNOB_MAX_WAIT:
        return waits(sweep);
    case GT_KNOB_HOST_THREADS:
        return doublings(sweep->arena, cores < row->most_swept ? cores : row->most_swept);
    default:
        for (size_t i = 0; i < row->word_count; i++)
            gt_values_add(sweep->arena, &values, gt_string(row->words[i]));
        return row->word_count > 0 ? values : doublings(sweep->arena, row->most_swept);
    }
}

/* The value's cores beside every swept device, or NULL if it has none beside any. */
static const char *cores_of(const gt_sweep *sweep, const char *affinity)
{
    const bool command = sweep->workload->engine == GT_ENGINE_COMMAND;
    const char *all = NULL;
    for (size_t i = 0; i < (command ? 1 : swept_devices(sweep)->count); i++) {
        const gt_device_info *device = command ? NULL : swept_device(sweep, i);
        const gt_placement placement = {affinity, device != NULL ? device->pci : "", 0, 1};
        gt_binding binding;
        gt_error ignored;
        if (gt_host_resolve(sweep->host, sweep->arena, &placement, &binding, &ignored))
            all = gt_arena_format(sweep->arena, "%s%zu:%s ", all ? all : "", i, binding.cpus);
    }
    return all;
}

/* A value with no cores stays if it was asked for, so that its trial can say why. The baseline's
 * name for a set is the one that is kept. */
gt_values gt_sweep_distinct_affinities(const gt_sweep *sweep, const gt_values *values, bool given)
{
    const char *today = gt_setting_word(&sweep->workload->baseline, GT_KNOB_AFFINITY);
    gt_values distinct = {0};
    gt_values sets = {0};
    for (size_t i = 0; i < values->count; i++) {
        const char *name = values->items[i].string;
        const char *cores = cores_of(sweep, name);
        if (cores == NULL && !given)
            continue;
        const gt_value set = gt_string(cores != NULL ? cores : name);
        const size_t known = gt_values_find(&sets, set);
        if (known == sets.count)
            *GT_PUSH(sweep->arena, distinct.items, distinct.count) = values->items[i];
        else if (known < distinct.count && strcmp(name, today) == 0)
            distinct.items[known] = values->items[i];
        gt_values_add(sweep->arena, &sets, set);
    }
    return distinct;
}
