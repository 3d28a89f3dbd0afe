/* What a fresh process pays before it is up to speed. */
#ifndef GT_ENGINES_PIPELINE_START_H
#define GT_ENGINES_PIPELINE_START_H

#include "engines/pipeline/resources.h"

/* A GT_TRIAL_START, which must be the pipeline's first trial. Adds to `startup` all but the
 * context. */
bool gt_pipeline_time_start(gt_pipeline *pipeline, const gt_request *request, gt_arena *arena,
                            gt_startup *startup, gt_error *error);

#endif
