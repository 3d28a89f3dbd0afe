#include "host/watch.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "host/system.h"
#include "model/cpus.h"

static const int64_t least_pause_ns = 10 * GT_MS;
/* The kernel counts idle time in ticks of 10 ms. */
static const int64_t least_watch_ns = 80 * GT_MS;
enum {
    PAUSE_FOR_EACH_NS_SPENT = 100,
    MOST_THREADS = 4096
};
static const double busy_share = 0.05;

typedef struct thread {
    pid_t id;
    double first_ns[2]; /* running, and waiting to */
    double last_ns[2];
    uint32_t seen_ready;
    const char *cpus; /* that it was last allowed; NULL if nothing tells */
} thread;

/* Each is NaN where nothing tells. */
typedef struct counters {
    double ticks;
    double idle_ticks;
    double overheats;
    gt_limits limits;
} counters;

struct gt_watch {
    gt_arena *arena;
    const char *root;
    const char *cpus;
    uint32_t cpu_count;
    int64_t began_ns;
    counters before;
    thread *threads;
    size_t thread_count;
    bool accounted; /* the kernel keeps the threads' times */
    uint32_t looks;
    int64_t first_look_ns;
    int64_t last_look_ns;
    uint32_t ready;  /* threads, at this look */
    uint64_t excess; /* of those over the cores, summed over the looks */
};

static counters read_counters(const gt_watch *watch)
{
    gt_arena arena = {0};
    counters now = {.overheats = NAN, .limits = gt_system_limits(watch->root)};
    char *rest = gt_system_read(&arena, "%s/proc/stat", watch->root);
    while (rest != NULL && strncmp(rest, "cpu", 3) == 0) {
        char *line = strsep(&rest, "\n") + 3;
        const bool total = line[0] == ' ';
        const uint32_t cpu = (uint32_t)strtoul(line, &line, 10);
        if (total || !gt_cpus_have(watch->cpus, cpu))
            continue;
        /* user, nice, system, idle, iowait, irq, softirq, steal */
        for (int column = 0; column < 8; column++) {
            const double ticks = strtod(line, &line);
            now.ticks += ticks;
            now.idle_ticks += column == 3 || column == 4 ? ticks : 0;
        }
        const double overheats = gt_system_number(gt_system_read(
            &arena, "%s/sys/devices/system/cpu/cpu%u/thermal_throttle/core_throttle_count",
            watch->root, cpu));
        now.overheats = isnan(overheats) ? now.overheats : fmax(now.overheats, 0) + overheats;
    }
    gt_arena_release(&arena);
    return now;
}

gt_watch *gt_watch_begin(gt_arena *arena, const char *root, const char *cpus, int64_t now_ns)
{
    gt_watch *watch = GT_NEW(arena, gt_watch, 1);
    *watch = (gt_watch){arena, root, cpus, gt_cpus_count(cpus), .began_ns = now_ns};
    watch->before = read_counters(watch);
    return watch;
}

static thread *find_thread(gt_watch *watch, pid_t id)
{
    for (size_t i = 0; i < watch->thread_count; i++) {
        if (watch->threads[i].id == id)
            return &watch->threads[i];
    }
    if (watch->thread_count == MOST_THREADS)
        return NULL;
    thread *added = GT_PUSH(watch->arena, watch->threads, watch->thread_count);
    added->id = id;
    return added;
}

/* What follows the name, which may hold anything: the state, the parent, the group and so on. */
static const char *read_stat(gt_arena *scratch, const char *folder, pid_t id)
{
    const char *end = strrchr(gt_system_read(scratch, "%s/%d/stat", folder, id), ')');
    return end != NULL && end[1] == ' ' ? end + 2 : "";
}

static void read_mask(gt_watch *watch, gt_arena *scratch, const char *folder, thread *seen)
{
    const char *status = gt_system_read(scratch, "%s/%d/status", folder, seen->id);
    const char *cpus = gt_system_field(scratch, status, "Cpus_allowed_list");
    if (cpus[0] != '\0' && !gt_text_equal(cpus, seen->cpus))
        seen->cpus = gt_arena_copy(watch->arena, cpus);
}

static void look_at_thread(gt_watch *watch, gt_arena *scratch, const char *folder, pid_t id)
{
    char *times = gt_system_read(scratch, "%s/%d/schedstat", folder, id);
    const double running_ns = strtod(times, &times);
    const double waiting_ns = strtod(times, NULL);
    thread *seen = find_thread(watch, id);
    if (seen == NULL)
        return;
    if (running_ns + waiting_ns > 0) {
        if (running_ns != seen->last_ns[0])
            read_mask(watch, scratch, folder, seen);
        watch->accounted = true;
        seen->last_ns[0] = running_ns;
        seen->last_ns[1] = waiting_ns;
        if (watch->looks == 0)
            memcpy(seen->first_ns, seen->last_ns, sizeof seen->first_ns);
    } else if (read_stat(scratch, folder, id)[0] == 'R') {
        read_mask(watch, scratch, folder, seen);
        seen->seen_ready++;
        watch->ready++;
    }
}

/* The folder's next entry that is a number, or 0. Closes it after the last. */
static pid_t next_id(DIR *folder)
{
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            return id;
    }
    if (folder != NULL)
        closedir(folder);
    return 0;
}

static bool is_among(pid_t id, const pid_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == id)
            return true;
    }
    return false;
}

/* The leaders, their groups and their descendants. Those are younger than a leader and listed
 * after it, which spares reading most of /proc. */
