/* A run's failed trials, boiled down to what a profile keeps of them. */
#ifndef GT_PROFILE_FAILURES_H
#define GT_PROFILE_FAILURES_H

#include <jansson.h>

#include "model/trial.h"

/* Sets `failures`, `more_failures` and `cut_off` in an entry's evidence, where there are any. */
void gt_failures_put(json_t *evidence, const gt_trials *trials);

#endif
