/* One run of a program under the library, from gputune's side. Start the program with its
 * environment, call gt_recording_read every few milliseconds, and finish it once it has ended. */
#ifndef GT_PROGRAM_RECORDING_H
#define GT_PROGRAM_RECORDING_H

#include "model/facts.h"
#include "program/preload.h"
#include "program/screen.h"
#include "watch/segment.h"

/* Often enough for ten million calls a second. */
#define GT_READ_EVERY_NS INT64_C(5000000)

typedef struct gt_recording gt_recording;

typedef struct gt_recording_spec {
    const char *program; /* its name or path, to explain why the library didn't get in */
    uint32_t modes; /* GT_MODE_ bits. With none, there are calls, the loop and shares of time */
    gt_preload preload;
    gt_screen *screen; /* or NULL. Its sets take the place of the preload's fixes */
} gt_recording_spec;

/* The program's time counts from here. */
gt_recording *gt_recording_new(const gt_recording_spec *spec, gt_error *error);
void gt_recording_free(gt_recording *recording);

/* NULL-ended "K=V", to go on top of ours. */
const char *const *gt_recording_environment(const gt_recording *recording);

void gt_recording_read(gt_recording *recording);

/* How soon to read again. A screen's turns end only then. */
int64_t gt_recording_period_ns(const gt_recording *recording);

/* Switches to fixes from among those that it began with. Any moment is safe. */
void gt_recording_switch(gt_recording *recording, gt_fixes fixes);

/* How many calls the fix has changed so far. */
uint64_t gt_recording_applied(const gt_recording *recording, gt_fix fix);

/* The facts up to `end_ns` on gt_clock_ns, all in `arena`. */
gt_facts gt_recording_finish(gt_recording *recording, gt_arena *arena, int64_t end_ns);

#endif
