/* What one knob does, in words, from what was measured. */
#ifndef GT_ADVISORS_EXPLAIN_H
#define GT_ADVISORS_EXPLAIN_H

#include "model/evidence.h"

/* One or two sentences that compare the knob's other values with the winner's. */
const char *gt_explain_effect(gt_arena *arena, const gt_evidence *evidence,
                              const gt_effect *effect);

#endif
