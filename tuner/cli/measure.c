#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/machine.h"
#include "cli/tuning.h"
#include "decide/constants.h"
#include "decide/figures.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "trials/sampler.h"

static bool apply_overrides(const gt_overrides *overrides, gt_setting *setting, gt_error *error)
{
    for (size_t i = 0; i < overrides->count; i++) {
        const gt_axis *axis = &overrides->axes[i];
        if (axis->values.count != 1)
            return GT_FAIL(error, GT_ERROR_INPUT,
                           "'measure' takes one value for %s; 'gputune run' tries several",
                           axis->name);
        gt_setting_put(setting, axis->name, axis->values.items[0]);
    }
    return true;
}

static bool check_setting(gt_session *session, gt_setting *setting, gt_error *error)
{
    if (session->workload->engine != GT_ENGINE_COMMAND) {
        gt_value selector = *gt_setting_get(setting, "device");
        gt_values devices;
        if (!gt_sweep_select_devices(&session->sweep, &(gt_values){&selector, 1}, &devices, error))
            return false;
        gt_setting_put(setting, "device", devices.items[0]);
    }
    if (gt_setting_count(setting, GT_KNOB_BATCH) > 1 &&
        !gt_workload_uses(session->workload, "batch"))
        return GT_FAIL(error, GT_ERROR_INPUT, "nothing in %s depends on batch, so it is fixed at 1",
                       session->workload->path);
    if (gt_sweep_admits(&session->sweep, setting, error) || error->kind != GT_ERROR_INPUT)
        return true;
    gt_error_prepend(error, "this setting can't be measured: ");
    return false;
}

/* A device that --set names must stand in for one that the file names and this machine lacks. */
static bool choose_setting(gt_call *call, gt_session *session, gt_setting *setting, gt_error *error)
{
    gt_overrides overrides;
    if (!gt_call_overrides(call, session->workload, &overrides, error))
        return false;
    gt_axis *device = (gt_axis *)gt_axis_find(overrides.axes, overrides.count, "device");
    if (!gt_plan_aloud(session, &(gt_overrides){device, device != NULL}, error) ||
        !gt_session_require_device(session, error))
        return false;
    const char *profile = gt_call_value(call, "profile");
    *setting = session->sweep.baseline;
    return (profile == NULL || gt_session_stored_setting(session, profile, setting, error)) &&
           apply_overrides(&overrides, setting, error) && check_setting(session, setting, error);
}

static void print_figures(gt_arena *arena, const gt_measured *measured)
{
    const gt_result *result = &measured->result;
    const double margin = measured->throughput_margin;
    for (size_t i = 0; i < result->metrics.count; i++) {
        const gt_metric *metric = &result->metrics.items[i];
        const bool rate = strcmp(metric->name, GT_THROUGHPUT) == 0;
        if (strcmp(metric->name, GT_LATENCY_P99) == 0 && gt_result_lacks_tail(result))
            continue;
        gt_print("%-14s %s%s", metric->name, gt_format_quantity(arena, metric->value, metric->unit),
                 rate ? " items/s" : "");
        if (rate && isfinite(margin))
            gt_print(" (95%%: %s to %s)", gt_format_number(arena, metric->value / exp(margin)),
                     gt_format_number(arena, metric->value * exp(margin)));
        gt_print("\n");
    }
    if (result->verified)
        gt_print("%-14s yes\n", "verified");
    else
        gt_print("%-14s no: %s\n", "verified", result->unverified_reason);
}

static void show(gt_call *call, const gt_goal *goal, const gt_measured *measured)
{
    const gt_result *result = &measured->result;
    if (call->json) {
        const bool confirmed = measured->samples >= GT_CONFIRMING_ROUNDS;
        gt_call_print_json(
            call, json_pack("{ss so so}", "status", gt_status_name(result->status), "settings",
                            gt_field_settings_new(&measured->setting), "result",
                            gt_entry_result_for_goal_new(measured, goal, confirmed)));
        return;
    }
    for (size_t i = 0; i < measured->setting.count; i++) {
        const gt_choice *choice = &measured->setting.choices[i];
        gt_print("%-14s %s\n", choice->name, gt_value_text(call->arena, choice->value));
    }
    gt_print("\n%-14s %s\n", "status", gt_status_name(result->status));
    if (result->status == GT_STATUS_OK)
        print_figures(call->arena, measured);
    if (result->status == GT_STATUS_OVERLOADED)
        gt_print("%-14s %s items/s\n", GT_CAPACITY,
                 gt_format_number(call->arena, gt_result_full_rate(result)));
}

static bool measure(gt_call *call, gt_session *session, int64_t time_ns, gt_error *error)
{
    gt_setting setting;
    if (!choose_setting(call, session, &setting, error))
        return false;
    gt_race race = gt_session_race_alone(session, &setting, time_ns, 1);
    if (!gt_race_run(&race, error))
        return false;
    const gt_measured measured = gt_series_figures(race.entrants[0], race.terms.goal, 1);
    const gt_result *result = &measured.result;
    show(call, race.terms.goal, &measured);
    if (result->status == GT_STATUS_OK)
        return true;
    gt_print_note("gputune: %s: %s\n", gt_status_name(result->status), result->detail);
    gt_print_log(result->log);
    return GT_FAIL(error, GT_ERROR_FAILED, "%s", "");
}

static bool run(gt_call *call, gt_error *error)
{
    int64_t time_ns = GT_SECOND;
    if (!gt_call_time(call, "time", &time_ns, error))
        return false;
    gt_interrupt_catch();
    gt_session session;
    const bool ok = gt_session_init(&session, call->arena, call->operands[0], error) &&
                    measure(call, &session, time_ns, error);
    gt_session_release(&session);
    return ok;
}

static const gt_option options[] = {
    {"profile", '\0', "FILE", "start from this machine's setting in a profile"},
    {"set", '\0', "KNOB=VALUE", "change a knob or parameter; may be repeated"},
    {"time", '\0', "TIME", "how long to measure (default 1s)"},
};

const gt_cli_command gt_cli_measure = {
    .name = "measure",
    .usage = "WORKLOAD [options]",
    .summary = "measure one setting",
    .description = "Measures one setting and checks its outputs: the workload's baseline, or a\n"
                   "profile's setting, changed by --set. A command is run once to warm up, and\n"
                   "then until the time is up. Exits with 1 if the setting fails.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
