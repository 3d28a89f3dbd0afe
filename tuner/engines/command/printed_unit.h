/* The word that a program prints after a figure: "ms", "kH/s", "s/it". */
#ifndef GT_ENGINES_COMMAND_PRINTED_UNIT_H
#define GT_ENGINES_COMMAND_PRINTED_UNIT_H

#include "base/units.h"

typedef struct gt_printed_unit {
    const char *word;
    gt_unit kind;     /* of what stands before any '/' */
    double scale;     /* of its prefix, or to nanoseconds or bytes; 0 if it has none */
    const char *stem; /* that without them: "H", "s" for a time and "B" for a size */
    const char *per;  /* what follows the '/', or "" */
    double per_ns;    /* if that is a time; else 0 */
} gt_printed_unit;

/* Reads the word at `at`, after any blanks and brackets. If `prefix_length` letters of it are a
 * prefix, they count as one whatever follows. */
gt_printed_unit gt_printed_unit_at(gt_arena *arena, const char *at, size_t prefix_length);
/* The same, where what stands before `plain` in the word is a prefix. */
gt_printed_unit gt_printed_unit_beside(gt_arena *arena, const char *at, const char *plain);

/* Whether the word is known for a unit, rather than being any word. */
bool gt_is_printed_unit(gt_arena *arena, const char *word);

/* The name that is left of it once a figure has been scaled, or scaled and inverted. */
const char *gt_printed_unit_scaled(gt_arena *arena, const gt_printed_unit *unit);
const char *gt_printed_unit_inverted(gt_arena *arena, const gt_printed_unit *unit);

/* Whether it is a time for each of something, or so many of something in a time. */
bool gt_printed_unit_inverts(const gt_printed_unit *unit);
/* A rate a second for the first, and nanoseconds for the second. */
double gt_printed_unit_invert(const gt_printed_unit *unit, double value);

/* False if a figure in `from` says nothing of one in `to`. */
bool gt_printed_unit_convert(gt_arena *arena, const gt_printed_unit *from,
                             const gt_printed_unit *to, double *value);

/* Whether figures that are followed by these words can't be compared. Unless they are `known` to be
 * units, they must look like two forms of one. */
bool gt_printed_units_clash(const char *a, const char *b, bool known);

#endif
