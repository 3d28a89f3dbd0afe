/* One trial: starts the copies, watches them to their end, and joins their figures. */
#include "engines/command/command.h"

#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "engines/command/copy.h"
#include "engines/command/strays.h"
#include "engines/command/sweeper.h"
#include "host/watch.h"

typedef struct trial {
    gt_arena scratch;
    gt_copy *copies;
    size_t count;
    struct pollfd *watched;
    gt_watch *watch;
    pid_t *groups;
    gt_strays strays;
    gt_sweeper sweeper;
    const gt_copy *culprit; /* the copy that a failure is about, or NULL */
    gt_status status;       /* of a failure, where its error's kind doesn't tell */
} trial;

static bool start_copies(trial *run, const gt_workload *workload, const gt_host *host,
                         const gt_request *request, gt_error *error)
{
    const gt_launch *launches =
        gt_launches_plan(&run->scratch, workload, host, &request->setting, &run->count, error);
    if (launches == NULL)
        return false;
    run->copies = GT_NEW(&run->scratch, gt_copy, run->count);
    run->watched = GT_NEW(&run->scratch, struct pollfd, (GT_COPY_OUTPUTS + 1) * run->count);
    run->groups = GT_NEW(&run->scratch, pid_t, run->count);
    gt_text cpus = {.arena = &run->scratch};
    for (size_t i = 0; i < run->count; i++)
        gt_text_format(&cpus, "%s%s", i > 0 ? "," : "", launches[i].binding.cpus);
    run->watch = gt_watch_begin(&run->scratch, "", gt_text_string(&cpus), gt_clock_ns());
    for (size_t i = 0; i < run->count; i++) {
        run->copies[i] =
            (gt_copy){.workload = workload, .launch = &launches[i], .mark = run->sweeper.mark};
        run->culprit = &run->copies[i];
        if (!gt_copy_start(&run->copies[i], &run->scratch, host, request, error))
            return false;
        run->groups[i] = run->copies[i].child.pid;
    }
    return true;
}

/* Sleeps until a copy prints or ends. */
static void await_news(const trial *run, int64_t most_ns)
{
    nfds_t count = 0;
    int64_t slice_ns = 100 * GT_MS; /* an interrupt may have come just before the sleep */
    for (const gt_copy *copy = run->copies; copy < run->copies + run->count; copy++) {
        if (!copy->child.running)
            continue;
        slice_ns = copy->child.watch >= 0 ? slice_ns : GT_MS;
        run->watched[count++] = (struct pollfd){.fd = copy->child.watch, .events = POLLIN};
        for (size_t i = 0; i < copy->output_count; i++)
            run->watched[count++] =
                (struct pollfd){.fd = copy->outputs[i].descriptor, .events = POLLIN};
    }
    ppoll(run->watched, count, &(struct timespec){0, gt_min_ns(most_ns, slice_ns)}, NULL);
}

static bool watch_copies(trial *run, int64_t deadline_ns, gt_error *error)
{
    const int64_t allowed_ns = gt_max_ns(deadline_ns - run->copies[0].began_ns, 0);
    size_t printed_bytes = 0;
    int64_t look_ns = 0;
    while (!gt_interrupted()) {
        const gt_copy *unfinished = NULL;
        for (gt_copy *copy = run->copies; copy < run->copies + run->count; copy++) {
            run->culprit = copy;
            if (!gt_copy_tend(copy, &run->scratch, &printed_bytes, error)) {
                run->status =
                    WIFSIGNALED(copy->child.status) ? GT_STATUS_CRASHED : GT_STATUS_FAILED;
                return false;
            }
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
                           gt_format_quantity(&run->scratch, (double)allowed_ns, GT_UNIT_TIME));
        }
        if (gt_clock_ns() >= look_ns) {
            gt_strays_reap(&run->strays, run->groups, run->count);
            look_ns = gt_watch_look(run->watch, run->groups, run->count, gt_clock_ns());
        }
        await_news(run, gt_min_ns(left_ns, gt_max_ns(look_ns - gt_clock_ns(), 0)));
    }
    run->culprit = NULL;
    return GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
}

