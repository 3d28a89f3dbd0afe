/* The processes of one run: the copies of a command side by side, or its `prepare`. */
#ifndef GT_ENGINES_COMMAND_COPIES_H
#define GT_ENGINES_COMMAND_COPIES_H

#include "engines/command/server.h"
#include "engines/command/strays.h"
#include "engines/command/sweeper.h"
#include "host/watch.h"

/* Start with {0}, or with their server. */
typedef struct gt_copies {
    gt_server *server; /* which must live for as long as they run, and counts as one of them */
    int64_t server_cpu_ns;
    gt_arena arena;
    gt_copy *items;
    size_t count;
    struct pollfd *watched;
    gt_watch *watch;
    gt_observed observed; /* once they have ended well */
    pid_t *groups;
    gt_strays strays;
    gt_sweeper sweeper;
    const gt_copy *culprit; /* the copy that a failure is about, or NULL */
    gt_status status;       /* of a failure, where its error's kind doesn't tell */
} gt_copies;

/* Runs them until all have ended well, one hasn't, or it is `deadline_ns` on gt_clock_ns. No
 * process is left afterwards, but what they printed is. Release them in any case. */
bool gt_copies_run(gt_copies *copies, const gt_workload *workload, const gt_host *host,
                   const gt_request *request, const gt_launch *launches, size_t count,
                   int64_t deadline_ns, gt_error *error);
void gt_copies_release(gt_copies *copies);

int64_t gt_copies_cpu_ns(const gt_copies *copies);

#endif
