#include "trials/energy.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

/* It holds three whole steps of NVML's counter, wherever it begins. */
static const int64_t least_window_ns = 400 * GT_MS;

bool gt_energy_is_wanted(const gt_workload *workload)
{
    return gt_command_metric_find(&workload->command, GT_ENERGY_PER_ITEM) == NULL &&
           (gt_text_equal(workload->goal.metric, GT_ENERGY_PER_ITEM) ||
            gt_metrics_find(&workload->goal.limits, GT_ENERGY_PER_ITEM) != NULL);
}

/* A GPU inside the processor has no counter but the package's. */
static bool is_in_package(const gt_device_info *device)
{
    return device->type == GT_DEVICE_CPU || device->type == GT_DEVICE_INTEGRATED_GPU;
}

/* A command, whose device is NULL, may use any. */
static bool counts_for(const gt_counter *counter, const gt_device_info *device)
{
    return counter->steps != NULL &&
           (device == NULL || (is_in_package(device) ? counter->pci == NULL
                                                     : gt_text_equal(counter->pci, device->pci)));
}

static bool has_counter(const gt_energy_meter *meter, const gt_device_info *device)
{
    for (size_t i = 0; i < meter->count; i++) {
        if (counts_for(&meter->counters[i], device))
            return true;
    }
    return false;
}

/* A card is listed once for each API. */
static void list_counters(gt_arena *arena, const gt_machine *machine, gt_energy_meter *meter)
{
    gt_values cards = {0};
    for (size_t i = 0; i < machine->device_count; i++) {
        if (!is_in_package(&machine->devices[i]) && machine->devices[i].pci[0] != '\0')
            gt_values_add(arena, &cards, gt_string(machine->devices[i].pci));
    }
    for (const gt_value *card = cards.items; card < cards.items + cards.count; card++)
        *GT_PUSH(arena, meter->counters, meter->count) =
            (gt_counter){card->string, gt_energy_of_card(arena, "", card->string), NULL};
    size_t count = 0;
    gt_energy_file *packages = gt_energy_of_packages(arena, "", &count);
    for (size_t i = 0; i < count; i++)
        *GT_PUSH(arena, meter->counters, meter->count) = (gt_counter){.file = &packages[i]};
}

static bool explain_lack(const gt_device_info *device, gt_error_kind kind, gt_error *error)
{
    return GT_FAIL(error, kind,
                   "the goal needs " GT_ENERGY_PER_ITEM
                   ", but no energy counter of %s can be read. "
                   "NVIDIA's needs libnvidia-ml.so.1, another card's hwmon, and a processor's "
                   "RAPL, which is often for root alone",
                   device != NULL ? device->name : "this machine");
}

bool gt_energy_prepare(gt_session *session, gt_error *error)
{
    gt_energy_meter *meter = &session->meter;
    if (!gt_energy_is_wanted(session->workload) || meter->pid > 0)
        return true;
    list_counters(session->arena, &session->machine, meter);
    if (!gt_energy_meter_start(meter, error))
        return false;
    const gt_device_info *device = gt_sweep_device(&session->sweep, &session->sweep.baseline);
    const gt_values *swept = &session->sweep.space.axes[GT_KNOB_DEVICE].values;
    bool any = has_counter(meter, device);
    for (size_t i = 0; device != NULL && i < swept->count; i++)
        any = any || has_counter(meter, gt_machine_device(&session->machine, device->engine,
                                                          swept->items[i].string));
    return any || explain_lack(device, GT_ERROR_MISSING, error);
}

int64_t gt_energy_window_ns(const gt_session *session, const gt_request *request)
{
    return (request->kind == GT_TRIAL_THROUGHPUT || request->kind == GT_TRIAL_RATE) &&
                   gt_energy_is_wanted(session->workload)
               ? least_window_ns
               : 0;
}

bool gt_energy_admits(const gt_session *session, const gt_request *request, gt_error *why_not)
{
    if (gt_energy_window_ns(session, request) == 0)
        return true;
    const gt_device_info *device = gt_sweep_device(&session->sweep, &request->setting);
    return has_counter(&session->meter, device) ||
           explain_lack(device, GT_ERROR_UNSUPPORTED, why_not);
}

void gt_energy_put(const gt_session *session, const gt_request *request, gt_result *result)
{
    const gt_energy_meter *meter = &session->meter;
    const gt_timed *timed = &result->timed;
    if (gt_energy_window_ns(session, request) == 0 || result->status != GT_STATUS_OK)
        return;
    const gt_device_info *device = gt_sweep_device(&session->sweep, &request->setting);
    double watts = 0;
    for (const gt_counter *one = meter->counters; one < meter->counters + meter->count; one++) {
        if (counts_for(one, device))
            watts += gt_counter_steps_watts(one->steps, timed->from_ns, timed->to_ns);
    }
    const double rate = timed->items > 0
                            ? timed->items * GT_SECOND / (double)(timed->to_ns - timed->from_ns)
                            : gt_metrics_get(&result->metrics, GT_THROUGHPUT);
    gt_metrics_put(&result->metrics, GT_ENERGY_PER_ITEM, GT_UNIT_NONE, watts / rate);
}
