/* Builds the axes from --set, the workload and the defaults. */
#include "sweep/sweep.h"

double gt_sweep_parameter_combinations(const gt_sweep *sweep)
{
    double combinations = 1;
    for (size_t i = 0; i < sweep->space.axis_count; i++) {
        if (gt_knob_find(sweep->space.axes[i].name) == NULL)
            combinations *= (double)sweep->space.axes[i].values.count;
    }
    return combinations;
}

bool gt_sweep_is_given(const gt_sweep *sweep, const char *name)
{
    const gt_workload *workload = sweep->workload;
    const gt_knob *knob = gt_knob_find(name);
    const gt_axis *own = gt_axis_find(workload->parameters, workload->parameter_count, name);
    return sweep
        ->given[knob != NULL ? knob - gt_knobs : GT_KNOB_COUNT + (own - workload->parameters)];
}

static bool has_role(const gt_workload *workload, gt_role role)
{
    for (size_t i = 0; i < workload->buffer_count; i++) {
        if (workload->buffers[i].role == role)
            return true;
    }
    return false;
}

/* Why no value of the knob can differ from another, or NULL. */
static const char *idle_reason(const gt_sweep *sweep, gt_knob_id knob)
{
    const gt_workload *workload = sweep->workload;
    if (knob == GT_KNOB_BATCH && !gt_workload_uses(workload, "batch"))
        return "nothing in the workload depends on it";
    if (workload->engine == GT_ENGINE_COMMAND)
        return NULL;
    if (knob == GT_KNOB_MAX_WAIT && !gt_workload_uses(workload, "batch"))
        return "a request has only one item";
    if (knob == GT_KNOB_FLUSH && workload->engine == GT_ENGINE_CUDA)
        return "CUDA sends each command on by itself";
    if (knob == GT_KNOB_TRANSFER_OUT && !has_role(workload, GT_ROLE_OUTPUT))
        return "no buffer is an output alone";
    if (knob == GT_KNOB_TRANSFER_OUT && !sweep->given[knob] && !has_role(workload, GT_ROLE_INPUT) &&
        !has_role(workload, GT_ROLE_INOUT))
        return "nothing is uploaded, so transfer covers it";
    return NULL;
}

static void add_axis(gt_sweep *sweep, const char *name, const gt_values *values)
{
    gt_axis *axis = &sweep->space.axes[sweep->space.axis_count++];
    axis->name = name;
    for (size_t i = 0; i < values->count; i++)
        gt_values_add(sweep->arena, &axis->values, values->items[i]);
    gt_axis_sort(axis);
}

static bool add_knob(gt_sweep *sweep, const gt_overrides *overrides, gt_knob_id id, gt_error *error)
{
    const gt_workload *workload = sweep->workload;
    const gt_knob *knob = &gt_knobs[id];
    const bool command = workload->engine == GT_ENGINE_COMMAND;
    const gt_axis *given = gt_sweep_given(sweep, overrides, knob->name);
    const gt_value *today = gt_setting_get(&workload->baseline, knob->name);
    if (gt_workload_knob(workload, knob->name) == NULL ||
        (knob->optional && given == NULL && today == NULL))
        return true;
    sweep->given[id] = given != NULL;
    if (command ? given == NULL && today == NULL && id != GT_KNOB_AFFINITY : knob->commands_only)
        return true;
    gt_values values = {0};
    const char *idle = idle_reason(sweep, id);
    if (idle != NULL) {
        *GT_PUSH(sweep->arena, sweep->fixed, sweep->fixed_count) =
            (gt_fixed_knob){knob->name, idle};
        gt_values_add(sweep->arena, &values, gt_knob_usual(knob));
    } else if (given != NULL && id == GT_KNOB_DEVICE && !command) {
        if (!gt_sweep_select_devices(sweep, &given->values, &values, error))
            return false;
    } else if (given != NULL) {
        values = given->values;
    } else {
        const gt_knob *fix = gt_command_fix(&workload->command, knob->name);
        if (fix != NULL)
            values = gt_fix_knob_values(sweep->arena, fix);
        else if (!command || id == GT_KNOB_AFFINITY)
            values = gt_sweep_default(sweep, id);
        if (today != NULL && (command || id != GT_KNOB_DEVICE))
            gt_values_add(sweep->arena, &values, *today);
    }
    if (id == GT_KNOB_AFFINITY)
        values = gt_sweep_distinct_affinities(sweep, &values, given != NULL);
    add_axis(sweep, knob->name, &values);
    return true;
}

/* A count that is fixed above the default range of in_flight needs that many in flight. */
static void widen_in_flight(gt_sweep *sweep, const char *name)
{
    gt_space *space = &sweep->space;
    if (sweep->workload->engine == GT_ENGINE_COMMAND || sweep->given[GT_KNOB_IN_FLIGHT])
        return;
    const gt_values *counts = &space->axes[gt_space_axis(space, name)].values;
    gt_values *in_flight = &space->axes[gt_space_axis(space, "in_flight")].values;
    for (size_t i = 0; i < counts->count; i++) {
        if (counts->items[i].integer > in_flight->items[in_flight->count - 1].integer)
            gt_values_add(sweep->arena, in_flight, counts->items[i]);
    }
}

static bool is_included(void *context, const gt_point *point)
{
    gt_sweep *sweep = context;
    const gt_setting setting = gt_space_setting(&sweep->space, point);
    return gt_sweep_includes(sweep, &setting);
}

bool gt_sweep_init(gt_sweep *sweep, gt_arena *arena, const gt_workload *workload,
                   const gt_machine *machine, const gt_host *host, const gt_overrides *overrides,
                   gt_error *error)
{
    *sweep = (gt_sweep){.arena = arena,
                        .workload = workload,
                        .machine = machine,
                        .host = host,
                        .scope = gt_scope_new(arena, workload),
                        .space = {.allowed = is_included, .context = sweep}};
    for (gt_knob_id id = 0; id < GT_KNOB_COUNT; id++) {
        if (!add_knob(sweep, overrides, id, error))
            return false;
    }
    widen_in_flight(sweep, "queues");
    widen_in_flight(sweep, "host_threads");
    for (size_t i = 0; i < workload->parameter_count; i++) {
        const gt_axis *own = &workload->parameters[i];
        const gt_axis *given = gt_sweep_given(sweep, overrides, own->name);
        sweep->given[GT_KNOB_COUNT + i] = given != NULL;
        add_axis(sweep, own->name, given != NULL ? &given->values : &own->values);
    }
    return gt_sweep_choose_baseline(sweep, overrides, error);
}