static pid_t *members_of(gt_arena *arena, const char *proc, const pid_t *leaders,
                         size_t leader_count, size_t *count)
{
    pid_t *members = NULL;
    pid_t oldest = INT_MAX;
    for (size_t i = 0; i < leader_count; i++)
        oldest = leaders[i] < oldest ? leaders[i] : oldest;
    *count = 0;
    DIR *processes = opendir(proc);
    for (pid_t process; (process = next_id(processes)) != 0;) {
        int parent = 0, group = 0;
        if (process > oldest)
            (void)sscanf(read_stat(arena, proc, process), "%*c %d %d", &parent, &group);
        if (is_among(process, leaders, leader_count) || is_among(group, leaders, leader_count) ||
            is_among(parent, members, *count))
            *GT_PUSH(arena, members, *count) = process;
    }
    return members;
}

const pid_t *gt_process_family(gt_arena *arena, pid_t leader, size_t *count)
{
    return members_of(arena, "/proc", &leader, 1, count);
}

bool gt_process_is_running(pid_t process)
{
    gt_arena scratch = {0};
    const char state = read_stat(&scratch, "/proc", process)[0];
    gt_arena_release(&scratch);
    return state != '\0' && state != 'Z';
}

int64_t gt_watch_look(gt_watch *watch, const pid_t *groups, size_t count, int64_t now_ns)
{
    const int64_t cpu_ns = gt_thread_cpu_ns();
    gt_arena scratch = {0};
    const char *proc = gt_arena_format(&scratch, "%s/proc", watch->root);
    watch->ready = 0;
    size_t member_count = 0;
    const pid_t *members = members_of(&scratch, proc, groups, count, &member_count);
    for (size_t i = 0; i < member_count; i++) {
        const char *folder = gt_arena_format(&scratch, "%s/%d/task", proc, members[i]);
        DIR *threads = opendir(folder);
        for (pid_t id; (id = next_id(threads)) != 0;) {
            if (id != gettid())
                look_at_thread(watch, &scratch, folder, id);
        }
    }
    gt_arena_release(&scratch);
    watch->excess += watch->ready > watch->cpu_count ? watch->ready - watch->cpu_count : 0;
    watch->first_look_ns = watch->looks++ == 0 ? now_ns : watch->first_look_ns;
    watch->last_look_ns = now_ns;
    /* A short program may be gone before a long pause is over. */
    const int64_t pause_ns = gt_min_ns(PAUSE_FOR_EACH_NS_SPENT * (gt_thread_cpu_ns() - cpu_ns),
                                       (now_ns - watch->began_ns) / 2);
    return now_ns + gt_max_ns(pause_ns, least_pause_ns);
}

/* A program may have chosen its own cores. */
static void add_mask(const gt_watch *watch, const thread *seen, gt_text *cpus)
{
    const char *own = seen->cpus != NULL ? seen->cpus : watch->cpus;
    if (gt_cpus_shared(own, gt_text_string(cpus)) < gt_cpus_count(own))
        gt_text_format(cpus, "%s%s", cpus->length > 0 ? "," : "", own);
}

static void sum_up_threads(const gt_watch *watch, gt_arena *arena, gt_observed *observed)
{
    gt_text cpus = {.arena = arena};
    const double span_ns = (double)(watch->last_look_ns - watch->first_look_ns);
    if (span_ns < 2 * (double)least_pause_ns || watch->thread_count == 0)
        return;
    double waiting = 0;
    for (const thread *seen = watch->threads; seen < watch->threads + watch->thread_count; seen++) {
        const double ran = (seen->last_ns[0] - seen->first_ns[0]) / span_ns;
        const double waited = (seen->last_ns[1] - seen->first_ns[1]) / span_ns;
        waiting += waited;
        const double wanted =
            watch->accounted ? ran + waited : (double)seen->seen_ready / watch->looks;
        observed->threads += wanted >= busy_share;
        if (wanted >= busy_share)
            add_mask(watch, seen, &cpus);
    }
    const uint32_t own_count = gt_cpus_count(gt_text_string(&cpus));
    if (own_count > 0 && (own_count != watch->cpu_count ||
                          gt_cpus_shared(gt_text_string(&cpus), watch->cpus) != own_count))
        observed->cpus = gt_text_string(&cpus);
    observed->waiting_sampled = !watch->accounted;
    observed->waiting =
        gt_figure_of(watch->accounted ? waiting : (double)watch->excess / watch->looks);
}

static gt_figure if_known(double value)
{
    return isfinite(value) ? gt_figure_of(fmax(value, 0)) : (gt_figure){0};
}

void gt_watch_end(const gt_watch *watch, int64_t own_cpu_ns, int64_t now_ns, gt_arena *arena,
                  gt_observed *observed)
{
    const char *given = gt_arena_copy(arena, watch->cpus);
    observed->cpus = given;
    sum_up_threads(watch, arena, observed);
    if (now_ns - watch->began_ns < least_watch_ns)
        return;
    const counters *before = &watch->before;
    const counters after = read_counters(watch);
    const double span_ns = (double)(now_ns - watch->began_ns);
    /* Idle time is exact, where busy time is only sampled. Some sandboxes count neither. */
    const double idle_ns =
        (after.idle_ticks - before->idle_ticks) * GT_SECOND / (double)sysconf(_SC_CLK_TCK);
    if (after.ticks > before->ticks && observed->cpus == given)
        observed->other_cores =
            if_known(watch->cpu_count - (idle_ns + (double)own_cpu_ns) / span_ns);
    observed->quota_stops =
        if_known((after.limits.stopped_periods - before->limits.stopped_periods) /
                 (after.limits.periods - before->limits.periods));
    observed->cpu_overheats = if_known(after.overheats - before->overheats);
}
