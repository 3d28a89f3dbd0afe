/* How a run's time is shared out. */
#include <math.h>

#include "base/clock.h"
#include "tune/tuner.h"

static const int64_t usual_budget_ns = 30 * GT_SECOND;
static const int64_t usual_command_budget_ns = 300 * GT_SECOND;
/* From here on, filling and draining a pipeline take longer than a search window. */
static const int64_t dear_latency_ns = 5 * GT_MS;

int64_t gt_tune_budget_ns(const gt_workload *workload, const gt_tune_options *options)
{
    if (options->budget_ns > 0)
        return options->budget_ns;
    if (workload->budget_ns > 0)
        return workload->budget_ns;
    if (options->exhaustive)
        return GT_FOREVER;
    return workload->engine == GT_ENGINE_COMMAND ? usual_command_budget_ns : usual_budget_ns;
}

/* A thorough search gets all but what the later phases have of a usual budget. */
static int64_t shared_ns(const gt_tuner *tuner)
{
    const bool thorough = tuner->options->thorough && !tuner->command;
    return thorough ? gt_min_ns(tuner->budget_ns, usual_budget_ns) : tuner->budget_ns;
}

/* Windows are this many times their usual length, to suit the budget. */
static double pace(const gt_tuner *tuner)
{
    if (tuner->budget_ns == GT_FOREVER)
        return 1;
    return fmin(sqrt((double)shared_ns(tuner) / (double)usual_budget_ns), 4);
}

int64_t gt_tuner_moment(const gt_tuner *tuner, double share)
{
    if (tuner->options->part == GT_PART_SEARCH)
        share = fmin(share / (GT_SHARE_POLISH + 0.02), GT_SHARE_ALL);
    return tuner->session->start_ns + tuner->budget_ns -
           (int64_t)((1 - share) * (double)shared_ns(tuner));
}

int64_t gt_tuner_left_ns(const gt_tuner *tuner, double share)
{
    return gt_tuner_moment(tuner, share) - gt_clock_ns();
}

int64_t gt_tuner_window_ns(const gt_tuner *tuner, int64_t usual_ns)
{
    return (int64_t)(pace(tuner) * (double)usual_ns);
}

int64_t gt_tuner_refine_until(const gt_tuner *tuner, int64_t usual_ns, double share)
{
    const int64_t latest_ns = gt_tuner_moment(tuner, share);
    const int64_t usual_end_ns =
        gt_clock_ns() + gt_tuner_window_ns(tuner, gt_tuner_window_ns(tuner, usual_ns));
    return tuner->command ? latest_ns : gt_min_ns(latest_ns, usual_end_ns);
}

/* By its latency, since a trial's own cost may include starting a worker. */
bool gt_tuner_is_dear(const gt_tuner *tuner, const gt_candidate *candidate)
{
    return !tuner->command && gt_tuner_rate_to_beat(tuner) > 0 && gt_candidate_is_ok(candidate) &&
           gt_metrics_get(&candidate->trial->result.metrics, GT_LATENCY_P50) >
               (double)gt_tuner_window_ns(tuner, dear_latency_ns);
}

/* A workload whose every request is slow must still be allowed a few of them. */
int64_t gt_tuner_allowance_ns(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    if (device == NULL)
        return 0;
    const int64_t share_ns =
        tuner->options->exhaustive ? tuner->session->timeout_ns / 2 : tuner->budget_ns / 60;
    return gt_max_ns(share_ns, (int64_t)(12 * device->least_latency_ns));
}

/* Two rounds of requests at the device's best rate so far. A larger batch may well take less. */
double gt_tuner_likely_cost_ns(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    if (device == NULL || device->best_throughput == 0)
        return 0;
    const double items = (double)gt_setting_count(setting, GT_KNOB_BATCH) *
                         (2 * (double)gt_setting_count(setting, GT_KNOB_IN_FLIGHT) + 1);
    return items / device->best_throughput * GT_SECOND;
}

bool gt_tuner_affords(const gt_tuner *tuner, const gt_setting *setting)
{
    return gt_tuner_likely_cost_ns(tuner, setting) <= (double)gt_tuner_allowance_ns(tuner, setting);
}
