/* Watched trials, which the rules about the machine share. */
#ifndef GT_ADVISORS_WATCHED_H
#define GT_ADVISORS_WATCHED_H

#include "advisors/settings.h"

/* A question worth this much is served before anything that may take long. */
#define GT_WORTH_URGENT 10.0

#define GT_NEEDS_A_WORKLOAD "`gputune run` measures what it costs a workload."

/* Whether there is a winner that worked. If not, rules speak of the machine alone. */
bool gt_has_workload(const gt_evidence *evidence);

/* The trial's device, of either engine; NULL if it had none. */
const gt_device_info *gt_watched_device(const gt_advisor *advisor, const gt_trial *trial);

/* NULL while it is pending. It may have failed. */
const gt_trial *gt_ask_watched(gt_advisor *advisor, const gt_setting *setting, double worth);

/* The watched trials that worked: the winner's, or without a workload, all in the log. */
gt_trials gt_watched_trials(gt_advisor *advisor);

/* "core 3", "cores 0-7". */
const char *gt_cores_phrase(gt_arena *arena, const char *cpus);

#endif
