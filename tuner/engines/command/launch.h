/* What a setting makes of a workload's command. */
#ifndef GT_ENGINES_COMMAND_LAUNCH_H
#define GT_ENGINES_COMMAND_LAUNCH_H

#include "host/host.h"
#include "model/setting.h"
#include "workload/workload.h"

/* One copy. */
typedef struct gt_launch {
    const char **words;     /* NULL-ended, and at least one */
    const char **variables; /* "K=V", NULL-ended */
    bool program_is_fixed;  /* every setting runs the same one */
    bool bound;             /* false: it keeps what it inherits */
    gt_binding binding;
    double items;                        /* NaN if they are not known */
    double *factors;                     /* by metric: its `scale` */
    const char **output_files;           /* by output; NULL for a pattern */
    const bool *ok_exits;                /* by exit code; NULL if only 0 is */
    struct gt_recording *recording;      /* to be read while it runs; or NULL */
    const struct gt_launch *preparation; /* of the first copy; NULL if there is none */
} gt_launch;

/* One for each of the setting's `copies`. `port` is that of their server, if they have one. */
const gt_launch *gt_launches_plan(gt_arena *arena, const gt_workload *workload, const gt_host *host,
                                  const gt_setting *setting, uint16_t port, size_t *count,
                                  gt_error *error);
const gt_launch *gt_server_launch_plan(gt_arena *arena, const gt_workload *workload,
                                       const gt_host *host, const gt_setting *setting,
                                       uint16_t port, gt_error *error);

/* For a POSIX shell. */
const char *gt_launch_line(gt_arena *arena, const gt_launch *launch);

#endif
