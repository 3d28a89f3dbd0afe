/* Trials of a program that is already there. They run in child processes, not in a worker. */
#ifndef GT_ENGINES_COMMAND_COMMAND_H
#define GT_ENGINES_COMMAND_COMMAND_H

#include "engines/command/servers.h"
#include "host/host.h"
#include "model/evidence.h"
#include "workload/workload.h"

typedef struct gt_command_spec {
    const gt_workload *workload;
    const gt_host *host;
    const gt_setting *baseline; /* gives the right `outputs` */
    /* Where the run's trials keep those, and the units that were printed. It may be NULL if there
     * are no `outputs`. */
    const char *folder;
    int64_t patience_ns;       /* for `prepare`, and then again for the command */
    int64_t cutoff_ns;         /* on gt_clock_ns */
    gt_servers *servers;       /* the run's, if the command has one */
    bool warm;                 /* the setting has had its warm-up, so this trial is to count */
    const gt_machine *machine; /* for a watched command's `device` */
} gt_command_spec;

/* Runs the request's setting once, in all its copies. When its time is up it is timed out, and on
 * an interrupt not measured; either way no process of it is left. A trial that goes wrong is a
 * result. False only where no setting can help: the program isn't installed, or prints a metric in
 * a unit that its limit lacks, or that can't be compared with an earlier trial's. */
bool gt_command_run(gt_arena *arena, const gt_command_spec *spec, const gt_request *request,
                    gt_result *result, gt_error *error);

/* Whether a loop, if one is found, gives its throughput. */
bool gt_command_is_timed_by_loop(const gt_command *command);

/* What each copy of the setting runs, or its server. None if it can't be run. */
gt_invocation *gt_command_invocations(gt_arena *arena, const gt_workload *workload,
                                      const gt_host *host, const gt_setting *setting,
                                      size_t *count);

/* The setting as a line to paste into a POSIX shell in the workload's folder, with its variables,
 * its fixes, its affinity and all its copies. */
const char *gt_command_line(gt_arena *arena, const gt_workload *workload, const gt_host *host,
                            const gt_setting *setting, gt_error *error);

#endif
