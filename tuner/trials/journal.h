/* Where the trial log of an unfinished run is kept: in the user's cache folder. */
#ifndef GT_TRIALS_JOURNAL_H
#define GT_TRIALS_JOURNAL_H

#include <jansson.h>

#include "trials/session.h"

/* The journal of this workload file under that log header. Makes its folder, and clears the old
 * journals there. */
const char *gt_journal_path(const gt_session *session, const json_t *header, gt_error *error);

#endif
