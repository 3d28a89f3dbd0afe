/* A race's samples from a session. */
#ifndef GT_TRIALS_SAMPLER_H
#define GT_TRIALS_SAMPLER_H

#include "decide/race.h"
#include "trials/session.h"

typedef struct gt_session_sampler {
    gt_race_sampler sampler;
    gt_session *session;
    gt_request request; /* but for its setting and round */
} gt_session_sampler;

/* A race of the session's goal, whose trials are like `request`. The caller gives it its entrants
 * and times. It lives in the session's arena. */
gt_race gt_session_race(gt_session *session, const gt_request *request);

/* What a trial like `request` is likely to take for that series. */
int64_t gt_session_cost_ns(const gt_session *session, const gt_request *request,
                           const gt_series *series);

/* Two rounds of requests at the device's best rate so far. A larger batch may well take less. */
double gt_session_requests_ns(const gt_session *session, const gt_setting *setting);

/* The setting's series, which begins here if it has none. */
gt_series *gt_session_series(gt_session *session, const gt_setting *setting);

/* A race of one, for `measure` and `check`: in `time_ns`, or that many samples if they take longer.
 * Its first trial is in the baseline's phase, where a mistake in the workload ends the run. */
gt_race gt_session_race_alone(gt_session *session, const gt_setting *setting, int64_t time_ns,
                              size_t least_runs);

#endif
