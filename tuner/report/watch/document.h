/* The report on a watched program, as JSON. The text and the web page are drawn from it. */
#ifndef GT_REPORT_WATCH_DOCUMENT_H
#define GT_REPORT_WATCH_DOCUMENT_H

#include <jansson.h>

#include "model/cost.h"
#include "program/foreground.h"

/* `program` is its name, without folders. */
json_t *gt_watch_document_new(const char *program, const gt_foreground *run, gt_fixes fixes,
                              const gt_advice *advice);

#endif
