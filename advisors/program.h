/* What the rules share when their subject is a watched program. */
#ifndef GT_ADVISORS_PROGRAM_H
#define GT_ADVISORS_PROGRAM_H

#include "advisors/advisor.h"
#include "model/cost.h"

/* Runs the rules that need no more than the facts and the machine. */
gt_costed_advice gt_advise_program(gt_arena *arena, const gt_facts *facts,
                                   const gt_machine *machine);

/* NULL unless the subject is a watched program. */
const gt_facts *gt_facts_of(const gt_advisor *advisor);

/* Gives the running rule's finding its cost: `lost_ns` of the stretch, at the pattern's place. The
 * predicted gain is that of losing none of it, and the severity follows from that. */
gt_cost *gt_find_cost(gt_advisor *advisor, gt_finding *finding, const gt_stretch *stretch,
                      gt_pattern pattern, double lost_ns);
void gt_cost_predict(gt_cost *cost, gt_finding *finding, double gain);

/* Whether a loss is large enough that anyone would change a program for it. */
bool gt_is_worth_mending(const gt_stretch *stretch, double lost_ns);

/* Whether the loop does it all along, or the run more than once: once may be chance, and a few
 * times a buffer that grows or an input that happens to stay as it was. */
bool gt_is_habit(const gt_facts *facts, gt_pattern pattern);

/* The same advice in each language. A framework that has none gets its API's. */
typedef struct gt_wordings {
    const char *opencl;
    const char *cuda;
    const char *frameworks[GT_FRAMEWORK_COUNT];
} gt_wordings;

const char *gt_say_in_language(const gt_advisor *advisor, const gt_wordings *wordings);

/* Of something in the loop: "2 times an iteration", "58 times". */
const char *gt_say_how_often(const gt_advisor *advisor, double count);

/* "1.2 ms of an iteration's 2 ms", "1.2 s of the run's 3 s". */
const char *gt_say_part(const gt_advisor *advisor, double time_ns);

#endif
