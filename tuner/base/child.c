#include "base/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"

/* What the child needs, made before the fork since it may not allocate. */
typedef struct launch {
    const gt_child_spec *spec;
    const char *program;
    const char **paths; /* where the program may be */
    size_t path_count;
    const char **environment;
    pid_t parent;
    int report[2]; /* carries a `mishap`, or is closed by a successful exec */
} launch;

typedef enum stage {
    STAGE_SETUP,
    STAGE_CALLBACK,
    STAGE_EXEC,
} stage;

typedef struct mishap {
    stage stage;
    int cause;
} mishap;

/* The last entry that sets the variable named by `entry`, or NULL. */
static const char *find_variable(const char *const *entries, const char *entry)
{
    const size_t length = strcspn(entry, "=") + 1;
    const char *found = NULL;
    for (; entries != NULL && *entries != NULL; entries++) {
        if (strncmp(*entries, entry, length) == 0)
            found = *entries;
    }
    return found;
}

static const char **merge_environment(gt_arena *arena, const char *const *added)
{
    const char **merged = NULL;
    size_t count = 0;
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
        if (find_variable(added, *entry) == NULL)
            *GT_PUSH(arena, merged, count) = *entry;
    }
    for (; added != NULL && *added != NULL; added++) {
        if (find_variable(added + 1, *added) == NULL)
            *GT_PUSH(arena, merged, count) = *added;
    }
    *GT_PUSH(arena, merged, count) = NULL;
    return merged;
}

/* Not execvp, which searches our PATH and hands a file that it can't run to a shell. */
static void list_paths(gt_arena *arena, launch *plan)
{
    if (plan->program[0] == '\0' || strchr(plan->program, '/') != NULL) {
        *GT_PUSH(arena, plan->paths, plan->path_count) = plan->program;
        return;
    }
    const char *variable = find_variable(plan->environment, "PATH=");
    const char *folders = variable != NULL ? variable + strlen("PATH=") : "/usr/bin:/bin";
    do {
        const size_t length = strcspn(folders, ":");
        const char *folder = length > 0 ? gt_arena_slice(arena, folders, length) : ".";
        *GT_PUSH(arena, plan->paths, plan->path_count) = gt_path_join(arena, folder, plan->program);
        folders += length;
    } while (*folders++ == ':');
}

/* Returns only if none runs, with the reason. */
static int try_paths(const launch *plan)
{
    int cause = ENOENT;
    for (size_t i = 0; i < plan->path_count; i++) {
        execve(plan->paths[i], (char *const *)plan->spec->argv, (char *const *)plan->environment);
        if (errno != ENOENT && errno != ENOTDIR && access(plan->paths[i], F_OK) == 0)
            cause = errno;
    }
    return cause;
}

/* The parent alone keeps both ends of the lifeline, a pipe that is never written to. However it
 * dies, the kernel closes one end first, and tells the owner of the other with the signal chosen
 * here. That reaches the whole group, where PR_SET_PDEATHSIG reaches only this process. */
static bool tie_to_parent(const launch *plan, const int lifeline[2])
{
    if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != plan->parent)
        return false;
    for (size_t end = 0; end < 2; end++) {
        if (fcntl(lifeline[end], F_SETOWN, -getpid()) == 0 &&
            fcntl(lifeline[end], F_SETSIG, SIGKILL) == 0)
            fcntl(lifeline[end], F_SETFL, O_ASYNC);
    }
    return true;
}

static int lift(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, GT_CHILD_CHANNEL + 1);
}

/* All are lifted clear first, since one may stand where another is to go. */
static bool place_descriptors(const gt_child_spec *spec)
{
    int sources[] = {-1, spec->output, spec->errors, spec->channel};
    const int count = spec->channel >= 0 ? GT_CHILD_CHANNEL + 1 : GT_CHILD_CHANNEL;
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int i = 0; i < count; i++)
        sources[i] = lift(sources[i] >= 0 ? sources[i] : nothing);
    for (int i = 0; i < count; i++) {
        if (sources[i] < 0 || dup2(sources[i], i) < 0)
            return false;
    }
    return true;
}

static void reset_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
}

/* Returns only if it fails. */
static mishap become(const launch *plan)
{
    const gt_child_spec *spec = plan->spec;
    reset_signals();
    if (!place_descriptors(spec) || (spec->folder != NULL && chdir(spec->folder) != 0))
        return (mishap){STAGE_SETUP, errno};
    if (spec->before_exec != NULL && !spec->before_exec(spec->context))
        return (mishap){STAGE_CALLBACK, errno};
    return (mishap){STAGE_EXEC, try_paths(plan)};
}

static _Noreturn void run_child(const launch *plan, const gt_child *child)
{
    const int report = lift(plan->report[1]);
    const mishap failure =
        tie_to_parent(plan, child->lifeline) ? become(plan) : (mishap){STAGE_SETUP, errno};
    gt_write_all(report, &failure, sizeof failure);
    _exit(127);
}

