/* A trial log on disk: a run's journal, or a shard's output. Cut at any byte, it still loads. */
#ifndef GT_TRIALS_LOG_H
#define GT_TRIALS_LOG_H

#include <jansson.h>

#include "trials/session.h"

typedef struct gt_log_content {
    json_t *header;     /* NULL if the log ends before that does; the caller releases it */
    gt_trials trials;   /* those that a later run can use */
    bool finished;      /* its search ran to its end, or to the end of its budget */
    bool cut;           /* an exhaustive search ran out of budget or trials */
    size_t sound_bytes; /* where further trials go */
} gt_log_content;

/* GT_ERROR_INPUT for a file that is no trial log, or one of a newer format. */
bool gt_log_read(const gt_session *session, const char *path, gt_log_content *content,
                 gt_error *error);

/* A log being written, which no other run can open. {0} is a closed one. */
typedef struct gt_log {
    const char *path;
    int descriptor;
} gt_log;

/* Creates the file if need be, and changes none of it. */
bool gt_log_open(gt_log *log, const char *path, gt_error *error);

/* One of these follows: the first empties the log, and the second goes on after its content. */
bool gt_log_begin(const gt_log *log, const json_t *header, gt_error *error);
bool gt_log_continue(const gt_log *log, const gt_log_content *content, gt_error *error);

bool gt_log_add(const gt_log *log, const gt_trial *trial, gt_error *error);
/* That this program has changed, which makes the log one of no version; unless it is `built` by the
 * command, and then its version counts for nothing. */
bool gt_log_add_change(const gt_log *log, const char *name, bool built, gt_error *error);
bool gt_log_finish(const gt_log *log, bool cut, gt_error *error);

/* Harmless on a closed one. */
void gt_log_close(gt_log *log, bool remove);

#endif
