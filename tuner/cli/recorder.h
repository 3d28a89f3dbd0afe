/* Writes a run's trials to its journal or its shard's log, and takes up those already there. */
#ifndef GT_CLI_RECORDER_H
#define GT_CLI_RECORDER_H

#include "trials/log.h"

/* {0} records nothing. */
typedef struct gt_recorder {
    gt_log log;
    bool is_journal;
    bool any_worked;
    bool failed; /* a shard's log can't be written any more, and `failure` says why */
    gt_error failure;
} gt_recorder;

/* A journal that can't be had costs a note, and the run goes on without it. */
void gt_recorder_open_journal(gt_recorder *recorder, const gt_session *session, bool restart,
                              gt_trials *earlier);

/* Refuses a file that is no trial log, and without `restart` the log of any other shard. */
bool gt_recorder_open_shard(gt_recorder *recorder, const gt_session *session, const char *path,
                            bool restart, gt_trials *earlier, gt_error *error);

void gt_recorder_add(gt_recorder *recorder, const gt_trial *trial);
void gt_recorder_add_change(gt_recorder *recorder, const char *name, bool built);

/* Marks a shard's log as finished, or fails as an earlier write did. */
bool gt_recorder_finish(gt_recorder *recorder, bool cut, gt_error *error);

/* Whether the same command would go on from this run's trials. */
bool gt_recorder_can_resume(const gt_recorder *recorder);

/* A journal is removed if its run is `over`. */
void gt_recorder_close(gt_recorder *recorder, bool over);

#endif
