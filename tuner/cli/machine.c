#include "cli/machine.h"

#include "cli/cli.h"
#include "trials/survey.h"

void gt_note_losses(const gt_machine *machine)
{
    for (size_t i = 0; i < machine->loss_count; i++)
        gt_print_note("gputune: %s\n", machine->losses[i]);
}

bool gt_survey_aloud(gt_arena *arena, gt_machine *machine, gt_error *error)
{
    const bool ok = gt_machine_survey(arena, machine, error);
    gt_note_losses(machine);
    return ok;
}

bool gt_plan_aloud(gt_session *session, const gt_overrides *overrides, gt_error *error)
{
    const bool ok = gt_session_plan(session, overrides, error);
    gt_note_losses(&session->machine);
    return ok;
}
