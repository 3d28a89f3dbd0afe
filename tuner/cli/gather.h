/* `run --from`: reads the shards' logs, and says what they lack. */
#ifndef GT_CLI_GATHER_H
#define GT_CLI_GATHER_H

#include "cli/cli.h"
#include "trials/session.h"

typedef struct gt_gathered {
    json_t *summary; /* {count, missing, unfinished}; the caller releases it */
    uint32_t lost;   /* shards that are missing, or were stopped */
    bool has_gaps;   /* from those, or from shards that ran out of budget */
} gt_gathered;

/* Reads the logs that --from names, and says on stderr what they lack. */
bool gt_gather_shards(const gt_call *call, const gt_session *session, gt_trials *trials,
                      gt_gathered *gathered, gt_error *error);

#endif
