/* Where the search starts on each device: the plain way, and then the ways that usually win, at
 * ever larger batches while they pay. That also shows how large a trial the device can afford. */
#include <math.h>

#include "base/clock.h"
#include "tune/tuner.h"

static const double slow_request_s = 0.02;
/* Every device gets this far, so that it is compared near its own best. */
static const int64_t batch_always_climbed = 64;
/* While this share of a request's time is fixed, a step may risk that share of the budget. */
static const double mostly_fixed = 0.6;
static const double most_risked = 0.2;
/* Where zero_copy loses by less than this factor, and its requests are this short, it is tried on a
 * batch so many times as large. */
static const double zero_copy_in_reach = 1.7;
static const double short_request_ns = 1e6;
static const int64_t zero_copy_stride = 8;

/* Sets a knob to the value if the sweep has it; a count, to the largest that isn't above it. */
static void prefer(const gt_tuner *tuner, gt_setting *setting, gt_knob_id knob, gt_value value)
{
    const gt_axis *axis = &tuner->sweep->space.axes[knob];
    for (size_t i = 0; i < axis->values.count; i++) {
        const gt_value swept = axis->values.items[i];
        if (gt_value_equal(swept, value) || gt_value_number(swept) < gt_value_number(value))
            gt_setting_put(setting, axis->name, swept);
    }
}

/* With the best parameters so far. */
static gt_setting nearest_to_baseline(const gt_tuner *tuner)
{
    const gt_space *space = &tuner->sweep->space;
    gt_setting setting = tuner->sweep->baseline;
    if (tuner->leader != NULL) {
        const gt_setting parameters = gt_setting_parameters(gt_candidate_setting(tuner->leader));
        gt_setting_put_all(&setting, &parameters);
    }
    for (size_t i = 0; i < space->axis_count; i++) {
        const gt_values *values = &space->axes[i].values;
        if (gt_values_find(values, setting.choices[i].value) == values->count)
            setting.choices[i].value = values->items[0];
    }
    return setting;
}

/* `risk_ns` is what it may cost although that is over its allowance. */
static bool try_at_risk(gt_tuner *tuner, gt_setting *setting, double risk_ns, gt_error *error)
{
    gt_setting held = {0};
    gt_setting_put(&held, "device", *gt_setting_get(setting, "device"));
    if (!gt_sweep_repair(tuner->sweep, setting, &held, gt_sweep_includes) ||
        !gt_tuner_could_win(tuner, setting) ||
        !(gt_tuner_affords(tuner, setting) ||
          gt_session_requests_ns(tuner->session, setting) <= risk_ns))
        return true;
    if (gt_tuner_left_ns(tuner, GT_SHARE_SEARCH) <= 0 && gt_tuner_find(tuner, setting) == NULL)
        tuner->evidence->cut_short = true;
    if (!gt_tuner_may_search(tuner, GT_SHARE_SEARCH))
        return true;
    const bool ok = gt_tuner_try_once(tuner, setting, GT_PHASE_SEARCH, error);
    gt_tuner_review_devices(tuner, gt_session_device(tuner->session, setting));
    return ok;
}

static bool try_start(gt_tuner *tuner, gt_setting *setting, gt_error *error)
{
    return try_at_risk(tuner, setting, 0, error);
}

/* Several in flight never become one, if the sweep has more. Each gets a queue. */
static gt_setting with_in_flight(const gt_tuner *tuner, gt_setting setting, int64_t count)
{
    const gt_values *counts = &tuner->sweep->space.axes[GT_KNOB_IN_FLIGHT].values;
    gt_setting_put(&setting, "in_flight", counts->items[0]);
    prefer(tuner, &setting, GT_KNOB_IN_FLIGHT, gt_integer(count));
    if (count > 1 && counts->count > 1 && gt_setting_count(&setting, GT_KNOB_IN_FLIGHT) == 1)
        gt_setting_put(&setting, "in_flight", counts->items[1]);
    prefer(tuner, &setting, GT_KNOB_QUEUES, *gt_setting_get(&setting, "in_flight"));
    return setting;
}

/* Or fewer, down to two, if that is too slow. */
static gt_setting with_up_to(const gt_tuner *tuner, const gt_setting *setting, int64_t count)
{
    const gt_setting fed = with_in_flight(tuner, *setting, count);
    return count <= 2 || gt_tuner_affords(tuner, &fed) ? fed
                                                       : with_up_to(tuner, setting, count / 2);
}

