/* The files that a run writes beside its profile: one row each in outputs.c. */
#ifndef GT_CLI_OUTPUTS_H
#define GT_CLI_OUTPUTS_H

#include "cli/claims.h"
#include "cli/cli.h"
#include "model/evidence.h"
#include "workload/workload.h"

/* Before any tuning: each can be written, and none is an input, a profile or another of them. Nor
 * is -o an input. `main_path` is the profile's or the shard's log's, and may be NULL. */
bool gt_outputs_check(gt_claims *claims, const gt_call *call, const gt_workload *workload,
                      const char *main_path, gt_error *error);

bool gt_outputs_write(gt_claims *claims, const gt_call *call, const gt_workload *workload,
                      const gt_evidence *evidence, const json_t *entry, gt_error *error);

#endif
