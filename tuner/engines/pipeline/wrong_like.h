/* Tells which wrong results are wrong in the same way. If many are, the reference may be at fault.
 */
#ifndef GT_ENGINES_PIPELINE_WRONG_LIKE_H
#define GT_ENGINES_PIPELINE_WRONG_LIKE_H

#include "engines/pipeline/checker.h"

/* For the slot's result, which failed: a number that is the same for all results like it. It is 0
 * if that is no sign, as where a result is all zeros or unwritten. */
uint64_t gt_name_wrong_result(const gt_checker *checker, const gt_slot *slot);

#endif
