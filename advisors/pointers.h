/* Points a round's findings to where they are taken further. */
#ifndef GT_ADVISORS_POINTERS_H
#define GT_ADVISORS_POINTERS_H

#include "advisors/advisor.h"

/* A watched program's go to `gputune capture` where they need new code, and a captured workload's
 * to its program's lines. */
void gt_point_findings(gt_advisor *advisor);

#endif
