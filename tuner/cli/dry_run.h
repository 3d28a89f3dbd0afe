#ifndef GT_CLI_DRY_RUN_H
#define GT_CLI_DRY_RUN_H

#include "cli/cli.h"
#include "trials/session.h"

/* Prints the space and the baseline that a run would have. */
void gt_show_space(gt_call *call, const gt_session *session, int64_t budget_ns);

#endif
