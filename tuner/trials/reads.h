/* Holds what a watched command reads back with its fixes against what it does without them. */
#ifndef GT_TRIALS_READS_H
#define GT_TRIALS_READS_H

#include "trials/session.h"

typedef struct gt_reads_check {
    bool failed;       /* the setting is then out */
    const char *doubt; /* otherwise, why it proves nothing; or NULL */
} gt_reads_check;

/* In untimed runs, none of which is made twice. A setting with no fix is held against itself. */
bool gt_session_check_reads(gt_session *session, const gt_setting *setting, gt_reads_check *check,
                            gt_error *error);

#endif
