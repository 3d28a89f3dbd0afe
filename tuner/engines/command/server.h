/* One running `server` of a command. */
#ifndef GT_ENGINES_COMMAND_SERVER_H
#define GT_ENGINES_COMMAND_SERVER_H

#include "engines/command/copy.h"
#include "engines/command/sweeper.h"

/* Start with {0}. */
typedef struct gt_server {
    gt_arena arena;
    gt_copy copy;
    gt_sweeper sweeper;
    uint16_t port;
} gt_server;

/* Starts it for that setting, on a port of its own. GT_ERROR_MISSING is for a port that is taken,
 * or a program that can't be run. Release it even if this fails. */
bool gt_server_start(gt_server *server, const gt_workload *workload, const gt_host *host,
                     const gt_setting *setting, gt_error *error);

/* False if it ends, or isn't ready at `deadline_ns`: it is then still running. */
bool gt_server_await(gt_server *server, int64_t deadline_ns, gt_error *error);

/* Takes in what it has printed, of which only the end is kept. False if it has ended. */
bool gt_server_tend(gt_server *server, gt_error *error);

/* Asks it to end, and then leaves no process of it. */
void gt_server_release(gt_server *server);

#endif
