/* A run as one web page, with no script and nothing to fetch. */
#ifndef GT_REPORT_HTML_HTML_H
#define GT_REPORT_HTML_HTML_H

#include <jansson.h>

#include "model/evidence.h"

/* The words are the text report's, from `entry`; the pictures come from `run`. */
const char *gt_report_html(gt_arena *arena, const char *workload_name, const json_t *entry,
                           const gt_evidence *run);

#endif
