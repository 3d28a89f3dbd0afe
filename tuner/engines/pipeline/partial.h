/* Requests of fewer items than a batch. They run in the first part of their slot's memory.
 *
 * Some drivers compile for every size of launch, so the sizes are the powers of two, and a request
 * is padded to the next. A size that the workload can't have is left out. */
#ifndef GT_ENGINES_PIPELINE_PARTIAL_H
#define GT_ENGINES_PIPELINE_PARTIAL_H

#include "engines/pipeline/checker.h"

/* The trial's slots and checks for one size of request. */
typedef struct gt_request_size {
    gt_resources *resources;
    const gt_checker *checker;
} gt_request_size;

typedef struct gt_request_sizes {
    gt_request_size *items; /* falling, from the whole batch */
    size_t count;
} gt_request_sizes;

/* Runs each size in every slot, and checks it whole. All slots must have run a whole batch. Release
 * the sizes before the resources, whether or not this succeeds. */
bool gt_request_sizes_init(gt_request_sizes *sizes, gt_resources *whole, const gt_checker *checker,
                           gt_error *error);
void gt_request_sizes_release(gt_request_sizes *sizes);

/* The smallest that holds so many. */
const gt_request_size *gt_request_size_for(const gt_request_sizes *sizes, uint64_t items);

/* Adds to an error what size of request it came of, unless that is the whole batch. Returns false.
 */
bool gt_request_size_blame(const gt_request_sizes *sizes, const gt_request_size *size,
                           gt_error *error);

#endif
