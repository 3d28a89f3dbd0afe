/* Reference outputs: the baseline's parameters, pageable memory, one request in flight. The first
 * worker to need one makes it, as a file that the others map. */
#ifndef GT_ENGINES_PIPELINE_REFERENCE_H
#define GT_ENGINES_PIPELINE_REFERENCE_H

#include "engines/pipeline/plan.h"
#include "engines/pipeline/reference_file.h"

/* Maps the reference of that kind for `plan`'s outputs, making it first if need be. No resources
 * may be alive. The caller unmaps the file. */
bool gt_reference_open(const gt_plan *plan, gt_reference_kind kind, gt_bytes *file,
                       gt_error *error);

#endif
