/* How the processes of a trial fare on their cores. `root` is as in system.h, and times are on
 * gt_clock_ns. */
#ifndef GT_HOST_WATCH_H
#define GT_HOST_WATCH_H

#include <sys/types.h>

#include "base/arena.h"
#include "model/observed.h"

typedef struct gt_watch gt_watch;

gt_watch *gt_watch_begin(gt_arena *arena, const char *root, const char *cpus, int64_t now_ns);

/* Looks at every thread of these processes, their groups and their descendants, but the caller.
 * Returns when to look next, so that looking takes next to nothing from them. */
int64_t gt_watch_look(gt_watch *watch, const pid_t *groups, size_t count, int64_t now_ns);

/* Fills in the host's part, with the cores that the busy threads have chosen for themselves if they
 * have. `own_cpu_ns` is the CPU time that the watched have used meanwhile. */
void gt_watch_end(const gt_watch *watch, int64_t own_cpu_ns, int64_t now_ns, gt_arena *arena,
                  gt_observed *observed);

/* The process, its group and its descendants, as they are now. */
const pid_t *gt_process_family(gt_arena *arena, pid_t leader, size_t *count);
bool gt_process_is_running(pid_t process);

#endif