/* Rates and what is used up add over copies. Of anything else, the highest is the worst. */
static bool adds_up(const gt_goal *goal, const gt_metric *metric)
{
    return gt_goal_is_floor(goal, metric) || metric->unit == GT_UNIT_BYTES ||
           strcmp(metric->name, GT_HOST_CORES) == 0;
}

static int64_t copies_cpu_ns(const trial *run)
{
    int64_t cpu_ns = 0;
    for (size_t i = 0; i < run->count; i++)
        cpu_ns += run->copies[i].child.cpu_ns;
    return cpu_ns;
}

static bool join_metrics(trial *run, const gt_goal *goal, gt_metrics *joined, gt_error *error)
{
    int64_t ended_ns = 0;
    for (gt_copy *copy = run->copies; copy < run->copies + run->count; copy++) {
        run->culprit = copy;
        gt_metrics own = {0};
        if (!gt_copy_metrics(copy, &own, error))
            return false;
        for (const gt_metric *metric = own.items; metric < own.items + own.count; metric++) {
            const double so_far = gt_metrics_get(joined, metric->name);
            const bool add = !isnan(so_far) && adds_up(goal, metric);
            gt_metrics_put(joined, metric->name, metric->unit,
                           add ? so_far + metric->value : fmax(so_far, metric->value));
        }
        ended_ns = gt_max_ns(ended_ns, copy->ended_ns);
    }
    if (gt_metrics_find(joined, GT_HOST_CORES) == NULL)
        gt_metrics_put(joined, GT_HOST_CORES, GT_UNIT_NONE,
                       (double)copies_cpu_ns(run) / (double)(ended_ns - run->copies[0].began_ns));
    return true;
}

static gt_result describe_failure(gt_arena *arena, trial *run, gt_error *error)
{
    if (run->culprit != NULL && run->count > 1)
        gt_error_prepend(error, "copy %td: ", run->culprit - run->copies);
    gt_result result = gt_result_from_error(arena, error);
    if (run->status != GT_STATUS_OK)
        result.status = run->status;
    const char *log = run->culprit != NULL ? gt_copy_log(&run->scratch, run->culprit) : NULL;
    result.log = log != NULL ? gt_arena_copy(arena, log) : NULL;
    return result;
}

bool gt_command_run(gt_arena *arena, const gt_workload *workload, const gt_host *host,
                    const gt_request *request, int64_t deadline_ns, gt_result *result,
                    gt_error *error)
{
    trial run = {0};
    run.sweeper = gt_sweeper_start(&run.scratch); /* first, so that it is no stray */
    run.strays = gt_strays_adopt(&run.scratch);
    gt_error failure = {0};
    const bool ran = start_copies(&run, workload, host, request, &failure) &&
                     watch_copies(&run, deadline_ns, &failure);
    const bool absent = failure.kind == GT_ERROR_MISSING && run.culprit != NULL &&
                        run.culprit->launch->program_is_fixed;
    if (absent)
        gt_error_set(error, GT_ERROR_MISSING, "%s. %s", failure.message,
                     gt_copy_remedy(&run.scratch, run.culprit));
    *result = (gt_result){.unverified_reason = "only a command's figures are read"};
    if (!ran || !join_metrics(&run, &workload->goal, &result->metrics, &failure))
        *result = describe_failure(arena, &run, &failure);
    else
        gt_watch_end(run.watch, copies_cpu_ns(&run), gt_clock_ns(), arena, &result->observed);
    const bool mistaken = ran && failure.kind == GT_ERROR_INPUT;
    if (mistaken)
        *error = failure;
    for (size_t i = 0; run.copies != NULL && i < run.count; i++)
        gt_copy_release(&run.copies[i]);
    gt_strays_end(&run.strays);
    gt_sweeper_stop(&run.sweeper);
    gt_arena_release(&run.scratch);
    return !absent && !mistaken;
}
