/* For `check --measure`: times a stored setting again, and holds it to its entry's figures. */
#ifndef GT_CLI_RETIME_H
#define GT_CLI_RETIME_H

#include "cli/tuning.h"

typedef struct gt_retiming {
    int64_t time_ns;
    double tolerance; /* a share of the stored figure */
} gt_retiming;

/* Sets `result` in the verdict, and adds to its `changes` what failed or is worse beyond noise and
 * the tolerance; or sets `undecided`. The session has its workload, and no plan yet. */
bool gt_retime(gt_session *session, const char *profile_path, const json_t *entry,
               const gt_retiming *retiming, json_t *verdict, gt_error *error);

#endif
