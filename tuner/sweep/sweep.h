/* A workload's space and baseline on this machine. */
#ifndef GT_SWEEP_SWEEP_H
#define GT_SWEEP_SWEEP_H

#include "host/host.h"
#include "model/evidence.h"
#include "sweep/shard.h"
#include "workload/workload.h"

typedef struct gt_overrides {
    gt_axis *axes; /* from --set; a later one replaces an earlier one */
    size_t count;
} gt_overrides;

typedef struct gt_sweep {
    gt_arena *arena;
    const gt_workload *workload;
    const gt_machine *machine;
    const gt_host *host;
    gt_scope scope; /* scratch, for testing settings */

    gt_space space;
    gt_shard shard;           /* the part of it that is included */
    bool given[GT_MAX_KNOBS]; /* the user chose the values: by knob, and then by parameter */
    gt_fixed_knob *fixed;
    size_t fixed_count;
    gt_setting baseline;
    bool baseline_assumed;
    /* The baseline with the file's own parameters: --set can't make a wrong variant the truth. */
    gt_setting reference;
} gt_sweep;

/* The sweep mustn't move afterwards. If the engine has no device at all, the device is left open
 * for a dry run to show. */
bool gt_sweep_init(gt_sweep *sweep, gt_arena *arena, const gt_workload *workload,
                   const gt_machine *machine, const gt_host *host, const gt_overrides *overrides,
                   gt_error *error);

/* The values that the user gave a knob or parameter in --set or `sweep`, as written; or NULL. */
const gt_axis *gt_sweep_given(const gt_sweep *sweep, const gt_overrides *overrides,
                              const char *name);

/* The `device` values that a list of selectors stands for. */
bool gt_sweep_select_devices(const gt_sweep *sweep, const gt_values *selectors, gt_values *devices,
                             gt_error *error);

/* Whether `sweep` or --set has the values of that knob or parameter. */
bool gt_sweep_is_given(const gt_sweep *sweep, const char *name);

double gt_sweep_parameter_combinations(const gt_sweep *sweep);

/* GT_ERROR_INPUT, with the rule at fault, if the sweep can be seen to include no setting. */
bool gt_sweep_check_not_empty(gt_sweep *sweep, gt_error *error);

/* NULL for a command. */
const gt_device_info *gt_sweep_device(const gt_sweep *sweep, const gt_setting *setting);

/* A knob's values where the workload gives none. Device comes first: others depend on it. */
gt_values gt_sweep_default(gt_sweep *sweep, gt_knob_id knob);
gt_values gt_sweep_distinct_affinities(const gt_sweep *sweep, const gt_values *values, bool given);

bool gt_sweep_choose_baseline(gt_sweep *sweep, const gt_overrides *overrides, gt_error *error);

/* What a setting's buffers take. */
typedef struct gt_footprint {
    double request_bytes; /* the larger of what one request uploads and downloads */
    double largest_bytes;
    double device_bytes;
    double host_bytes;
} gt_footprint;

/* False if the setting breaks a `where` or gives a buffer no size. */
bool gt_sweep_footprint(gt_sweep *sweep, const gt_setting *setting, gt_footprint *footprint,
                        gt_error *error);

/* The most that a trial needs of any memory, as a share of what can be had. Above 1, `why_not` says
 * of which, unless it is NULL. The second is for the setting that the sweep's scope is bound to. */
double gt_sweep_memory_share(gt_sweep *sweep, const gt_request *request, gt_error *why_not);
double gt_sweep_bound_share(gt_sweep *sweep, const gt_setting *setting, gt_error *why_not);

/* Whether the setting makes sense and fits. `why_not` may be NULL; its kind is GT_ERROR_INPUT for
 * a broken rule and GT_ERROR_UNSUPPORTED for want of memory. */
bool gt_sweep_admits(gt_sweep *sweep, const gt_setting *setting, gt_error *why_not);

/* Leaves out all but one shard of the space. */
void gt_sweep_keep_shard(gt_sweep *sweep, gt_shard shard);

/* Whether it is admitted and in the shard, and is neither another name for a setting nor in a mode
 * that the device lacks and nobody asked for. */
bool gt_sweep_includes(gt_sweep *sweep, const gt_setting *setting);

/* Makes the setting pass `test` by moving the fewest knobs, the least far along their axes, but
 * none of those in `held`. */
bool gt_sweep_repair(gt_sweep *sweep, gt_setting *setting, const gt_setting *held,
                     bool (*test)(gt_sweep *sweep, const gt_setting *setting));

#endif
