#include "engines/command/copies.h"

#include <poll.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "host/resource_use.h"
#include "program/recording.h"

static int64_t server_cpu_ns(const gt_copies *run)
{
    return run->server != NULL ? gt_resource_use_of(run->server->copy.child.pid).cpu_ns : 0;
}

static bool start_copies(gt_copies *run, const gt_workload *workload, const gt_host *host,
                         const gt_request *request, const gt_launch *launches, gt_error *error)
{
    run->items = GT_NEW(&run->arena, gt_copy, run->count);
    run->watched = GT_NEW(&run->arena, struct pollfd, (GT_COPY_OUTPUTS + 1) * (run->count + 1));
    run->groups = GT_NEW(&run->arena, pid_t, run->count + 1);
    run->groups[run->count] = run->server != NULL ? run->server->copy.child.pid : 0;
    run->server_cpu_ns = server_cpu_ns(run);
    gt_text cpus = {.arena = &run->arena};
    for (size_t i = 0; i < run->count; i++)
        gt_text_format(&cpus, "%s%s", i > 0 ? "," : "", launches[i].binding.cpus);
    run->watch = gt_watch_begin(&run->arena, "", gt_text_string(&cpus), gt_clock_ns());
    for (size_t i = 0; i < run->count; i++) {
        run->items[i] =
            (gt_copy){.workload = workload, .launch = &launches[i], .mark = run->sweeper.mark};
        run->culprit = &run->items[i];
        if (!gt_copy_start(&run->items[i], &run->arena, host, request, error))
            return false;
        run->groups[i] = run->items[i].child.pid;
    }
    return true;
}

/* Sleeps until a copy prints or ends. */
static void await_news(const gt_copies *run, int64_t most_ns)
{
    nfds_t count = 0;
    int64_t slice_ns = 100 * GT_MS; /* an interrupt may have come just before the sleep */
    for (size_t k = 0; k < run->count + (run->server != NULL); k++) {
        const gt_copy *copy = k < run->count ? &run->items[k] : &run->server->copy;
        if (!copy->child.running)
            continue;
        slice_ns = copy->child.watch >= 0 ? slice_ns : GT_MS;
        if (copy->launch->recording != NULL)
            slice_ns = gt_min_ns(slice_ns, gt_recording_period_ns(copy->launch->recording));
        run->watched[count++] = (struct pollfd){.fd = copy->child.watch, .events = POLLIN};
        for (size_t i = 0; i < copy->output_count; i++)
            run->watched[count++] =
                (struct pollfd){.fd = copy->outputs[i].descriptor, .events = POLLIN};
    }
    ppoll(run->watched, count, &(struct timespec){0, gt_min_ns(most_ns, slice_ns)}, NULL);
}

static bool blame(gt_copies *run, const gt_copy *copy)
{
    run->culprit = copy;
    run->status = WIFSIGNALED(copy->child.status) ? GT_STATUS_CRASHED : GT_STATUS_FAILED;
    return false;
}

/* A client may notice the server's end before the kernel tells of it, so that gets a moment. */
static bool blame_client(gt_copies *run, const gt_copy *copy, gt_error *error)
{
    gt_error own;
    if (run->server == NULL)
        return blame(run, copy);
    poll(&(struct pollfd){.fd = run->server->copy.child.watch, .events = POLLIN}, 1, 100);
    if (gt_server_tend(run->server, &own))
        return blame(run, copy);
    *error = own;
    return blame(run, &run->server->copy);
}

static bool watch_copies(gt_copies *run, int64_t deadline_ns, gt_error *error)
{
    const int64_t allowed_ns = gt_max_ns(deadline_ns - run->items[0].began_ns, 0);
    size_t printed_bytes = 0;
    int64_t look_ns = 0;
    while (!gt_interrupted()) {
        const gt_copy *unfinished = NULL;
        if (run->server != NULL && !gt_server_tend(run->server, error))
            return blame(run, &run->server->copy);
        for (gt_copy *copy = run->items; copy < run->items + run->count; copy++) {
            if (!gt_copy_tend(copy, &run->arena, &printed_bytes, error))
                return blame_client(run, copy, error);
            unfinished = unfinished == NULL && copy->child.running ? copy : unfinished;
        }
        if (unfinished == NULL)
            return true;
        const int64_t left_ns = deadline_ns - gt_clock_ns();
        if (left_ns <= 0) {
            run->culprit = unfinished;
            run->status = GT_STATUS_TIMED_OUT;
            return GT_FAIL(error, GT_ERROR_FAILED, "%s didn't end within %s",
                           unfinished->launch->words[0],
                           gt_format_quantity(&run->arena, (double)allowed_ns, GT_UNIT_TIME));
        }
        if (gt_clock_ns() >= look_ns) {
            gt_strays_reap(&run->strays, run->groups, run->count);
            look_ns = gt_watch_look(run->watch, run->groups, run->count + (run->server != NULL),
                                    gt_clock_ns());
        }
        await_news(run, gt_min_ns(left_ns, gt_max_ns(look_ns - gt_clock_ns(), 0)));
    }
    run->culprit = NULL;
    return GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
}

/* A wrapper may end at once, while what it started is still clearing up. */
static bool any_is_left(gt_copies *run)
{
    bool left = gt_strays_ask_to_end(&run->strays, &run->arena, run->groups, run->count);
    for (gt_copy *copy = run->items; copy < run->items + run->count; copy++)
        left = gt_copy_is_ending(copy) || left;
    return left;
}

static void end_copies(gt_copies *run)
{
    const int64_t began_ns = gt_clock_ns();
    bool any_ran = false;
    for (size_t i = 0; i < run->count; i++) {
        any_ran = any_ran || run->items[i].child.running;
        gt_child_ask_to_end(&run->items[i].child);
    }
    while (any_ran && any_is_left(run) && gt_clock_ns() - began_ns < gt_copy_grace_ns())
        poll(NULL, 0, 1);
    for (size_t i = 0; i < run->count; i++)
        gt_child_stop(&run->items[i].child);
}

bool gt_copies_run(gt_copies *copies, const gt_workload *workload, const gt_host *host,
                   const gt_request *request, const gt_launch *launches, size_t count,
                   int64_t deadline_ns, gt_error *error)
{
    copies->count = count;
    copies->sweeper = gt_sweeper_start(&copies->arena); /* first, so that it is no stray */
    copies->strays = gt_strays_adopt(&copies->arena);
    const bool ok = start_copies(copies, workload, host, request, launches, error) &&
                    watch_copies(copies, deadline_ns, error);
    copies->server_cpu_ns = gt_max_ns(server_cpu_ns(copies) - copies->server_cpu_ns, 0);
    if (ok)
        gt_watch_end(copies->watch, gt_copies_cpu_ns(copies), gt_clock_ns(), &copies->arena,
                     &copies->observed);
    end_copies(copies);
    gt_strays_end(&copies->strays);
    gt_sweeper_stop(&copies->sweeper);
    return ok;
}

void gt_copies_release(gt_copies *copies)
{
    for (size_t i = 0; i < copies->count; i++)
        gt_copy_release(&copies->items[i]);
    gt_arena_release(&copies->arena);
    *copies = (gt_copies){.server = copies->server};
}

int64_t gt_copies_cpu_ns(const gt_copies *copies)
{
    int64_t cpu_ns = copies->server_cpu_ns;
    for (size_t i = 0; i < copies->count; i++)
        cpu_ns += copies->items[i].child.cpu_ns;
    return cpu_ns;
}
