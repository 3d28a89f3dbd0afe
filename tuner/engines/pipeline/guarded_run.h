/* One untimed request between guard zones, and on the second poison. */
#ifndef GT_ENGINES_PIPELINE_GUARDED_RUN_H
#define GT_ENGINES_PIPELINE_GUARDED_RUN_H

#include "engines/pipeline/checker.h"

/* What the kernels do doesn't depend on how they are fed, so once a setting has passed, no worker
 * runs another that differs only in that. `ran` tells which. No resources may be alive. */
bool gt_guarded_run(const gt_checker *checker, bool *ran, gt_error *error);

#endif
