#include "engines/command/sweeper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"

/* A marked process may fork while it is being found, so the sweep is repeated. */
static const int64_t pause_ns = 10 * GT_MS;
enum {
    MOST_SWEEPS = 500
};

static int next_number(DIR *folder)
{
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
            return (int)strtol(entry->d_name, NULL, 10);
    }
    return -1;
}

static bool is_marked(pid_t process, const char *mark)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/environ", process);
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    char *variable = NULL;
    size_t room = 0;
    bool marked = false;
    while (!marked && getdelim(&variable, &room, '\0', file) > 0)
        marked = strcmp(variable, mark) == 0;
    free(variable);
    fclose(file);
    return marked;
}

static bool kill_marked(const char *mark)
{
    DIR *processes = opendir("/proc");
    bool any = false;
    for (pid_t process; (process = next_number(processes)) > 0;) {
        if (is_marked(process, mark) && kill(process, SIGKILL) == 0)
            any = true;
    }
    if (processes != NULL)
        closedir(processes);
    return any;
}

/* Its session and name are its own, so that a kill of gputune's group, or `pkill gputune`, spares
 * it. */
static _Noreturn void stand_by(int lifeline, const char *mark)
{
    setsid();
    prctl(PR_SET_NAME, "gt-sweeper");
    gt_close_all_but(lifeline);
    char byte = 0;
    if (TEMP_FAILURE_RETRY(read(lifeline, &byte, 1)) == 0) {
        for (size_t sweeps = 0; sweeps < MOST_SWEEPS && kill_marked(mark); sweeps++)
            gt_sleep_ns(pause_ns);
    }
    _exit(0);
}

/* The numbers in another PID namespace's /proc would name other processes here. */
static bool is_proc_ours(void)
{
    char number[32] = {0};
    return readlink("/proc/self", number, sizeof number - 1) > 0 &&
           strtol(number, NULL, 10) == getpid();
}

/* The name differs from run to run, so a run inside another's command adds its mark to that one. */
gt_sweeper gt_sweeper_start(gt_arena *arena)
{
    gt_sweeper sweeper = {.mark = gt_arena_format(arena, "GPUTUNE_TRIAL_%d=%lld", getpid(),
                                                  (long long)gt_clock_ns())};
    int ends[2];
    if (!is_proc_ours() || pipe2(ends, O_CLOEXEC) != 0)
        return sweeper;
    const pid_t pid = fork();
    if (pid == 0)
        stand_by(ends[0], sweeper.mark);
    close(ends[0]);
    if (pid < 0) {
        close(ends[1]);
        return sweeper;
    }
    sweeper.pid = pid;
    sweeper.lifeline = ends[1];
    return sweeper;
}

void gt_sweeper_stop(gt_sweeper *sweeper)
{
    if (sweeper->pid == 0)
        return;
    kill(sweeper->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(sweeper->pid, NULL, 0));
    close(sweeper->lifeline);
    sweeper->pid = 0;
}

void gt_sweeper_sweep(gt_sweeper *sweeper)
{
    if (sweeper->pid == 0)
        return;
    close(sweeper->lifeline);
    TEMP_FAILURE_RETRY(waitpid(sweeper->pid, NULL, 0));
    sweeper->pid = 0;
}
