/* The one race: settings are sampled in shuffled rounds, so that drift hits all alike, and those
 * that are decided rest. All that it knows
 * is in the store, so a race that is run again goes on from where it was. */
#ifndef GT_DECIDE_RACE_H
#define GT_DECIDE_RACE_H

#include "decide/compare.h"

typedef struct gt_race_sampler {
    /* Adds a sample of that round to the series. False only if the run can't go on. */
    bool (*take)(struct gt_race_sampler *self, gt_series *series, uint32_t round, gt_error *error);
    /* What the next one is likely to take. */
    int64_t (*cost_ns)(struct gt_race_sampler *self, const gt_series *series);
    int64_t (*now_ns)(void);
    /* Is told a round's entrants before it begins. May be NULL. */
    void (*prepare)(struct gt_race_sampler *self, gt_series *const *entrants, size_t count,
                    uint32_t round);
} gt_race_sampler;

typedef struct gt_race {
    gt_store *store;
    gt_race_sampler *sampler;
    uint64_t seed;
    gt_series **entrants; /* where time is short, the last are left out */
    size_t count;
    gt_terms terms;
    bool against_first; /* each is compared with the first, and not with whichever leads */
    bool borrows_noise;

    /* These rounds may run until the deadline. */
    size_t least_rounds;
    int64_t deadline_ns;
    /* Until then, an open limit and an open lead of the first get the rounds that they need. */
    int64_t insist_ns;
    /* Until then, rounds go to the undecided, and to a first that lacks these two. */
    int64_t aim_ns;
    size_t most_rounds;
    size_t least_samples; /* over all races */
    bool precise; /* its throughput is to be known to within a tie, and gains to within what is
                     worth advising */
} gt_race;

/* Leaves the terms as the last round had them, for the caller's comparisons. */
bool gt_race_run(gt_race *race, gt_error *error);

/* The best on the evidence so far: by how it stands to the limits, and then on the goal's metric.
 * NULL if all have failed. */
gt_series *gt_race_leader(const gt_race *race);

/* Whether `a` stands to the limits at least as well as `b`. */
bool gt_race_keeps_limits(const gt_race *race, const gt_series *a, const gt_series *b);

#endif
