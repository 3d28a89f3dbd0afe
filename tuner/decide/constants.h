/* Every constant that a decision depends on. */
#ifndef GT_DECIDE_CONSTANTS_H
#define GT_DECIDE_CONSTANTS_H

#include "base/clock.h"

/* The chance that a comparison or a limit is decided wrongly, over all looks and all rivals. */
#define GT_RISK 0.05
/* A ratio up to this is a tie however well it is measured, and no figure is stated more closely:
 * a machine moves by as much from one minute to the next. */
#define GT_TIE 1.02
/* A lead that time didn't let a race decide is still pursued from here on. Smaller ones are mostly
 * luck. */
#define GT_WORTH_PURSUING 1.03
/* Nobody changes a program for less. */
#define GT_WORTH_ADVISING 1.05
/* The confidence sequence's c squared. It sets where the interval is narrowest: with this, three
 * rounds can decide, and from ten on it is under twice Student's. */
#define GT_PRIOR_PRECISION 0.1
/* The most degrees of freedom that a pair borrows from the run's other samples. More would trust
 * all settings to scatter alike. */
#define GT_BORROWED_FREEDOM 12.0
/* Two processes can differ by this share for as long as they live, which no further round shows. */
#define GT_PROCESS_OFFSET 0.03
/* Something else on the machine can put a single sample off by this factor, unseen. So one round
 * decides nothing closer, and the search nominates whatever is behind by less. */
#define GT_ONE_SAMPLE_OFF 1.5
/* At the usual budget. A shorter window is at the mercy of one late wake-up. */
#define GT_RACE_WINDOW_NS (20 * GT_MS)
/* On a busy link, short windows read a few percent above what a program sustains. */
#define GT_HEADLINE_WINDOW_NS (100 * GT_MS)

enum {
    /* The fewest rounds behind a figure that is called confirmed: two often agree by luck. */
    GT_CONFIRMING_ROUNDS = 3,
    /* The most that only sharpen a figure or an explanation, and can't change the winner. */
    GT_SHARPENING_ROUNDS = 16,
    /* Enough to decide a lead as large as one sample's noise. Closer calls aren't worth a wait. */
    GT_MOST_ROUNDS = 128,
    /* While time allows, a leader gets this many samples over all races. A stall that comes once in
     * ten is then seen 19 times in 20. */
    GT_LEAST_SAMPLES = 30,
    /* More would each get too few rounds. */
    GT_MOST_FINALISTS = 8,
};

/* An open lead over the baseline is followed further than any other. */
#define GT_MOST_INSISTED_ROUNDS ((size_t)GT_SHARPENING_ROUNDS * GT_MOST_ROUNDS)

#endif
