#ifndef GT_ENGINES_PIPELINE_LINK_H
#define GT_ENGINES_PIPELINE_LINK_H

#include "engines/pipeline/session.h"

/* Bare pinned copies up, down and both ways at once, for `window_ns` each. */
bool gt_link_measure(gt_pipeline *pipeline, int64_t window_ns, gt_link *link, gt_error *error);

#endif
