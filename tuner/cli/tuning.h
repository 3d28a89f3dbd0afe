/* What `run` and `measure` share. */
#ifndef GT_CLI_TUNING_H
#define GT_CLI_TUNING_H

#include "cli/cli.h"
#include "trials/session.h"

bool gt_call_overrides(const gt_call *call, const gt_workload *workload, gt_overrides *overrides,
                       gt_error *error);

/* The setting that a profile holds for this machine, with the baseline's value for any knob that it
 * lacks. GT_ERROR_FAILED if it has no entry, GT_ERROR_INPUT if that doesn't suit the workload. */
bool gt_session_stored_setting(gt_session *session, const char *path, gt_setting *setting,
                               gt_error *error);

/* Prints a compiler's log or a process's last output on stderr, indented. */
void gt_print_log(const char *log);

#endif
