/* A trial under the workload's load: at one rate, or at the highest that seems to keep the limits.
 */
#ifndef GT_ENGINES_PIPELINE_LOAD_TRIAL_H
#define GT_ENGINES_PIPELINE_LOAD_TRIAL_H

#include "engines/pipeline/service.h"
#include "model/trial.h"
#include "workload/workload.h"

/* Fills in the result's figures, or its overload. A trial that sought its rate chose that by its
 * latencies, so those are no sample, and none is added to `latencies`. */
bool gt_load_trial_run(gt_arena *arena, gt_service *service, const gt_workload *workload,
                       const gt_request *request, gt_result *result, gt_histogram *latencies,
                       gt_error *error);

#endif
