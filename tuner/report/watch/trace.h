/* A watched program's calls and its device's commands, for Perfetto. */
#ifndef GT_REPORT_WATCH_TRACE_H
#define GT_REPORT_WATCH_TRACE_H

#include "model/facts.h"

const char *gt_watch_trace(gt_arena *arena, const gt_facts *facts);

#endif
