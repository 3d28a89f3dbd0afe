#include "program/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "host/watch.h"

static const int64_t grace_ns = 5 * GT_SECOND;
static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

typedef struct running {
    pid_t pid;
    sigset_t taken; /* blocked here, and waited for */
    sigset_t inherited_mask;
    struct sigaction inherited_child_action;
    bool has_ended;
    int status;
    int64_t cpu_ns;
} running;

static void take_signals(running *self)
{
    sigemptyset(&self->taken);
    sigaddset(&self->taken, SIGCHLD);
    for (size_t i = 0; i < GT_COUNT(passed_on); i++)
        sigaddset(&self->taken, passed_on[i]);
    sigprocmask(SIG_BLOCK, &self->taken, &self->inherited_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &self->inherited_child_action);
}

/* One that ended the program may still be pending here, and mustn't cost the report. */
static void give_signals_back(const running *self)
{
    while (sigtimedwait(&self->taken, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &self->inherited_mask, NULL);
}

static _Noreturn void become(const running *self, const char *const *argv,
                             const char *const *environment, int report)
{
    gt_error error;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(SIGCHLD, &self->inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &self->inherited_mask, NULL);
    (void)gt_process_become(argv, environment, &error);
    (void)gt_write_all(report, error.message, strlen(error.message));
    _exit(127);
}

static bool start(running *self, const char *const *argv, const char *const *environment,
                  gt_error *error)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return GT_FAIL(error, GT_ERROR_FAILED, "can't start %s: %s", argv[0], strerror(errno));
    if ((self->pid = fork()) == 0)
        become(self, argv, environment, report[1]);
    const int cause = errno;
    close(report[1]);
    char message[GT_ERROR_BYTES] = "";
    const ssize_t length = TEMP_FAILURE_RETRY(read(report[0], message, sizeof message - 1));
    close(report[0]);
    if (self->pid < 0)
        return GT_FAIL(error, GT_ERROR_FAILED, "can't start %s: %s", argv[0], strerror(cause));
    if (length > 0)
        waitpid(self->pid, NULL, 0);
    return length <= 0 || GT_FAIL(error, GT_ERROR_MISSING, "%s", message);
}

static int64_t timeval_ns(struct timeval time)
{
    return time.tv_sec * GT_SECOND + time.tv_usec * GT_US;
}

/* What the terminal sends, the program gets by itself. */
static void wait_a_moment(running *self)
{
    siginfo_t received;
    const int number =
        sigtimedwait(&self->taken, &received, &(struct timespec){.tv_nsec = GT_READ_EVERY_NS});
    if (number > 0 && number != SIGCHLD && received.si_code != SI_KERNEL &&
        received.si_pid != self->pid && !self->has_ended)
        kill(self->pid, number);
    struct rusage usage;
    if (!self->has_ended && wait4(self->pid, &self->status, WNOHANG, &usage) == self->pid) {
        self->has_ended = true;
        self->cpu_ns = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
    }
}

static size_t signal_all(const pid_t *processes, size_t count, int number)
{
    size_t reached = 0;
    for (size_t i = 0; i < count; i++)
        reached += gt_process_is_running(processes[i]) && kill(processes[i], number) == 0;
    return reached;
}

static void end_family(running *self, gt_arena *arena)
{
    size_t count = 0;
    const pid_t *family = gt_process_family(arena, self->pid, &count);
    const int64_t deadline_ns = gt_clock_ns() + grace_ns;
    for (int number = SIGTERM; signal_all(family, count, number) > 0 && gt_clock_ns() < deadline_ns;
         number = 0)
        wait_a_moment(self);
    (void)signal_all(family, count, SIGKILL);
    while (!self->has_ended)
        wait_a_moment(self);
}

static void follow(running *self, gt_arena *arena, gt_recording *recording, int64_t limit_ns,
                   const char *cpus, gt_foreground *run)
{
    const int64_t start_ns = gt_clock_ns();
    gt_watch *watch = gt_watch_begin(arena, "", cpus, start_ns);
    int64_t now_ns = start_ns;
    for (int64_t look_ns = start_ns; !self->has_ended && now_ns - start_ns < limit_ns;) {
        gt_recording_read(recording);
        if (now_ns >= look_ns)
            look_ns = gt_watch_look(watch, &self->pid, 1, now_ns);
        wait_a_moment(self);
        now_ns = gt_clock_ns();
    }
    run->ns = now_ns - start_ns;
    run->timed_up = !self->has_ended;
    gt_observed observed = {0};
    gt_watch_end(watch, self->cpu_ns, now_ns, arena, &observed);
    observed.other_cores.known = observed.other_cores.known && self->has_ended;
    run->facts = gt_recording_finish(recording, arena, now_ns);
    run->facts.observed = observed;
    for (gt_fix fix = 0; fix < GT_FIX_COUNT; fix++)
        run->applied[fix] = gt_recording_applied(recording, fix);
    if (run->timed_up)
        end_family(self, arena);
    run->status = self->status;
}

bool gt_foreground_run(gt_arena *arena, const char *const *argv, const gt_recording_spec *spec,
                       int64_t limit_ns, const char *cpus, gt_foreground *run, gt_error *error)
{
    gt_recording *recording = gt_recording_new(spec, error);
    if (recording == NULL)
        return false;
    running self = {0};
    take_signals(&self);
    const bool started = start(&self, argv, gt_recording_environment(recording), error);
    if (started)
        follow(&self, arena, recording, limit_ns, cpus, run);
    give_signals_back(&self);
    gt_recording_free(recording);
    return started;
}

int gt_foreground_exit_code(const gt_foreground *run)
{
    return WIFSIGNALED(run->status) ? 128 + WTERMSIG(run->status) : WEXITSTATUS(run->status);
}
