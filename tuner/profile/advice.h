/* Findings and remarks as an entry holds them. */
#ifndef GT_PROFILE_ADVICE_H
#define GT_PROFILE_ADVICE_H

#include <jansson.h>

#include "model/finding.h"

/* The entry's `advice`. A finding's two settings are given as changes from `baseline`. */
json_t *gt_advice_findings_new(const gt_advice *advice, const gt_setting *baseline);

/* Sets `fine` and `unmeasured` in the entry's `evidence`, unless they are empty. */
void gt_advice_put_remarks(json_t *evidence, const gt_advice *advice);

#endif
