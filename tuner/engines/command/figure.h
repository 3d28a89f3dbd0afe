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

/* Reads `text` as that metric. The unit is `unit` if not "", else whatever follows the number, else
 * the metric's own. */
bool gt_figure_read(gt_arena *arena, const gt_command_metric *metric, const char *text,
                    const char *unit, gt_metric *figure, gt_error *error);

#endif
