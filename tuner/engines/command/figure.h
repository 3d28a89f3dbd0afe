/* Numbers and units, as programs print them. */
#ifndef GT_ENGINES_COMMAND_FIGURE_H
#define GT_ENGINES_COMMAND_FIGURE_H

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

/* The word that follows a number at `at`, if it is sure to scale that metric; else "". */
const char *gt_figure_unit_at(gt_arena *arena, const gt_command_metric *metric, const char *at);

/* Reads `text` as that metric. The unit is `unit` if not "", else whatever follows the number, else
 * the metric's own. */
bool gt_figure_read(gt_arena *arena, const gt_command_metric *metric, const char *text,
                    const char *unit, gt_metric *figure, gt_error *error);

#endif
