/* Settings whose samples are drawn from a formula, for tests of the comparison and the race. */
#ifndef TESTS_UNIT_MADE_UP_SAMPLES_H
#define TESTS_UNIT_MADE_UP_SAMPLES_H

#include "base/pcg32.h"
#include "decide/race.h"

enum {
    MOST_MADE_UP_SETTINGS = 12
};

/* What moves the samples. Start with {0}. Deviations are of logarithms. */
typedef struct disturbance {
    double scatter;         /* of each sample */
    double drift;           /* the share by which each sample slows the machine */
    double stall_chance;    /* that a sample of a setting in `stalling` takes ten times as long */
    uint32_t stalling;      /* a bit for each setting */
    double cold;            /* how much longer a setting's first run takes, as a share */
    double process_scatter; /* of each process */
    bool keeps_processes;   /* a setting has one for all its samples */
    double flip_chance;     /* in each round, that setting 0 changes between two speeds, 2 to 1 */
} disturbance;

/* Each sample takes a millisecond of its clock. */
typedef struct made_up_field {
    gt_race_sampler sampler;
    gt_arena arena;
    gt_goal goal;
    gt_store store;
    gt_series *series[MOST_MADE_UP_SETTINGS];
    double rates[MOST_MADE_UP_SETTINGS]; /* in the long run, with any stalls */
    size_t count;
    disturbance noise;
    uint64_t seed;
    gt_pcg32 random;
    size_t taken;
    bool flipped;
} made_up_field;

/* Release its arena afterwards. */
void made_up_field_init(made_up_field *field, const double *rates, size_t count, disturbance noise,
                        uint64_t seed);

/* Of all its settings, with time for that many samples. */
gt_race made_up_race(made_up_field *field, int64_t samples);

/* Adds a sample by hand. The trial can still be changed. */
gt_trial *made_up_sample(made_up_field *field, size_t setting, uint32_t round, const char *metric,
                         double value, const gt_histogram *latencies);
void made_up_failure(made_up_field *field, size_t setting, gt_status status);

#endif
