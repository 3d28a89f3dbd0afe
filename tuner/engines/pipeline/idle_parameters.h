/* Parameters that are tuned in vain, because their values never reach the kernels. */
#ifndef GT_ENGINES_PIPELINE_IDLE_PARAMETERS_H
#define GT_ENGINES_PIPELINE_IDLE_PARAMETERS_H

#include "engines/pipeline/pipeline.h"

/* A sentence for each, or NULL if there is none. A parameter is tried at `setting` first, and then
 * with each other one changed, since it may matter only to some variants. */
const char *gt_find_idle_parameters(gt_pipeline *pipeline, const gt_setting *setting,
                                    gt_arena *arena);

#endif
