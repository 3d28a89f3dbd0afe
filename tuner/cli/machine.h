/* Looks at the machine, and tells the user of each driver that was lost in doing so. */
#ifndef GT_CLI_MACHINE_H
#define GT_CLI_MACHINE_H

#include "trials/session.h"

void gt_note_losses(const gt_machine *machine);

/* gt_machine_survey and gt_session_plan, with that. */
bool gt_survey_aloud(gt_arena *arena, gt_machine *machine, gt_error *error);
bool gt_plan_aloud(gt_session *session, const gt_overrides *overrides, gt_error *error);

#endif
