/* A trial's slots as the service for the workload's load. */
#ifndef GT_ENGINES_PIPELINE_SLOT_SERVICE_H
#define GT_ENGINES_PIPELINE_SLOT_SERVICE_H

#include "engines/pipeline/checker.h"
#include "engines/pipeline/window.h"

/* As gt_load_trial_run, and then checks each slot's last result whole. The capacity is found at
 * that pace. */
bool gt_slot_service_run(gt_resources *resources, const gt_checker *checker, const gt_pace *pace,
                         const gt_request *request, gt_result *result, gt_histogram *latencies,
                         gt_error *error);

#endif
