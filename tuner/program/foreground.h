/* Runs a program once under the library as if gputune weren't there: its stdin, stdout, stderr,
 * terminal, process group and signals are its own. */
#ifndef GT_PROGRAM_FOREGROUND_H
#define GT_PROGRAM_FOREGROUND_H

#include "program/recording.h"

typedef struct gt_foreground {
    gt_facts facts;
    uint64_t applied[GT_FIX_COUNT];
    int64_t ns;    /* for which it was watched */
    int status;    /* as from waitpid */
    bool timed_up; /* gputune ended it */
} gt_foreground;

/* After `limit_ns` the facts are taken, and the program and its descendants are asked to end, and
 * then killed. `cpus` are those that it inherits. GT_ERROR_MISSING if it can't be run. */
bool gt_foreground_run(gt_arena *arena, const char *const *argv, const gt_recording_spec *spec,
                       int64_t limit_ns, const char *cpus, gt_foreground *run, gt_error *error);

/* As a shell gives it. */
int gt_foreground_exit_code(const gt_foreground *run);

#endif
