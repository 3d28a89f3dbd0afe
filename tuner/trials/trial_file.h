/* Where a run keeps its trials. A usual run's fit in memory. Further ones go to a temporary file
 * that is mapped, so they keep their addresses, and take memory only while they are being read. */
#ifndef GT_TRIALS_TRIAL_FILE_H
#define GT_TRIALS_TRIAL_FILE_H

#include "model/trial.h"

enum {
    GT_TRIALS_IN_MEMORY = 512
};

/* Start with {0}. */
typedef struct gt_trial_file {
    size_t count;
    gt_trial **volumes; /* the mapped parts of the file */
    size_t volume_count;
    size_t room; /* left in the last one */
    bool open;
    int descriptor;
} gt_trial_file;

/* A trial of zeros. It is in the arena if `folder` is NULL, or has no space. */
gt_trial *gt_trial_file_add(gt_trial_file *trial_file, gt_arena *arena, const char *folder);

/* The trials in the file end with it. */
void gt_trial_file_release(gt_trial_file *trial_file);

#endif
