/* One run: search, confirm, explain, and find what limits the winner. */
#ifndef GT_TUNE_TUNE_H
#define GT_TUNE_TUNE_H

#include "trials/session.h"

typedef struct gt_progress {
    const gt_trial *trial; /* the one that has just ended */
    size_t trial_count;
    const gt_metrics *best; /* of the best setting so far that meets the limits, or NULL */
    int64_t left_ns;        /* as far as can be told; GT_FOREVER without a budget */
} gt_progress;

typedef enum gt_part {
    GT_PART_WHOLE,
    GT_PART_SEARCH,       /* a shard: the search gets the whole budget, and nothing follows it */
    GT_PART_AFTER_SEARCH, /* shards have done the search */
} gt_part;

typedef struct gt_tune_options {
    gt_part part;
    gt_trials
        earlier; /* of an interrupted run or of shards; their settings aren't searched again */
    int64_t budget_ns;   /* 0: the workload's, or the default */
    int64_t most_trials; /* of the search; 0 for no limit */
    uint64_t seed;
    bool exhaustive;
    bool thorough; /* no early stop, and nothing is skipped for being unlikely to win */
    bool sweep_overridden;
    const gt_setting *stored; /* the profile's setting for this machine, or NULL */
    void (*on_progress)(void *context, const gt_progress *progress);
    void *context;
} gt_tune_options;

typedef struct gt_outcome {
    gt_evidence evidence;
    bool search_cut; /* an exhaustive search ran out of budget or trials */
} gt_outcome;

/* GT_FOREVER if there is none. */
int64_t gt_tune_budget_ns(const gt_workload *workload, const gt_tune_options *options);

/* A run that finds nothing fit still succeeds: see the evidence. After an interrupt it fails, and
 * the evidence has the best so far. */
bool gt_tune(gt_session *session, const gt_tune_options *options, gt_outcome *outcome,
             gt_error *error);

#endif
