#include "engines/command/strays.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "host/system.h"

#define CHILDREN "/proc/thread-self/children"

static bool is_among(pid_t id, const pid_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == id)
            return true;
    }
    return false;
}

/* All but the elders. Until it is reaped, a child's number can't pass to another process. */
static pid_t *list_children(gt_arena *arena, const gt_strays *strays, size_t *count)
{
    pid_t *ids = NULL;
    *count = 0;
    char *rest = gt_system_read(arena, CHILDREN);
    for (pid_t id; (id = (pid_t)strtol(rest, &rest, 10)) > 0;) {
        if (!is_among(id, strays->elders, strays->elder_count))
            *GT_PUSH(arena, ids, *count) = id;
    }
    return ids;
}

gt_strays gt_strays_adopt(gt_arena *arena)
{
    gt_strays strays = {0};
    strays.elders = list_children(arena, &(gt_strays){0}, &strays.elder_count);
    if (gt_file_exists(CHILDREN))
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    return strays;
}

void gt_strays_reap(const gt_strays *strays, const pid_t *copies, size_t copy_count)
{
    gt_arena scratch = {0};
    size_t count = 0;
    const pid_t *ids = list_children(&scratch, strays, &count);
    for (size_t i = 0; i < count; i++) {
        if (!is_among(ids[i], copies, copy_count))
            waitpid(ids[i], NULL, WNOHANG);
    }
    gt_arena_release(&scratch);
}

bool gt_strays_ask_to_end(gt_strays *strays, gt_arena *arena, const pid_t *copies,
                          size_t copy_count)
{
    gt_arena scratch = {0};
    size_t count = 0;
    const pid_t *ids = list_children(&scratch, strays, &count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (is_among(ids[i], copies, copy_count) || waitpid(ids[i], NULL, WNOHANG) != 0)
            continue;
        any = true;
        if (is_among(getpgid(ids[i]), copies, copy_count) ||
            is_among(ids[i], strays->asked, strays->asked_count))
            continue;
        *GT_PUSH(arena, strays->asked, strays->asked_count) = ids[i];
        kill(ids[i], SIGTERM);
    }
    gt_arena_release(&scratch);
    return any;
}

/* False if none is left that we can kill. A number that waitpid doesn't know is not signalled:
 * /proc may be another PID namespace's. */
static bool kill_generation(const gt_strays *strays)
{
    gt_arena scratch = {0};
    size_t count = 0;
    const pid_t *ids = list_children(&scratch, strays, &count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        const pid_t reaped = waitpid(ids[i], NULL, WNOHANG);
        if (reaped > 0 || (reaped == 0 && kill(ids[i], SIGKILL) == 0))
            any = true;
    }
    gt_arena_release(&scratch);
    return any;
}

void gt_strays_end(const gt_strays *strays)
{
    const int64_t began_ns = gt_clock_ns();
    while (kill_generation(strays) &&
           gt_clock_ns() - began_ns < (gt_interrupted() ? 300 * GT_MS : 5 * GT_SECOND))
        poll(NULL, 0, 1);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}
