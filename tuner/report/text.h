/* The advice report, drawn from a profile entry alone. */
#ifndef GT_REPORT_TEXT_H
#define GT_REPORT_TEXT_H

#include <jansson.h>

#include "base/arena.h"

/* Plain text in 80 columns, but for a command line, which stays whole so that it can be pasted. */
const char *gt_report_text(gt_arena *arena, const char *workload_name, const json_t *entry);

#endif
