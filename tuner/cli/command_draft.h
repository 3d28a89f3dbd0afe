/* The workload of `run -- COMMAND`. */
#ifndef GT_CLI_COMMAND_DRAFT_H
#define GT_CLI_COMMAND_DRAFT_H

#include "cli/cli.h"
#include "model/trial.h"

/* As init would. One that is there may have been edited, so it stays, and must be the same. */
bool gt_command_draft_write(const gt_call *call, const char *path, bool *written, gt_error *error);

/* Unless a trial worked. A mistyped command's draft would only stand in the way of the right one.
 */
void gt_command_draft_withdraw(const char *path, const gt_trials *trials);

#endif
