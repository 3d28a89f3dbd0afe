/* `energy_per_item`. It is measured only where the goal names it, since it takes long windows. */
#ifndef GT_TRIALS_ENERGY_H
#define GT_TRIALS_ENERGY_H

#include "trials/session.h"

bool gt_energy_is_wanted(const gt_workload *workload);

/* Starts the meter if it is needed and isn't running. GT_ERROR_MISSING if no counter can be read.
 */
bool gt_energy_prepare(gt_session *session, gt_error *error);

/* How long a trial like `request` has to be timed for the counters' sake; or 0. */
int64_t gt_energy_window_ns(const gt_session *session, const gt_request *request);

/* False, with the reason, if the trial needs a counter that its device lacks. */
bool gt_energy_admits(const gt_session *session, const gt_request *request, gt_error *why_not);

/* Adds the metric to a result that has just come. */
void gt_energy_put(const gt_session *session, const gt_request *request, gt_result *result);

#endif
