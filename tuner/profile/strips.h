/* A run's timelines, boiled down to a strip of characters for each stage. */
#ifndef GT_PROFILE_STRIPS_H
#define GT_PROFILE_STRIPS_H

#include <jansson.h>

#include "model/evidence.h"

enum {
    GT_STRIP_COLUMNS = 60
};

/* A column in which the stage is idle, busy for under half of the time, or busy. */
#define GT_STRIP_MARKS ".+#"

/* Sets `timelines` in an entry's evidence, if the run has any. */
void gt_strips_put(json_t *evidence, const gt_evidence *run);

#endif
