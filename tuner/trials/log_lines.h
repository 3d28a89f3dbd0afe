/* The lines of a trial log, each one JSON object: a header, the trials, and perhaps an end. */
#ifndef GT_TRIALS_LOG_LINES_H
#define GT_TRIALS_LOG_LINES_H

#include <jansson.h>

#include "trials/session.h"

/* The header's first key, whose value is the format's version. */
#define GT_LOG_MARK "gputune_trials"
enum {
    GT_LOG_FORMAT = 1
};

/* All that the trials' figures depend on. */
json_t *gt_log_header_new(const gt_session *session);

/* GT_ERROR_INPUT, naming the difference, if the header is of another workload, kind of machine or
 * sweep. The message reads on from a file's name. */
bool gt_log_header_fits(const json_t *header, const json_t *own, gt_error *error);

/* Gives a line of 0.1.0 today's names for this machine and its devices. A command's `device` is the
 * user's own word, and stays. */
void gt_log_line_migrate(json_t *line, const gt_machine *machine, gt_engine engine);

/* A line's text under that key, or "". */
const char *gt_log_text(const json_t *line, const char *key);

/* {0} if the header names no valid shard. */
gt_shard gt_log_header_shard(const json_t *header);

json_t *gt_log_trial_new(const gt_trial *trial);

/* The trial, if it is one that a later run can use: a finished one of the search, or the failure
 * of a finalist, at a setting that the session has. Else NULL. */
const gt_trial *gt_log_trial_read(const gt_session *session, json_t *line);

#endif
