/* How large an output's values are, which decides what counts as rounding in them. */
#ifndef GT_ENGINES_PIPELINE_MAGNITUDES_H
#define GT_ENGINES_PIPELINE_MAGNITUDES_H

#include "workload/type.h"

enum {
    GT_BINADES = 2048 /* the exponents of a double */
};

/* Start with {0}. What looks unwritten is left out. */
typedef struct gt_value_counts {
    uint64_t binades[GT_BINADES]; /* finite values other than zero, by their power of two */
    uint64_t all;
    uint64_t nans;
    uint64_t infinities;
    bool has_plus_infinity;
} gt_value_counts;

/* Of the finite values other than zero; all 0 if there are none. */
typedef struct gt_magnitudes {
    double rms;
    /* Sums that cancel leave a few small values among any large ones. Where there are more than
     * that explains, the values are of several scales, as scores are beside their masks. */
    bool mixed;
    double least_scale; /* the RMS, unless they are */
    double least;       /* the smallest value is below this */
    double least_rms;   /* of the values that no wide gap parts from it */
    double noise;       /* of the reference's own rounding, where that limits its smallest values */
} gt_magnitudes;

/* With `padded`, every fourth scalar means nothing. */
void gt_value_counts_add(gt_value_counts *counts, gt_scalar scalar, bool padded,
                         const uint8_t *bytes, size_t length);

gt_magnitudes gt_magnitudes_of(const gt_value_counts *counts);

/* Whether most values of that one's binade are among those of `rounding`. */
bool gt_is_among_rounding(const gt_value_counts *counts, const gt_value_counts *rounding,
                          double value);

/* The magnitudes without such binades. */
gt_magnitudes gt_magnitudes_less_rounding(const gt_value_counts *counts,
                                          const gt_value_counts *rounding);

#endif
