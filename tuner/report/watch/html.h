/* The report on a watched program as one web page, with no script and nothing to fetch. */
#ifndef GT_REPORT_WATCH_HTML_H
#define GT_REPORT_WATCH_HTML_H

#include <jansson.h>

#include "model/facts.h"

/* The words are the text report's, from `document`; the pictures come from `facts`. */
const char *gt_watch_html(gt_arena *arena, const json_t *document, const gt_facts *facts);

#endif
