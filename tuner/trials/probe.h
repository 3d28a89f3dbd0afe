/* Measures the device that a watched program used, once the program has ended. */
#ifndef GT_TRIALS_PROBE_H
#define GT_TRIALS_PROBE_H

#include "model/facts.h"
#include "model/machine.h"

/* If a prediction needs them, lists the devices into `machine`, and adds the link and an empty
 * launch to the facts. What fails is left unknown. */
void gt_probe_for(gt_arena *arena, gt_facts *facts, gt_machine *machine);

#endif
