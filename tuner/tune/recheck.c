/* Times the winner once more as a user would: alone, for longer, and in a new process. The final's
 * windows share one process and one second of the machine's time, and chose the winner too, so they
 * agree better with each other than with any later measurement. */
#include "base/clock.h"
#include "base/text.h"
#include "tune/tuner.h"

static const int64_t usual_window_ns = 150 * GT_MS;
enum {
    WINDOWS = 2
};

/* The baseline's first trial shows what starting a worker can take. Advice needs its time too. */
static bool fits(const gt_tuner *tuner, int64_t window_ns)
{
    const gt_trials *log = &tuner->session->trials;
    const gt_metrics *winner = &tuner->evidence->winner.result.metrics;
    int64_t start_ns = 0;
    for (size_t i = 0; i < log->count && log->items[i]->request.phase == GT_PHASE_BASELINE; i++)
        start_ns += log->items[i]->cost_ns;
    const int64_t latency_ns = (int64_t)gt_metrics_get(winner, GT_LATENCY_P50);
    return 2 * (start_ns + WINDOWS * (window_ns + 4 * latency_ns)) <=
           gt_tuner_left_ns(tuner, GT_SHARE_ALL);
}

/* The limits were judged in the final, so a figure isn't moved past one. */
static void take_in(const gt_goal *goal, gt_measured *winner, const gt_samples *again)
{
    const gt_samples joined = gt_samples_join(&winner->throughput, again);
    gt_metrics metrics = winner->result.metrics;
    gt_metrics_put(&metrics, GT_THROUGHPUT, GT_UNIT_NONE, joined.mean);
    winner->throughput.gap = joined.gap;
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
    const int64_t window_ns = gt_tuner_window_ns(tuner, usual_window_ns);
    if (!evidence->confirmed || !fits(tuner, window_ns))
        return true;
    gt_pooled *again = gt_pooled_new(tuner->arena, &evidence->winner.setting);
    tuner->session->renewed = &again->measured.setting;
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    for (size_t i = 0; i < WINDOWS; i++) {
        if (!gt_pooled_measure(again, tuner->session, GT_PHASE_CONFIRM, window_ns, error))
            return false;
    }
    if (!gt_pooled_is_ok(again))
        return true;
    take_in(tuner->goal, &evidence->winner, &again->measured.throughput);
    if (gt_setting_equal(&evidence->winner.setting, &evidence->baseline.setting))
        evidence->baseline = evidence->winner;
    return true;
}
