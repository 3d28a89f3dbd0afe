/* What of a run may go into files that are shared: profiles, reports, CSV and traces. */
#ifndef GT_CLI_SHARING_H
#define GT_CLI_SHARING_H

#include "model/evidence.h"
#include "workload/workload.h"

/* A copy with no logs, nothing that the command printed, and none of this machine's folders. It
 * relies on one rule: a message puts a command's output in single quotes. */
gt_evidence gt_evidence_for_sharing(gt_arena *arena, const gt_workload *workload,
                                    const gt_evidence *evidence);

#endif
