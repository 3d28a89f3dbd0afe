/* Moves a request's floating-point inputs a little.
 *
 * From outputs alone, a small value can't be told from a sum of large terms that cancel. But the
 * first moves by a share of itself when the inputs do, and the second by a share of its terms, as
 * it also does when they are added in another order. */
#ifndef GT_ENGINES_PIPELINE_PERTURB_H
#define GT_ENGINES_PIPELINE_PERTURB_H

#include "engines/pipeline/resources.h"

/* The share by which values are moved: the default `rtol` of the workload's coarsest float type. */
double gt_perturbation(const gt_workload *workload);

/* Each `round` moves the values in another way, and round 0 not at all. The slot is a guarded one,
 * and idle. Its constants stay as they are until the next call. */
bool gt_slot_perturb_constants(gt_slot *slot, uint64_t round, gt_error *error);
bool gt_slot_run_perturbed(gt_slot *slot, uint64_t variant, uint64_t round, gt_error *error);

#endif
