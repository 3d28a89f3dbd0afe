/* Numbers and units, as programs print them. */
#ifndef GT_ENGINES_COMMAND_FIGURE_H
#define GT_ENGINES_COMMAND_FIGURE_H

#include "engines/command/printed_unit.h"
#include "workload/workload.h"

/* A copy of the text in which "1,234,567.5" and "1'234'567.5" read "1234567.5". */
const char *gt_figures_ungroup(gt_arena *arena, const char *text);

/* If text[start, end) is only a piece of a number, that number; else NULL. `commas` is whether a
 * comma between digits is taken to belong to them. */
const char *gt_figure_around(gt_arena *arena, const char *text, size_t start, size_t end,
                             bool commas);

/* Whether a sign stands before text[start], as opposed to a hyphen. */
bool gt_figure_follows_minus(const char *text, size_t start);

/* Whether text[start, end) leaves out some of a time like "1m23.5s" or "1:23.5". */
bool gt_figure_is_part_of_time(const char *text, size_t start, size_t end);
#define GT_TIME_IN_PARTS "'%.40s' is of a time in several parts. Have it printed as one number."

/* A message may be shared, so text of the program's that is more than a number becomes "...". */
const char *gt_figure_shown(const char *text);

/* How surely a word is a figure's unit. */
typedef enum gt_unit_source {
    GT_UNIT_FIXED,    /* the pattern spells it out, so the user counts in it */
    GT_UNIT_APART,    /* it follows the match, after a blank */
    GT_UNIT_MATCHED,  /* it follows the number at once, or the pattern lets it vary */
    GT_UNIT_CAPTURED, /* it is in a group, or in a JSON string */
} gt_unit_source;

typedef struct gt_read_figure {
    gt_metric figure;
    const char *unit; /* what is left of the printed one after any conversion */
    bool is_time;
    bool is_rate;
} gt_read_figure;

/* Reads `text` as that metric. Its unit is whatever follows the number there, else `unit`, else the
 * metric's own. */
bool gt_figure_read(gt_arena *arena, const gt_command_metric *metric, const char *text,
                    gt_printed_unit unit, gt_unit_source source, gt_read_figure *read,
                    gt_error *error);

#endif
