/* The looser tolerance that a message may offer for an output that failed. */
#ifndef GT_ENGINES_PIPELINE_LOOSER_H
#define GT_ENGINES_PIPELINE_LOOSER_H

#include "engines/pipeline/compare.h"

typedef struct gt_looser {
    const char *key; /* "atol" or "rtol"; NULL where one that passed it would pass zeros too */
    double value;    /* a round figure with room to spare */
    bool rounding;   /* the error is small enough for that to be its cause */
    bool finite;     /* no value is unwritten, or wrongly infinite or NaN */
} gt_looser;

gt_looser gt_looser_tolerance(const gt_expected *expected, uint64_t variant, const uint8_t *output);

#endif
