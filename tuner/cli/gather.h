/* `run --from`: reads the shards' logs, and says what they lack. */
#ifndef GT_CLI_GATHER_H
#define GT_CLI_GATHER_H

#include "cli/cli.h"
#include "trials/session.h"

/* Fills in the trials of the search. On success `summary` is the `shards` of --json, which the
 * caller releases. */
bool gt_gather_shards(const gt_call *call, const gt_session *session, gt_trials *trials,
                      json_t **summary, gt_error *error);

#endif
