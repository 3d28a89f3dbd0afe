/* What a metric's pattern says of the unit that follows its figure. */
#ifndef GT_ENGINES_COMMAND_FIGURE_PATTERN_H
#define GT_ENGINES_COMMAND_FIGURE_PATTERN_H

#include "base/arena.h"

typedef struct gt_figure_pattern {
    const char *unit; /* the plainest that it takes: "H/s" of [kM]?H/s; or "" */
    bool varies;      /* it takes others too */
    bool labelled;    /* it has more to go by than a number and a unit */
    /* The pattern for any number in any unit, or NULL. Its groups are the number, a multiplier that
     * stands alone, and the unit. */
    const char *widened;
} gt_figure_pattern;

gt_figure_pattern gt_figure_pattern_of(gt_arena *arena, const char *pattern);

/* Whether the pattern has the word outside all brackets and in full, so that it can't vary. */
bool gt_pattern_spells_out(const char *pattern, const char *word);

#endif
