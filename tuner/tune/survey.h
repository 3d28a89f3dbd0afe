#ifndef GT_TUNE_SURVEY_H
#define GT_TUNE_SURVEY_H

#include "model/machine.h"

/* Describes the host, and has workers list the devices of every engine. Finding none is no error:
 * the machine's `absence` says why. A driver that crashes or hangs is one of its `losses`. */
bool gt_machine_survey(gt_arena *arena, gt_machine *machine, gt_error *error);

#endif