static double request_rate(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_candidate *candidate = gt_tuner_find(tuner, setting);
    if (!gt_candidate_is_ok(candidate) || gt_setting_count(setting, GT_KNOB_IN_FLIGHT) == 1 ||
        gt_setting_wait(setting) != GT_WAIT_BLOCK)
        return 0;
    return gt_result_full_rate(&candidate->trial->result) /
           (double)gt_setting_count(setting, GT_KNOB_BATCH);
}

/* Whether the step is slow, and the device would lose even if its rate grew with the batch. */
static bool is_futile(const gt_tuner *tuner, const gt_device_record *device, int64_t batch,
                      int64_t stride)
{
    const gt_values *batches = &tuner->sweep->space.axes[GT_KNOB_BATCH].values;
    const double growth =
        (double)batches->items[batches->count - 1].integer * (double)stride / (double)batch;
    return device->best_throughput > 0 &&
           (double)batch / device->best_throughput > slow_request_s &&
           growth * device->best_throughput < gt_tuner_rate_to_beat(tuner) / 2;
}

/* Where requests are slow, a step is taken with one in flight, which shows as well what a batch
 * gains. It may cost next to nothing more than the last step, however costly it looks. */
static bool take_step(gt_tuner *tuner, gt_setting *setting, bool steep, gt_error *error)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    if (!steep ||
        (gt_tuner_affords(tuner, setting) && device->least_latency_ns < slow_request_s * GT_SECOND))
        return try_start(tuner, setting, error);
    gt_setting alone = with_in_flight(tuner, *setting, 1);
    return try_at_risk(tuner, &alone, most_risked * (double)tuner->budget_ns, error);
}

/* The largest batch within `stride` times this one, or else the next larger. False at the end. */
static bool next_batch(const gt_tuner *tuner, gt_setting *setting, int64_t stride)
{
    const gt_values *batches = &tuner->sweep->space.axes[GT_KNOB_BATCH].values;
    const int64_t batch = gt_setting_count(setting, GT_KNOB_BATCH);
    size_t next = 0;
    while (next < batches->count && batches->items[next].integer <= batch)
        next++;
    if (next == batches->count)
        return false;
    const int64_t aim = stride * batch;
    const int64_t least = batches->items[next].integer;
    prefer(tuner, setting, GT_KNOB_BATCH, gt_integer(aim > least ? aim : least));
    return true;
}

/* Of a request's time, by what it gained from being `growth` times as large. */
static double fixed_share(double gain, double growth)
{
    return (gain - 1) / (growth - 1);
}

static bool climb_batches(gt_tuner *tuner, gt_setting fed, int64_t stride, gt_error *error)
{
    const gt_device_record *device = gt_session_device(tuner->session, &fed);
    const bool shared = gt_sweep_device(tuner->sweep, &fed)->shares_host_memory;
    prefer(tuner, &fed, GT_KNOB_TRANSFER, gt_string(shared ? "zero_copy" : "pinned"));
    const int64_t in_flight = shared ? 2 : 4;
    fed = with_in_flight(tuner, fed, in_flight);
    gt_setting_put(&fed, "batch", tuner->sweep->space.axes[GT_KNOB_BATCH].values.items[0]);
    double requests = 0;
    double reached = 0;
    int64_t last_batch = 0;
    bool steep = true;
    do {
        const int64_t batch = gt_setting_count(&fed, GT_KNOB_BATCH);
        gt_setting step = fed;
        if (batch > batch_always_climbed && is_futile(tuner, device, batch, stride))
            break;
        if (!take_step(tuner, &step, steep, error))
            return false;
        requests = fmax(requests, request_rate(tuner, &step));
        if (batch > 16 && device->best_throughput < 1.05 * reached)
            break;
        steep = last_batch == 0 || fixed_share(device->best_throughput / reached,
                                               (double)batch / (double)last_batch) >= mostly_fixed;
        last_batch = batch;
        reached = device->best_throughput;
    } while (next_batch(tuner, &fed, stride));
    if (!shared) /* on a CPU, binding alone can change the rate severalfold */
        tuner->request_rates[device - tuner->session->devices] = requests;
    const gt_candidate *best = gt_tuner_best(tuner, device);
    if (best == NULL)
        return true;
    gt_setting_put(&fed, "batch", *gt_setting_get(gt_candidate_setting(best), "batch"));
    fed = with_up_to(tuner, &fed, in_flight);
    return try_start(tuner, &fed, error); /* in case that step had one in flight */
}

