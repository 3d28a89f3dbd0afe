/* Untimed requests between guard zones, and on the second poison. */
#ifndef GT_ENGINES_PIPELINE_GUARDED_RUN_H
#define GT_ENGINES_PIPELINE_GUARDED_RUN_H

#include "engines/pipeline/checker.h"

typedef struct gt_guarded_outcome {
    bool ran;
    bool contained;      /* it gave a wrong result, but wrote nothing outside its buffers */
    uint64_t wrong_like; /* see wrong_like.h */
} gt_guarded_outcome;

/* What the kernels do doesn't depend on how they are fed, so once a setting has passed, no worker
 * runs another that differs only in that. No resources may be alive. An allowance of 0 is none. */
bool gt_guarded_run(const gt_checker *checker, int64_t allowance_ns, gt_guarded_outcome *outcome,
                    gt_error *error);

#endif
