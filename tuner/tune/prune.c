/* What the search needn't try, by what has been measured so far. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "tune/tuner.h"

/* Setting up more than this for one short trial takes longer than the trial, so the search goes
 * there only by doubling a leader. */
static const double most_staging_bytes = 256 << 20;
/* A device that is this many times slower at the usual best settings won't catch up. */
static const double hopeless = 8;
/* Another transfer mode or wait can save calls, but a request's rate doesn't rise by more. */
static const double most_calls_saved = 4;
static const double at_the_ceiling = 0.97;
/* From here on, filling and draining a pipeline take longer than a search window. */
static const int64_t slow_latency_ns = 5 * GT_MS;
/* With none that worked, this many failures for each set of parameters condemn a device. */
enum {
    FAILURES_A_VARIANT = 3
};

void gt_tuner_review_devices(gt_tuner *tuner, const gt_device_record *climbing)
{
    const gt_session *session = tuner->session;
    const gt_candidate *best = tuner->leader;
    const double most_failures = FAILURES_A_VARIANT * gt_sweep_parameter_combinations(tuner->sweep);
    const bool prunes = !tuner->options->exhaustive && !tuner->options->thorough;
    for (size_t i = 0; i < session->machine.device_count; i++) {
        const gt_device_record *device = &session->devices[i];
        if (device->spent_ns == 0 || tuner->dropped[i])
            continue;
        const bool cost_much = device->spent_ns > tuner->budget_ns / 10;
        const double behind =
            gt_candidate_loss(gt_tuner_best(tuner, device)) / gt_candidate_loss(best);
        const bool useless = device->best_throughput == 0 &&
                             (device->failures >= most_failures ||
                              device->setbacks >= GT_MOST_SETBACKS || (cost_much && best != NULL));
        tuner->dropped[i] = useless || (prunes && behind > hopeless && device != climbing) ||
                            (!tuner->options->exhaustive && behind > 2 && cost_much);
    }
}

bool gt_tuner_is_dropped(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    return device != NULL && tuner->dropped[device - tuner->session->devices];
}

double gt_tuner_rate_to_beat(const gt_tuner *tuner)
{
    const gt_candidate *best = tuner->leader;
    if (best == NULL || best->log_miss > 0 || tuner->options->thorough ||
        tuner->options->exhaustive || !gt_text_equal(tuner->goal->metric, GT_THROUGHPUT))
        return 0;
    return gt_metrics_get(&best->trial->result.metrics, GT_THROUGHPUT);
}

/* The climb has timed small requests with several in flight, where only the calls count. */
static bool is_bound_by_calls(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    const double requests = tuner->request_rates[device - tuner->session->devices];
    const double ceiling = most_calls_saved * requests *
                           (double)gt_setting_count(setting, GT_KNOB_HOST_THREADS) *
                           (double)gt_setting_count(setting, GT_KNOB_BATCH);
    return requests > 0 && !gt_setting_uses_graph(setting) &&
           tuner->session->workload->parameter_count == 0 && ceiling < gt_tuner_rate_to_beat(tuner);
}

/* Threads that share one core are no faster than the same threads with cores to spare. */
static bool is_cramped(const gt_tuner *tuner, const gt_setting *setting)
{
    return gt_tuner_rate_to_beat(tuner) > 0 &&
           gt_setting_count(setting, GT_KNOB_HOST_THREADS) > 1 &&
           gt_text_equal(gt_setting_word(setting, GT_KNOB_AFFINITY), "one_core") &&
           tuner->sweep->space.axes[GT_KNOB_AFFINITY].values.count > 1;
}

bool gt_tuner_could_win(gt_tuner *tuner, const gt_setting *setting)
{
    gt_sweep *sweep = tuner->sweep;
    if (tuner->command)
        return gt_sweep_includes(sweep, setting);
    if (gt_tuner_is_dropped(tuner, setting) || is_bound_by_calls(tuner, setting) ||
        is_cramped(tuner, setting) || !gt_sweep_includes(sweep, setting))
        return false;
    gt_footprint footprint;
    gt_error ignored;
    const double leader_bytes =
        tuner->leader != NULL ? (double)tuner->leader->trial->result.traffic.host_bytes : 0;
    return tuner->options->thorough || sweep->given[GT_KNOB_BATCH] ||
           gt_setting_count(setting, GT_KNOB_BATCH) <= 8 ||
           !gt_sweep_footprint(sweep, setting, &footprint, &ignored) ||
           footprint.host_bytes <= fmax(most_staging_bytes, 2 * leader_bytes);
}

/* By its latency, since a trial's own cost may include starting a worker. */
bool gt_tuner_is_slow(const gt_tuner *tuner)
{
    return !tuner->command && gt_tuner_rate_to_beat(tuner) > 0 &&
           gt_trial_request_ns(tuner->leader->trial) >
               (double)gt_tuner_window_ns(tuner, slow_latency_ns);
}

bool gt_tuner_affords(const gt_tuner *tuner, const gt_setting *setting)
{
    return gt_session_requests_ns(tuner->session, setting) <=
           (double)gt_tuner_allowance_ns(tuner, setting);
}

bool gt_tuner_is_worth_trying(gt_tuner *tuner, const gt_setting *setting)
{
    return gt_tuner_affords(tuner, setting) && gt_tuner_could_win(tuner, setting);
}

/* Only copies are sure to move every byte, and only with one device is its link the last word. */
bool gt_tuner_is_at_ceiling(const gt_tuner *tuner)
{
    const double rate = gt_tuner_rate_to_beat(tuner);
    if (rate == 0 || tuner->command)
        return false;
    const gt_setting *setting = gt_candidate_setting(tuner->leader);
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    for (size_t i = 0; i < tuner->session->machine.device_count; i++) {
        const gt_device_record *other = &tuner->session->devices[i];
        if (other != device && !tuner->dropped[i] && other->best_throughput > rate / 2)
            return false;
    }
    return gt_setting_transfer(setting) != GT_TRANSFER_ZERO_COPY &&
           gt_setting_transfer_out(setting) != GT_TRANSFER_ZERO_COPY &&
           rate >= at_the_ceiling * gt_link_ceiling(&device->link, setting,
                                                    &tuner->leader->trial->result.traffic);
}
