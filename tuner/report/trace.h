/* A run in the Trace Event Format, the JSON that Perfetto and chrome://tracing open. */
#ifndef GT_REPORT_TRACE_H
#define GT_REPORT_TRACE_H

#include "model/evidence.h"

const char *gt_report_trace(gt_arena *arena, const gt_evidence *run);

#endif
