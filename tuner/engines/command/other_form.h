/* Finds a figure that its pattern passes over, since it is printed in another form: "2.00s/it"
 * where the pattern has it/s, "1.5M items/s", "1.2e+03x". */
#ifndef GT_ENGINES_COMMAND_OTHER_FORM_H
#define GT_ENGINES_COMMAND_OTHER_FORM_H

#include "engines/command/figure_pattern.h"

/* The last such figure, in the pattern's unit; NaN if there is none. `matched` is the last figure
 * in `text` that the pattern did take, or NULL. After that, only a line with the same words counts.
 */
double gt_other_form_find(gt_arena *arena, const gt_figure_pattern *pattern, const char *text,
                          const char *matched);

#endif
