/* What the names in a sweep stand for. */
#include "base/text.h"
#include "sweep/sweep.h"

const gt_axis *gt_sweep_given(const gt_sweep *sweep, const gt_overrides *overrides,
                              const char *name)
{
    const gt_axis *axis = gt_axis_find(overrides->axes, overrides->count, name);
    return axis != NULL ? axis
                        : gt_axis_find(sweep->workload->sweep, sweep->workload->sweep_count, name);
}

static bool fail_no_match(const gt_sweep *sweep, const char *selector, gt_error *error)
{
    gt_values all = {0};
    gt_machine_select(sweep->arena, sweep->machine, sweep->workload->engine, NULL, &all);
    gt_text list = {.arena = sweep->arena};
    for (size_t i = 0; i < all.count; i++)
        gt_text_add_listed(&list, gt_arena_format(sweep->arena, "'%s'", all.items[i].string), i,
                           all.count, "and");
    return GT_FAIL(error, GT_ERROR_MISSING,
                   "no device here matches '%s'. This machine has %s; 'gputune devices' describes "
                   "them.",
                   selector, gt_text_string(&list));
}

/* One workload serves several machines, so only a list that matches nothing is an error. */
bool gt_sweep_select_devices(const gt_sweep *sweep, const gt_values *selectors, gt_values *devices,
                             gt_error *error)
{
    const gt_engine engine = sweep->workload->engine;
    *devices = (gt_values){0};
    if (gt_machine_device(sweep->machine, engine, NULL) == NULL) {
        *devices = *selectors;
        return true;
    }
    for (size_t i = 0; i < selectors->count; i++)
        gt_machine_select(sweep->arena, sweep->machine, engine, selectors->items[i].string,
                          devices);
    return devices->count > 0 || fail_no_match(sweep, selectors->items[0].string, error);
}

const gt_device_info *gt_sweep_device(const gt_sweep *sweep, const gt_setting *setting)
{
    return gt_machine_device(sweep->machine, sweep->workload->engine,
                             gt_setting_word(setting, GT_KNOB_DEVICE));
}
