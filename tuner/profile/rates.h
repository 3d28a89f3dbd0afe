/* An entry's load, its latencies at other rates, and its trade-offs. */
#ifndef GT_PROFILE_RATES_H
#define GT_PROFILE_RATES_H

#include <jansson.h>

#include "model/evidence.h"

/* Adds them to the entry's `evidence`, as far as the run has any. */
void gt_rates_put(json_t *object, const gt_evidence *evidence);

#endif
