/* What `gputune doctor` prints. */
#ifndef GT_REPORT_CHECKUP_H
#define GT_REPORT_CHECKUP_H

#include <jansson.h>

#include "model/checkup.h"

json_t *gt_report_checkup_new(gt_arena *arena, const gt_checkup *checkup);

/* Drawn from that document, so that the two can't disagree. */
const char *gt_report_checkup_text(gt_arena *arena, const json_t *document);

#endif
