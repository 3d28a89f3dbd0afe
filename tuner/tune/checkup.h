#ifndef GT_TUNE_CHECKUP_H
#define GT_TUNE_CHECKUP_H

#include "model/checkup.h"

/* Surveys the machine, measures its ceilings and runs the rules about it. What doesn't fit in the
 * budget is not measured. Finding no device is no error. */
bool gt_checkup_run(gt_arena *arena, int64_t budget_ns, gt_checkup *checkup, gt_error *error);

#endif
