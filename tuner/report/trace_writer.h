/* Writes the Trace Event format, which Perfetto and chrome://tracing open. It knows only processes
 * and threads: here they are groups of tracks, and tracks. */
#ifndef GT_REPORT_TRACE_WRITER_H
#define GT_REPORT_TRACE_WRITER_H

#include <jansson.h>
#include <stdint.h>

#include "base/text.h"

/* How every trace starts. */
#define GT_TRACE_OPENING "{\"displayTimeUnit\""

typedef struct gt_trace {
    gt_text text;
    size_t events;
    int group;
    int track; /* the last one named; no two groups share a number */
} gt_trace;

gt_trace gt_trace_begin(gt_arena *arena);
const char *gt_trace_end(gt_trace *trace);

/* Each returns the number of the track that it begins. */
int gt_trace_begin_group(gt_trace *trace, const char *name, const char *first_track);
int gt_trace_begin_track(gt_trace *trace, const char *name);

/* To a track of the last group. Takes the reference to `args`. Slices of a track may not overlap.
 */
void gt_trace_add_slice(gt_trace *trace, int track, const char *name, const char *category,
                        int64_t start_ns, int64_t end_ns, json_t *args);

#endif
