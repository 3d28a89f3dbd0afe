/* Moves a request's inputs a little.
 *
 * From outputs alone, a small value can't be told from a sum of large terms that cancel. But the
 * first moves by a share of itself when the inputs do, and the second by a share of its terms, as
 * it also does when they are added in another order. */
#ifndef GT_ENGINES_PIPELINE_PERTURB_H
#define GT_ENGINES_PIPELINE_PERTURB_H

#include "engines/pipeline/resources.h"

/* Values move towards zero, each by a random part of `share`. {0} moves nothing. */
typedef struct gt_perturbation {
    double share;
    bool wholes; /* only whole numbers move, and stay whole; or else only the others */
    uint64_t seed;
} gt_perturbation;

gt_perturbation gt_perturbation_of(const gt_workload *workload, bool wholes, uint64_t seed);

/* The slot is a guarded one, and idle. Its constants stay as they are until the next call. Each
 * sets `moved` if it moves a value. */
bool gt_slot_perturb_constants(gt_slot *slot, gt_perturbation how, bool *moved, gt_error *error);
void gt_slot_fill_perturbed(gt_slot *slot, uint64_t variant, gt_perturbation how, bool *moved);

#endif
