/* Runs the advisors against a machine that is a function, so that every figure is known. */
#ifndef TESTS_UNIT_MADE_UP_H
#define TESTS_UNIT_MADE_UP_H

#include "advisors/advisor.h"

/* Changes `result`, which starts as 1,000 items/s on one core, with 1 launch and 4 KiB an item
 * each way. */
typedef void made_up_machine(const gt_request *request, gt_result *result);

/* A confirmed run on a GPU with its own memory, beside a CPU. Both settings are changes from one
 * pageable request in flight on the GPU. Batches from 1 to 1024 are in its log. */
gt_evidence *made_up_run(made_up_machine *machine, const char *baseline, const char *winner);

/* Adds a search trial to the log. */
gt_trial *made_up_trial(gt_evidence *run, made_up_machine *machine, const char *setting);

/* Answers every question from `machine`, or none if that is NULL. Changes get the margin of the
 * verdict's gain. */
gt_advice made_up_advice(const gt_evidence *run, made_up_machine *machine);

void made_up_rate(gt_result *result, double throughput);

/* Adds 20 requests that begin `period_ns` apart, whose three stages take `stage_ns` each. */
void made_up_spans(gt_result *result, int64_t stage_ns, int64_t period_ns);

/* The finding, which must be there; and that it isn't, with the remarks that stand in for it. */
const gt_finding *assert_found(const gt_advice *advice, const char *id);
void assert_fine(const gt_advice *advice, const char *id, const char *part);
void assert_unmeasured(const gt_advice *advice, const char *id, const char *part);
void assert_silent(const gt_advice *advice, const char *id);

/* That it claims this gain, for this change between its two settings. */
void assert_gain(const gt_finding *finding, double gain, const char *change);

#endif
