/* Child processes that never outlive us. Each leads a process group, which ends as one. */
#ifndef GT_BASE_CHILD_H
#define GT_BASE_CHILD_H

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

enum {
    GT_CHILD_CHANNEL = 3 /* the descriptor at which the child finds its `channel` */
};

typedef struct gt_child_spec {
    const char *const *argv;        /* NULL-ended */
    const char *program;            /* or NULL: argv[0], on the child's PATH */
    const char *const *environment; /* NULL-ended "K=V", on top of ours; or NULL */
    const char *folder;             /* or NULL: ours */
    int output;                     /* its stdout; -1: /dev/null, as stdin always is */
    int errors;                     /* its stderr; likewise */
    int channel;                    /* -1: none */
    /* Runs in the child, so it may make only async-signal-safe calls. On false, errno says why. */
    bool (*before_exec)(const void *context);
    const void *context;
} gt_child_spec;

/* {0} is a child that was never started. */
typedef struct gt_child {
    pid_t pid;
    bool running;   /* started, and not yet seen to end */
    int status;     /* once it has ended: as from waitpid */
    int64_t cpu_ns; /* likewise: its own, and that of the children that it waited for */
    int cause;      /* the errno of a failed start */
    int watch;      /* while running: readable once it ends; -1 if the kernel has no pidfd */
    int lifeline[2];
} gt_child;

/* The caller keeps its descriptors, and the calling thread must outlive the child. Errors are
 * GT_ERROR_MISSING if the program can't be run, GT_ERROR_UNSUPPORTED if `before_exec` refused, and
 * else GT_ERROR_FAILED. */
bool gt_child_start(gt_child *child, const gt_child_spec *spec, gt_error *error);

/* Replaces this process with a program, found and given its environment as a child's is. It returns
 * only on failure, with GT_ERROR_MISSING. */
bool gt_process_become(const char *const *argv, const char *const *environment, gt_error *error);

/* True if it has ended, and then the rest of its group is killed and nothing is left to release.
 * False at `deadline_ns` on gt_clock_ns (0 only looks), or as soon as gt_interrupted. */
bool gt_child_wait(gt_child *child, int64_t deadline_ns);

/* Sends the group SIGTERM, and wakes it if it is stopped. Harmless if not running. */
void gt_child_ask_to_end(const gt_child *child);

/* Of a running child, which stays so: its group is left alone. */
bool gt_child_has_ended(const gt_child *child);

/* Kills the group and reaps the child, unless it is stuck in a driver. Harmless if not running. */
void gt_child_stop(gt_child *child);

/* For a process that is forked and runs no program: it mustn't keep the run's locks or pipes. */
void gt_close_all_but(int kept);

/* For a child that has ended: "exited with code 3", "was killed by signal 6 (Aborted)". */
const char *gt_child_fate(gt_arena *arena, const gt_child *child);

#endif
