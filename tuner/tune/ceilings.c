/* What each part of the winner's pipeline could do alone, and which of them holds it back. */
#include <math.h>

#include "base/clock.h"
#include "tune/tuner.h"

static const int64_t usual_window_ns = 25 * GT_MS;
static const int64_t usual_length_ns = 250 * GT_MS;
/* A ceiling is the best that was seen. */
enum {
    ATTEMPTS = 2,
    MOST_ATTEMPTS = 4
};

/* The kernels can't outrun their own launches, so where the two are close the launches bind. */
static const double launch_bound_share = 0.85;
/* While the host waits for an `until`, the calls and the kernels take turns, so their times add. */
static const double wait_bound_share = 0.5;

/* In the order in which they are timed. The link has a trial of another shape. */
static const struct {
    gt_ceiling ceiling;
    gt_trial_kind kind;
} parts[] = {{GT_CEILING_KERNELS, GT_TRIAL_KERNELS},
             {GT_CEILING_HOST, GT_TRIAL_HOST},
             {GT_CEILING_LAUNCHES, GT_TRIAL_LAUNCHES}};

static bool measure_part(gt_tuner *tuner, gt_ceiling ceiling, gt_trial_kind kind, gt_error *error)
{
    const gt_measured *winner = &tuner->evidence->verdict.winner;
    gt_ceilings *ceilings = &tuner->evidence->ceilings;
    const gt_request request = {.kind = kind,
                                .phase = GT_PHASE_ADVISE,
                                .setting = winner->setting,
                                .window_ns = gt_tuner_window_ns(tuner, usual_window_ns),
                                .launches = (uint64_t)llround(winner->result.traffic.launches),
                                .waits = (uint64_t)llround(winner->result.traffic.waits)};
    const gt_trial *trial = gt_session_measure(tuner->session, &request, error);
    if (trial != NULL && trial->result.status == GT_STATUS_OK) {
        ceilings->measured[ceiling] = true;
        ceilings->throughput[ceiling] = fmax(ceilings->throughput[ceiling],
                                             gt_metrics_get(&trial->result.metrics, GT_THROUGHPUT));
    }
    return trial != NULL;
}

/* A ceiling that the winner beats was timed at a bad moment, so it gets further attempts. */
static bool measure_parts(gt_tuner *tuner, gt_error *error)
{
    const gt_ceilings *ceilings = &tuner->evidence->ceilings;
    const double rate = gt_result_full_rate(&tuner->evidence->verdict.winner.result);
    const int64_t again_until_ns =
        gt_min_ns(gt_clock_ns() + gt_tuner_window_ns(tuner, usual_length_ns),
                  gt_tuner_aim_ns(tuner, GT_RUN_ADVISE));
    for (size_t attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        const bool all = attempt == 0 ? gt_clock_ns() < tuner->session->cutoff_ns
                                      : attempt < ATTEMPTS && gt_clock_ns() < again_until_ns;
        for (size_t i = 0; i < GT_COUNT(parts); i++) {
            const gt_ceiling part = parts[i].ceiling;
            const bool beaten = ceilings->measured[part] && rate > ceilings->throughput[part] &&
                                gt_tuner_left_ns(tuner, GT_SHARE_ALL) > 0;
            if ((all || beaten) && !measure_part(tuner, part, parts[i].kind, error))
                return false;
        }
    }
    return true;
}

static void work_out_link(gt_tuner *tuner)
{
    const gt_measured *winner = &tuner->evidence->verdict.winner;
    gt_ceilings *ceilings = &tuner->evidence->ceilings;
    ceilings->link = gt_session_device(tuner->session, &winner->setting)->link;
    const double rate = gt_link_ceiling(&ceilings->link, &winner->setting, &winner->result.traffic);
    ceilings->measured[GT_CEILING_LINK] = !isnan(rate);
    ceilings->throughput[GT_CEILING_LINK] = isnan(rate) ? 0 : rate;
}

/* On some hosts the two-way rate differs by a third between one allocation and the next, so a link
 * that the winner beats is timed again. */
static bool find_link_ceiling(gt_tuner *tuner, gt_error *error)
{
    const gt_measured *winner = &tuner->evidence->verdict.winner;
    const gt_ceilings *ceilings = &tuner->evidence->ceilings;
    const double rate = gt_result_full_rate(&winner->result);
    work_out_link(tuner);
    for (size_t attempt = 0; attempt < ATTEMPTS && ceilings->measured[GT_CEILING_LINK] &&
                             rate > ceilings->throughput[GT_CEILING_LINK];
         attempt++) {
        if (!gt_session_measure_link(tuner->session, &winner->setting, GT_PHASE_ADVISE, error))
            return false;
        work_out_link(tuner);
    }
    return true;
}

static void name_bottleneck(gt_ceilings *ceilings, const gt_result *winner)
{
    const double throughput = gt_result_full_rate(winner);
    const double calls_share = winner->traffic.waits > 0 ? wait_bound_share : launch_bound_share;
    const double *rates = ceilings->throughput;
    gt_ceiling lowest = GT_CEILING_KERNELS;
    for (gt_ceiling part = 0; part < GT_CEILING_COUNT; part++) {
        if (!ceilings->measured[part] && part != GT_CEILING_LINK)
            return;
        if (ceilings->measured[part] && rates[part] < rates[lowest])
            lowest = part;
    }
    if (lowest == GT_CEILING_KERNELS && rates[lowest] >= calls_share * rates[GT_CEILING_LAUNCHES])
        lowest = GT_CEILING_LAUNCHES;
    ceilings->has_bottleneck = true;
    ceilings->bottleneck = lowest;
    ceilings->share = throughput / rates[lowest];
}

bool gt_tuner_find_ceilings(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    if (tuner->command || !evidence->verdict.goal_met)
        return true;
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    if (!measure_parts(tuner, error) || !find_link_ceiling(tuner, error))
        return false;
    name_bottleneck(&evidence->ceilings, &evidence->verdict.winner.result);
    return true;
}
