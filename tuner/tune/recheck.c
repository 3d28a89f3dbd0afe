/* Times a setting as a user would: alone, for longer, and in a new process. The final's windows
 * share one process and one second of the machine's time, and chose the winner too, so they agree
 * better with each other than with any later measurement, and tend to lie above it. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "tune/tuner.h"

static const int64_t usual_window_ns = 200 * GT_MS;
static const double wanted_spread = 0.01;      /* of one process's figure */
static const double last_process_share = 0.42; /* of the budget, well before which it must fit */
enum {
    MOST_WINDOWS = 4,
    PROCESSES = 3 /* two figures often agree by luck */
};

bool gt_tuner_wants_only_speed(const gt_tuner *tuner)
{
    return !tuner->command && tuner->goal->limits.count == 0 &&
           gt_text_equal(tuner->goal->metric, GT_THROUGHPUT);
}

/* The baseline's first trial shows what starting a worker can take. Later phases need time too. */
static bool fits(const gt_tuner *tuner, const gt_measured *measured, const gt_solo *solo)
{
    const gt_trials *log = &tuner->session->trials;
    int64_t start_ns = tuner->opened_ahead_ns;
    for (size_t i = 0; i < log->count && log->items[i]->request.phase == GT_PHASE_BASELINE; i++)
        start_ns += log->items[i]->cost_ns;
    const int64_t latency_ns = (int64_t)gt_metrics_get(&measured->result.metrics, GT_LATENCY_P50);
    return 2 * (start_ns + (int64_t)solo->least_windows * (solo->window_ns + 4 * latency_ns)) <=
           gt_tuner_left_ns(tuner, solo->share);
}

static bool wants_window(const gt_solo *solo, size_t taken)
{
    return taken < solo->least_windows ||
           (taken < solo->most_windows && gt_clock_ns() + solo->window_ns < solo->until_ns);
}

const gt_pooled *gt_tuner_time_alone(gt_tuner *tuner, const gt_measured *measured,
                                     const gt_solo *solo, gt_error *error)
{
    gt_session *session = tuner->session;
    gt_pooled *alone = gt_pooled_new(tuner->arena, &measured->setting);
    if (!fits(tuner, measured, solo))
        return alone;
    gt_pool_renew(session, &alone->measured.setting);
    session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    for (size_t taken = 0; wants_window(solo, taken); taken++) {
        if (!gt_pooled_measure(alone, session, GT_PHASE_CONFIRM, solo->window_ns, error))
            return NULL;
    }
    return alone;
}

/* The limits were judged in the final, so a figure isn't moved past one. Its interval then
 * reaches the new figure. */
static void take_in(const gt_goal *goal, gt_measured *winner, const gt_samples *joined)
{
    gt_metrics metrics = winner->result.metrics;
    gt_metrics_put(&metrics, GT_THROUGHPUT, GT_UNIT_NONE, joined->mean);
    winner->throughput.gap = joined->gap;
    winner->throughput.joint_margin =
        fmax(fabs(winner->throughput.mean - joined->mean), joined->joint_margin);
    if (gt_goal_broken_limit(goal, &metrics) == NULL) {
        winner->result.metrics = metrics;
        winner->throughput = *joined;
    }
    if (gt_text_equal(goal->metric, GT_THROUGHPUT))
        winner->objective = winner->throughput;
}

/* More requests make a p99 possible. Where a time decides, the final's figures stand. */
static void take_in_latencies(const gt_tuner *tuner, const gt_pooled *alone)
{
    gt_measured *winner = &tuner->evidence->winner;
    if (!gt_tuner_wants_only_speed(tuner))
        return;
    gt_pooled *final = gt_tuner_find(tuner, &winner->setting)->final;
    gt_pooled_add_latencies(final, alone);
    gt_metrics_put_latencies(&winner->result.metrics, &final->latencies);
    winner->result.requests = final->measured.result.requests;
}

/* As many windows as the final's scatter calls for, if they are four times as long as its own. The
 * processes that are still to come share the time that is spare. */
static gt_solo plan_solo(const gt_tuner *tuner, size_t to_come)
{
    const double spread = gt_samples_spread(&tuner->evidence->winner.throughput) / 2;
    return (gt_solo){
        .window_ns = gt_tuner_window_ns(tuner, usual_window_ns),
        .least_windows = 1,
        .most_windows = (size_t)fmin(ceil(pow(spread / wanted_spread, 2)), MOST_WINDOWS),
        .until_ns = gt_clock_ns() + gt_tuner_left_ns(tuner, GT_SPARE_RECHECK) / (int64_t)to_come,
        .share = to_come > 1 ? GT_SHARE_ALL : last_process_share};
}

/* The final's figure stands in for the last process, unless there is time to spare for that. */
bool gt_tuner_recheck(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    gt_measured *winner = &evidence->winner;
    double rates[PROCESSES];
    const double final_requests = (double)winner->result.requests;
    double requests = 0;
    size_t count = 0;
    while (evidence->confirmed && count < PROCESSES) {
        const gt_solo solo = plan_solo(tuner, PROCESSES - count);
        const gt_pooled *alone = gt_tuner_time_alone(tuner, winner, &solo, error);
        if (alone == NULL)
            return false;
        if (!gt_pooled_is_ok(alone))
            break;
        rates[count++] = alone->measured.throughput.mean;
        requests += (double)alone->measured.result.requests;
        take_in_latencies(tuner, alone);
    }
    if (count == 0)
        return true;
    if (count < PROCESSES) {
        rates[count++] = winner->throughput.mean;
        requests += final_requests;
    }
    const double weight = winner->throughput.count * requests / final_requests;
    const gt_samples joined = gt_samples_join(&winner->throughput, rates, count, weight);
    take_in(tuner->goal, winner, &joined);
    if (gt_setting_equal(&winner->setting, &evidence->baseline.setting))
        evidence->baseline = *winner;
    return true;
}
