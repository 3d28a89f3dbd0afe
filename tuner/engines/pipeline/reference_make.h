/* The steps by which a reference is made. */
#ifndef GT_ENGINES_PIPELINE_REFERENCE_MAKE_H
#define GT_ENGINES_PIPELINE_REFERENCE_MAKE_H

#include "engines/pipeline/reference_file.h"
#include "engines/pipeline/resources.h"

/* Runs the plan, which is a guarded one, for the draft's content. */
bool gt_reference_make(const gt_plan *plan, gt_reference_kind kind, const gt_reference_draft *draft,
                       gt_error *error);

/* A draft whose items are there, and the idle slot that gave them. */
typedef struct gt_making {
    const gt_plan *plan;
    const gt_reference_draft *draft;
    gt_slot *slot;
    uint64_t requests;
    uint64_t variant_step;   /* request r is variant r times this */
    gt_value_counts *counts; /* by buffer */
} gt_making;

static inline gt_expected gt_making_expected(const gt_making *work, size_t buffer)
{
    const gt_extent *extent = &work->plan->buffers[buffer].extent;
    return gt_reference_expected(work->plan->pipeline, &work->draft->file, buffer,
                                 GT_LAYOUT_ROTATED, extent->items, extent->item_bytes);
}

/* Gives allowances to the outputs that need them. */
bool gt_reference_find_allowances(const gt_making *work, gt_error *error);

/* Runs that variant twice more. Notes a doubt if poison shows in an output, and fails if one comes
 * out otherwise for any other cause. */
bool gt_reference_check_repeats(const gt_making *work, uint64_t variant, gt_error *error);

#endif
