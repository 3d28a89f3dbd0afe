/* What would go wrong only in a trial or after the last, where the workload alone shows it. */
#ifndef GT_CLI_LIMITS_H
#define GT_CLI_LIMITS_H

#include "trials/session.h"

/* For a session that has its sweep. GT_ERROR_INPUT, naming the limit or the clash. */
bool gt_limits_check(const gt_session *session, gt_error *error);

/* Whether the baseline's command line can be made. If not, only such settings' trials fail. */
bool gt_limits_check_baseline(const gt_session *session, gt_error *error);

#endif
