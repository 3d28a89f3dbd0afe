/* What a watched program's copies would take from pinned memory. */
#ifndef GT_ADVISORS_PINNING_H
#define GT_ADVISORS_PINNING_H

#include "model/facts.h"

/* The loop's copies in one direction that pinning would speed up. */
typedef struct gt_pinnable {
    gt_pattern pattern;
    gt_amount tally;
    double saved_ns; /* all of their time, if the link wasn't measured */
} gt_pinnable;

gt_pinnable gt_pinnable_copies(const gt_facts *facts, gt_stage stage);

#endif