/* Doubles or halves the batch for as long as that gains. */
static bool walk_batches(gt_tuner *tuner, gt_setting *setting, bool up, gt_error *error)
{
    for (;;) {
        const int64_t batch = gt_setting_count(setting, GT_KNOB_BATCH);
        gt_setting next = *setting;
        prefer(tuner, &next, GT_KNOB_BATCH, gt_integer(up ? 2 * batch : batch / 2));
        if (gt_setting_equal(&next, setting) || gt_tuner_is_at_ceiling(tuner))
            return true;
        if (!try_start(tuner, &next, error))
            return false;
        if (!(gt_candidate_loss(gt_tuner_find(tuner, &next)) <
              gt_candidate_loss(gt_tuner_find(tuner, setting))))
            return true;
        *setting = next;
    }
}

/* A kernel that touches few of its bytes wants no copy at all. Mapping costs each request more than
 * a copy's call does, so that may pay only with a larger batch. */
static bool try_zero_copy(gt_tuner *tuner, const gt_setting *best, gt_error *error)
{
    gt_setting setting = *best;
    prefer(tuner, &setting, GT_KNOB_TRANSFER, gt_string("zero_copy"));
    if (gt_setting_equal(&setting, best))
        return true;
    if (!try_start(tuner, &setting, error))
        return false;
    const gt_candidate *tried = gt_tuner_find(tuner, &setting);
    const bool near =
        gt_candidate_loss(tried) <
            zero_copy_in_reach * gt_candidate_loss(gt_tuner_find(tuner, best)) &&
        gt_metrics_get(&tried->trial->result.metrics, GT_LATENCY_P50) < short_request_ns;
    return !near || !next_batch(tuner, &setting, zero_copy_stride) ||
           try_start(tuner, &setting, error);
}

/* A busy host wants threads, and with them another batch: they contend for the driver's calls, and
 * each has a cache of its own. */
static bool try_threads(gt_tuner *tuner, const gt_setting *best, gt_error *error)
{
    gt_setting setting = with_up_to(tuner, best, 8);
    prefer(tuner, &setting, GT_KNOB_HOST_THREADS, *gt_setting_get(&setting, "in_flight"));
    return gt_tuner_is_at_ceiling(tuner) ||
           (try_start(tuner, &setting, error) && walk_batches(tuner, &setting, true, error) &&
            walk_batches(tuner, &setting, false, error));
}

static gt_setting first_step(const gt_tuner *tuner, gt_value device)
{
    gt_setting setting = nearest_to_baseline(tuner);
    gt_setting_put(&setting, "device", device);
    if (gt_session_device(tuner->session, &setting)->spent_ns == 0)
        gt_setting_put(&setting, "batch", tuner->sweep->space.axes[GT_KNOB_BATCH].values.items[0]);
    return setting;
}

/* A CPU driver takes about a second to compile, which can pass during a GPU's climb. */
static void build_ahead_on_cpu(gt_tuner *tuner, const gt_values *devices)
{
    for (size_t i = 0; i < devices->count; i++) {
        const gt_setting setting = first_step(tuner, devices->items[i]);
        if (gt_sweep_device(tuner->sweep, &setting)->type != GT_DEVICE_CPU)
            continue;
        if (i > 0 && gt_session_device(tuner->session, &setting)->spent_ns == 0)
            gt_tuner_build_ahead(tuner, &setting);
        return;
    }
}

static bool climb_device(gt_tuner *tuner, gt_value name, bool preferred, gt_error *error)
{
    gt_setting setting = first_step(tuner, name);
    const gt_device_record *device = gt_session_device(tuner->session, &setting);
    if (!try_start(tuner, &setting, error) ||
        !climb_batches(tuner, setting, preferred ? 4 : 8, error))
        return false;
    const gt_candidate *best = gt_tuner_best(tuner, device);
    best = best != NULL ? best : gt_tuner_least_overloaded(tuner, device);
    return best == NULL || gt_sweep_device(tuner->sweep, &setting)->shares_host_memory ||
           (try_zero_copy(tuner, gt_candidate_setting(best), error) &&
            try_threads(tuner, gt_candidate_setting(best), error));
}

bool gt_tuner_climb(gt_tuner *tuner, gt_error *error)
{
    const gt_values *devices = &tuner->sweep->space.axes[GT_KNOB_DEVICE].values;
    const int64_t cutoff_ns = tuner->session->cutoff_ns;
    bool ok = true;
    build_ahead_on_cpu(tuner, devices);
    for (size_t i = 0; ok && i < devices->count; i++) {
        if (i > 0 && tuner->leader != NULL)
            tuner->session->cutoff_ns = gt_min_ns(cutoff_ns, gt_clock_ns() + tuner->budget_ns / 6);
        ok = climb_device(tuner, devices->items[i], i == 0, error);
        gt_tuner_review_devices(tuner, NULL);
    }
    tuner->session->cutoff_ns = cutoff_ns;
    return ok;
}
