/* Made-up spaces with a known best, each hard for a search in its own way. */
#ifndef TESTS_UNIT_LANDSCAPE_H
#define TESTS_UNIT_LANDSCAPE_H

#include "search/search.h"

typedef enum landscape_kind {
    LANDSCAPE_PIPELINE, /* the built-in knobs, with losses that span 1000 times */
    LANDSCAPE_PAIRED,   /* two knobs pay only together, and each alone costs */
    LANDSCAPE_RUGGED,   /* neighbouring values have little in common */
    LANDSCAPE_FAILING,  /* over half of it fails, and the best is at the edge of that */
    LANDSCAPE_TIGHT,    /* one combination in 10,000 is allowed */
    LANDSCAPE_VAST,     /* 10^12 combinations */
    LANDSCAPE_KINDS,
} landscape_kind;

typedef struct landscape {
    gt_space space;
    landscape_kind kind;
    uint64_t seed; /* varies the shape */
} landscape;

landscape *landscape_new(gt_arena *arena, landscape_kind kind, uint64_t seed);

const char *landscape_name(landscape_kind kind);

/* An axis of the numbers 1 to `count`. */
void landscape_add_axis(gt_arena *arena, gt_space *space, size_t count);

/* Free of noise. NaN if the point fails. */
double landscape_loss(const landscape *land, const gt_point *point);

typedef struct landscape_outcome {
    double score; /* the least loss that there is, over the least of the points tried */
    size_t trials;
    int64_t cpu_ns;
} landscape_outcome;

/* Tells losses with 4% of noise. */
landscape_outcome landscape_search(const landscape *land, size_t trials, bool until_settled);

#endif
