/* Times a setting as a user would: alone, and in a new process. The final's windows share one
 * process and one second of the machine's time, and chose the winner too, so they agree better with
 * each other than with any later measurement. */
#include "base/clock.h"
#include "base/text.h"
#include "tune/tuner.h"

static const int64_t usual_window_ns = 75 * GT_MS;
enum {
    WINDOWS = 2,
    NEW_PROCESSES = 2 /* with one, two figures often agree by luck */
};

/* The baseline's first trial shows what starting a worker can take. Later phases need time too. */
static bool fits(const gt_tuner *tuner, const gt_measured *measured, int64_t window_ns,
                 double share)
{
    const gt_trials *log = &tuner->session->trials;
    int64_t start_ns = 0;
    for (size_t i = 0; i < log->count && log->items[i]->request.phase == GT_PHASE_BASELINE; i++)
        start_ns += log->items[i]->cost_ns;
    const int64_t latency_ns = (int64_t)gt_metrics_get(&measured->result.metrics, GT_LATENCY_P50);
    return 2 * (start_ns + WINDOWS * (window_ns + 4 * latency_ns)) <=
           gt_tuner_left_ns(tuner, share);
}

const gt_pooled *gt_tuner_time_alone(gt_tuner *tuner, const gt_measured *measured, int64_t usual_ns,
                                     double share, gt_error *error)
{
    gt_session *session = tuner->session;
    const int64_t window_ns = gt_tuner_window_ns(tuner, usual_ns);
    gt_pooled *alone = gt_pooled_new(tuner->arena, &measured->setting);
    if (!fits(tuner, measured, window_ns, share))
        return alone;
    session->renewed = &alone->measured.setting;
    session->renewals++;
    session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    for (size_t i = 0; i < WINDOWS; i++) {
        if (!gt_pooled_measure(alone, session, GT_PHASE_CONFIRM, window_ns, error))
            return NULL;
    }
    return alone;
}

/* The limits were judged in the final, so a figure isn't moved past one. */
static void take_in(const gt_goal *goal, gt_measured *winner, const double *rates, size_t count)
{
    const gt_samples joined = gt_samples_join(&winner->throughput, rates, count);
    gt_metrics metrics = winner->result.metrics;
    gt_metrics_put(&metrics, GT_THROUGHPUT, GT_UNIT_NONE, joined.mean);
    winner->throughput.gap = joined.gap;
    winner->throughput.between = joined.between;
    if (gt_goal_broken_limit(goal, &metrics) == NULL) {
        winner->result.metrics = metrics;
        winner->throughput = joined;
    }
    if (gt_text_equal(goal->metric, GT_THROUGHPUT))
        winner->objective = winner->throughput;
}

bool gt_tuner_recheck(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    double rates[NEW_PROCESSES];
    size_t count = 0;
    while (evidence->confirmed && count < NEW_PROCESSES) {
        const gt_pooled *alone =
            gt_tuner_time_alone(tuner, &evidence->winner, usual_window_ns, GT_SHARE_ALL, error);
        if (alone == NULL)
            return false;
        if (!gt_pooled_is_ok(alone))
            break;
        rates[count++] = alone->measured.throughput.mean;
    }
    if (count == 0)
        return true;
    take_in(tuner->goal, &evidence->winner, rates, count);
    if (gt_setting_equal(&evidence->winner.setting, &evidence->baseline.setting))
        evidence->baseline = evidence->winner;
    return true;
}
