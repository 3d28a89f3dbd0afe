/* Finds, in what a failed program printed, the line that says why. */
#ifndef GT_ENGINES_COMMAND_CAUSE_H
#define GT_ENGINES_COMMAND_CAUSE_H

#include "base/arena.h"

/* One line. Where none names a cause, the last few joined; NULL if the text is blank. */
const char *gt_cause_in(gt_arena *arena, const char *text);

#endif
