/* What the rules share when their subject is a watched program. */
#ifndef GT_ADVISORS_PROGRAM_H
#define GT_ADVISORS_PROGRAM_H

#include "advisors/advisor.h"

/* Gives the running rule's finding its cost: `lost_ns` of the stretch, at the pattern's place. The
 * predicted gain is that of losing none of it, and the severity follows from that. */
gt_cost *gt_find_cost(gt_advisor *advisor, gt_finding *finding, const gt_stretch *stretch,
                      gt_pattern pattern, double lost_ns);

/* For a finding that costs no time, or an unknown one. It comes last. */
gt_cost *gt_find_no_cost(gt_advisor *advisor, const gt_finding *finding, gt_place place);

/* How many the loop's tallies are of; 1 if there is no loop. */
double gt_timed_iterations(const gt_facts *facts);

/* Whether a loss is large enough that anyone would change a program for it. */
bool gt_is_worth_mending(const gt_stretch *stretch, double lost_ns);

/* Whether the loop does it all along, or the run more than once: once may be chance, and a few
 * times a buffer that grows or an input that happens to stay as it was. */
bool gt_is_habit(const gt_facts *facts, gt_pattern pattern);

/* Of something in the loop: "2 times an iteration", "58 times". */
const char *gt_say_how_often(const gt_advisor *advisor, double count);

/* "1.2 ms of an iteration's 2 ms", "1.2 s of the run's 3 s". */
const char *gt_say_part(const gt_advisor *advisor, double time_ns);

#endif
