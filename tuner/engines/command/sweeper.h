/* If gputune is killed outright, the kernel ends each command's group, but not the processes that
 * left it. A sweeper stands by during a trial, outlives gputune by a moment, and ends those too. It
 * knows them by a variable that they inherit. */
#ifndef GT_ENGINES_COMMAND_SWEEPER_H
#define GT_ENGINES_COMMAND_SWEEPER_H

#include <sys/types.h>

#include "base/arena.h"

typedef struct gt_sweeper {
    const char *mark; /* "NAME=VALUE", for the commands' environment */
    pid_t pid;        /* 0 if it couldn't be started, which doesn't stop a trial */
    int lifeline;
} gt_sweeper;

/* This process must have one thread. */
gt_sweeper gt_sweeper_start(gt_arena *arena);
void gt_sweeper_stop(gt_sweeper *sweeper);

/* Has it do its work now, and waits for that. */
void gt_sweeper_sweep(gt_sweeper *sweeper);

#endif