static void close_open(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void release(gt_child *child)
{
    close_open(&child->watch);
    close_open(&child->lifeline[0]);
    close_open(&child->lifeline[1]);
    child->running = false;
}

static bool spawn(gt_child *child, launch *plan, mishap *failure)
{
    if (pipe2(child->lifeline, O_CLOEXEC) != 0 || pipe2(plan->report, O_CLOEXEC) != 0 ||
        (child->pid = fork()) < 0) {
        *failure = (mishap){STAGE_SETUP, errno};
        return false;
    }
    if (child->pid == 0)
        run_child(plan, child);
    child->running = true;
    child->watch = (int)syscall(SYS_pidfd_open, child->pid, 0);
    close_open(&plan->report[1]);
    return TEMP_FAILURE_RETRY(read(plan->report[0], failure, sizeof *failure)) <= 0;
}

/* If whoever started us ignored SIGCHLD, the kernel would discard our children's exit statuses. */
static void keep_exit_statuses(void)
{
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
}

bool gt_process_become(const char *const *argv, const char *const *environment, gt_error *error)
{
    gt_arena arena = {0};
    launch plan = {.spec = &(gt_child_spec){.argv = argv},
                   .program = argv[0],
                   .environment = merge_environment(&arena, environment)};
    list_paths(&arena, &plan);
    const int cause = try_paths(&plan);
    gt_arena_release(&arena);
    return GT_FAIL(error, GT_ERROR_MISSING, "can't run %s: %s", argv[0], strerror(cause));
}

bool gt_child_start(gt_child *child, const gt_child_spec *spec, gt_error *error)
{
    *child = (gt_child){.watch = -1, .lifeline = {-1, -1}};
    gt_arena arena = {0};
    launch plan = {.spec = spec,
                   .program = spec->program != NULL ? spec->program : spec->argv[0],
                   .environment = merge_environment(&arena, spec->environment),
                   .parent = getpid(),
                   .report = {-1, -1}};
    list_paths(&arena, &plan);
    keep_exit_statuses();
    mishap failure = {0};
    const bool started = spawn(child, &plan, &failure);
    close_open(&plan.report[0]);
    close_open(&plan.report[1]);
    gt_arena_release(&arena);
    if (started)
        return true;
    gt_child_stop(child);
    release(child);
    child->cause = failure.cause;
    static const gt_error_kind kinds[] = {[STAGE_SETUP] = GT_ERROR_FAILED,
                                          [STAGE_CALLBACK] = GT_ERROR_UNSUPPORTED,
                                          [STAGE_EXEC] = GT_ERROR_MISSING};
    return GT_FAIL(error, kinds[failure.stage], "can't %s %s: %s",
                   failure.stage == STAGE_EXEC ? "run" : "set up a process for", plan.program,
                   strerror(failure.cause));
}

/* Leaves it unreaped, so that its number can't pass to another group before ours is killed. */
bool gt_child_has_ended(const gt_child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static void doze(const gt_child *child, int64_t most_ns)
{
    struct pollfd watch = {.fd = child->watch, .events = POLLIN};
    const struct timespec time = {0, gt_min_ns(most_ns, child->watch >= 0 ? 100 * GT_MS : GT_MS)};
    ppoll(&watch, 1, &time, NULL);
}

static int64_t timeval_ns(struct timeval time)
{
    return time.tv_sec * GT_SECOND + time.tv_usec * GT_US;
}

static void reap(gt_child *child)
{
    kill(-child->pid, SIGKILL);
    struct rusage usage = {0};
    wait4(child->pid, &child->status, WNOHANG, &usage);
    child->cpu_ns = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
    release(child);
}

bool gt_child_wait(gt_child *child, int64_t deadline_ns)
{
    if (!child->running)
        return true;
    while (!gt_child_has_ended(child)) {
        const int64_t left_ns = deadline_ns - gt_clock_ns();
        if (left_ns <= 0 || gt_interrupted())
            return false;
        doze(child, left_ns);
    }
    reap(child);
    return true;
}

void gt_child_ask_to_end(const gt_child *child)
{
    if (!child->running)
        return;
    const pid_t target = getpgid(child->pid) == child->pid ? -child->pid : child->pid;
    kill(target, SIGTERM);
    kill(target, SIGCONT);
}

void gt_child_stop(gt_child *child)
{
    if (!child->running)
        return;
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* it may have left the group */
    child->status = W_EXITCODE(0, SIGKILL);
    const int64_t began_ns = gt_clock_ns();
    while (!gt_child_has_ended(child) &&
           gt_clock_ns() - began_ns < (gt_interrupted() ? 200 * GT_MS : 5 * GT_SECOND))
        doze(child, GT_SECOND);
    reap(child);
}

void gt_close_all_but(int kept)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (descriptors == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(descriptors)) != NULL;) {
        const int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && descriptor != kept && descriptor != dirfd(descriptors))
            close(descriptor);
    }
    closedir(descriptors);
}

const char *gt_child_fate(gt_arena *arena, const gt_child *child)
{
    if (!WIFSIGNALED(child->status))
        return gt_arena_format(arena, "exited with code %d", WEXITSTATUS(child->status));
    const int number = WTERMSIG(child->status);
    return gt_arena_format(arena, "was killed by signal %d (%s)", number, strsignal(number));
}
