/* The setting that gains are stated against. */
#include "sweep/sweep.h"

static gt_value preferred_device(const gt_sweep *sweep, const gt_values *devices)
{
    const gt_engine engine = sweep->workload->engine;
    gt_value best = devices->items[0];
    for (size_t i = 1; i < devices->count; i++) {
        if (gt_machine_device(sweep->machine, engine, devices->items[i].string) <
            gt_machine_device(sweep->machine, engine, best.string))
            best = devices->items[i];
    }
    return best;
}

static const gt_axis *own_parameter(const gt_workload *workload, const char *name)
{
    return gt_axis_find(workload->parameters, workload->parameter_count, name);
}

static gt_value assumed_value(const gt_sweep *sweep, const gt_axis *axis, const gt_axis *given)
{
    const gt_knob *knob = gt_workload_knob(sweep->workload, axis->name);
    const gt_value first = given != NULL ? given->values.items[0] : axis->values.items[0];
    const bool command = sweep->workload->engine == GT_ENGINE_COMMAND;
    if (knob == &gt_knobs[GT_KNOB_DEVICE])
        return command ? first : preferred_device(sweep, &axis->values);
    if (knob == &gt_knobs[GT_KNOB_BATCH] || (given != NULL && given->values.count == 1) ||
        (given == NULL && axis->values.count == 1))
        return axis->values.items[0];
    if (knob == NULL)
        return own_parameter(sweep->workload, axis->name)->values.items[0];
    const gt_value usual = gt_knob_usual(knob);
    /* What a command does with a value that wasn't listed is anyone's guess. */
    const bool we_apply_it = !command || knob->own_worker || knob->commands_only;
    return we_apply_it || gt_values_find(&axis->values, usual) < axis->values.count ? usual : first;
}

static bool is_idle(const gt_sweep *sweep, const char *name)
{
    for (size_t i = 0; i < sweep->fixed_count; i++) {
        if (gt_knob_find(name) == gt_knob_find(sweep->fixed[i].knob))
            return true;
    }
    return false;
}

/* Its sizes must be known too, since the reference and the inputs are made from them. */
static bool check_baseline(gt_sweep *sweep, const gt_setting *setting, gt_error *error)
{
    gt_footprint footprint;
    if (!gt_sweep_admits(sweep, setting, error)) {
        error->kind = error->kind == GT_ERROR_INPUT ? GT_ERROR_INPUT : GT_ERROR_MISSING;
        return false;
    }
    const bool sized = gt_sweep_footprint(sweep, setting, &footprint, error);
    error->kind = GT_ERROR_INPUT;
    return sized;
}

static bool is_admitted(gt_sweep *sweep, const gt_setting *setting)
{
    gt_error ignored;
    return check_baseline(sweep, setting, &ignored);
}

/* Where --set names other devices, they stand in for one that this machine lacks. */
static bool select_own_device(gt_sweep *sweep, const gt_overrides *overrides, gt_value *value,
                              gt_error *error)
{
    gt_values devices;
    if (gt_sweep_select_devices(sweep, &(gt_values){value, 1}, &devices, error)) {
        *value = devices.items[0];
        return true;
    }
    *value = preferred_device(sweep, &sweep->space.axes[GT_KNOB_DEVICE].values);
    sweep->baseline_assumed = true;
    return gt_axis_find(overrides->axes, overrides->count, "device") != NULL;
}

/* A command's outputs may depend on any knob, and `--set` doesn't change which are right. */
static void restore_command_knobs(gt_sweep *sweep, const gt_overrides *overrides)
{
    const gt_workload *workload = sweep->workload;
    for (const gt_axis *own = workload->sweep; own < workload->sweep + workload->sweep_count;
         own++) {
        if (gt_axis_find(overrides->axes, overrides->count, own->name) != NULL &&
            gt_setting_get(&workload->baseline, own->name) == NULL)
            gt_setting_put(&sweep->reference, own->name, assumed_value(sweep, own, own));
    }
}

static void choose_reference(gt_sweep *sweep, const gt_overrides *overrides)
{
    const gt_workload *workload = sweep->workload;
    sweep->reference = sweep->baseline;
    if (workload->engine == GT_ENGINE_COMMAND)
        restore_command_knobs(sweep, overrides);
    for (size_t i = 0; i < workload->parameter_count; i++) {
        const gt_axis *own = &workload->parameters[i];
        const gt_axis *swept = gt_axis_find(workload->sweep, workload->sweep_count, own->name);
        const bool fixed = swept != NULL && swept->values.count == 1;
        if (gt_setting_get(&workload->baseline, own->name) == NULL)
            gt_setting_put(&sweep->reference, own->name, (fixed ? swept : own)->values.items[0]);
    }
    if (!is_admitted(sweep, &sweep->reference))
        sweep->reference = sweep->baseline;
}

bool gt_sweep_choose_baseline(gt_sweep *sweep, const gt_overrides *overrides, gt_error *error)
{
    const gt_workload *workload = sweep->workload;
    gt_setting *baseline = &sweep->baseline;
    sweep->baseline_assumed = !workload->baseline_known;
    for (size_t i = 0; i < sweep->space.axis_count; i++) {
        const gt_axis *axis = &sweep->space.axes[i];
        const gt_value *today = gt_setting_get(&workload->baseline, axis->name);
        gt_value value = axis->values.items[0];
        if (!is_idle(sweep, axis->name))
            value = today != NULL
                        ? *today
                        : assumed_value(sweep, axis, gt_sweep_given(sweep, overrides, axis->name));
        if (i == GT_KNOB_DEVICE && today != NULL && workload->engine != GT_ENGINE_COMMAND &&
            !select_own_device(sweep, overrides, &value, error))
            return false;
        gt_setting_put(baseline, axis->name, value);
    }
    if (!check_baseline(sweep, baseline, error) &&
        !gt_sweep_repair(sweep, baseline, &workload->baseline, is_admitted)) {
        gt_error_prepend(error, "%s: the baseline (%s) can't be run: ", workload->path,
                         gt_setting_text(sweep->arena, baseline));
        return false;
    }
    choose_reference(sweep, overrides);
    return true;
}
