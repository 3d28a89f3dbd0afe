/* The causes that an explanation may name. */
#ifndef GT_ADVISORS_MECHANISMS_H
#define GT_ADVISORS_MECHANISMS_H

#include "model/evidence.h"

/* Why this value of the knob is slower than the winner's, as a clause. NULL unless the two settings
 * show it: a command's knobs mean whatever its program makes of them. */
const char *gt_mechanism_of(const gt_evidence *evidence, const char *knob,
                            const gt_variation *slower);

#endif
