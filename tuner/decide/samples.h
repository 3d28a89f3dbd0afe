/* The one store of what was measured: for each setting, its samples in order. */
#ifndef GT_DECIDE_SAMPLES_H
#define GT_DECIDE_SAMPLES_H

#include "model/verdict.h"

/* So many requests took this long. */
typedef struct gt_tally {
    double value;
    double count;
} gt_tally;

typedef struct gt_sample {
    const gt_trial *trial; /* its setting, process, status and metrics */
    uint32_t round;        /* counted over all races, from 1; 0 outside a race */
    bool warm_up;
    double figure;       /* of the goal's metric; NaN if it has none, or was only rough */
    gt_tally *latencies; /* of its requests, where they were kept */
    size_t latency_count;
} gt_sample;

typedef struct gt_series {
    const gt_setting *setting;
    uint64_t hash;
    size_t index; /* in the store */
    gt_sample *samples;
    size_t count;
    const gt_trial *failure; /* the one that put it out, or NULL */
    size_t failures;         /* one may be the machine's fault */
    size_t successes;
    bool in_use; /* the user runs it today, so it stays while it mostly works */
    bool warm;   /* it has run here before */
} gt_series;

/* Start with the arena and the goal. */
typedef struct gt_store {
    gt_arena *arena;
    const gt_goal *goal;
    gt_series **series;
    size_t count;
    uint32_t rounds; /* that have begun */
    double *steps;   /* how far each sample of a race lay from its setting's last, in logarithms */
    size_t step_count;
} gt_store;

/* NULL if the setting has no series yet. The second makes one, and keeps the address. */
gt_series *gt_store_find(const gt_store *store, const gt_setting *setting);
gt_series *gt_store_series(gt_store *store, const gt_setting *setting);

/* Fills in its figure and latencies. `latencies` may be NULL. */
void gt_store_add(gt_store *store, gt_series *series, gt_sample sample,
                  const gt_histogram *latencies);

/* Whether it worked, is no warm-up, and is from that round or a later one. */
bool gt_sample_counts(const gt_sample *sample, uint32_t from_round);

/* Those samples of a series, in the arena. */
typedef struct gt_samples {
    const gt_sample **items;
    size_t count;
} gt_samples;

gt_samples gt_series_since(gt_arena *arena, const gt_series *series, uint32_t from_round);

/* Whether its last trial was a warm-up, or a failure that gets a second look. */
bool gt_series_wants_repeat(const gt_series *series);

#endif
