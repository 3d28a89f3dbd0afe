#include "host/system.h"

#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

char *gt_system_read(gt_arena *arena, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    gt_bytes content = {0};
    gt_error ignored;
    const bool found = gt_file_read(arena, path, 1 << 24, &content, &ignored);
    return gt_arena_copy(arena, found ? content.data : "");
}

const char *gt_system_field(gt_arena *arena, const char *text, const char *key)
{
    const size_t length = strlen(key);
    while (*text != '\0') {
        const size_t gap = strncmp(text, key, length) == 0 ? strspn(text + length, " \t:") : 0;
        if (gap > 0)
            return gt_arena_slice(arena, text + length + gap, strcspn(text + length + gap, "\n"));
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return "";
}

const char **gt_system_find(gt_arena *arena, const char *root, const char *pattern)
{
    glob_t matches = {0};
    const bool found =
        glob(gt_arena_format(arena, "%s%s", root, pattern), GLOB_BRACE, NULL, &matches) == 0;
    const char **paths = GT_NEW(arena, const char *, matches.gl_pathc + 1);
    for (size_t i = 0; found && i < matches.gl_pathc; i++)
        paths[i] = gt_arena_copy(arena, matches.gl_pathv[i]);
    globfree(&matches);
    return paths;
}

double gt_system_number(const char *text)
{
    char *end = NULL;
    const double number = strtod(text, &end);
    return end != text ? number : NAN;
}

typedef struct survey {
    gt_arena arena;
    double cores;
    double bytes;
    const char *cpu_stat; /* of the group with the least `cores` */
} survey;

static double read_number(survey *found, const char *folder, const char *name)
{
    return gt_system_number(gt_system_read(&found->arena, "%s/%s", folder, name));
}

static void read_quota(survey *found, const char *folder)
{
    const char *both = gt_system_read(&found->arena, "%s/cpu.max", folder);
    const double cores = both[0] != '\0'
                             ? gt_system_number(both) / gt_system_number(both + strcspn(both, " "))
                             : read_number(found, folder, "cpu.cfs_quota_us") /
                                   read_number(found, folder, "cpu.cfs_period_us");
    if (cores > 0 && fmin(found->cores, cores) == cores) {
        found->cores = cores;
        found->cpu_stat = gt_system_read(&found->arena, "%s/cpu.stat", folder);
    }
}

static void read_memory(survey *found, const char *folder)
{
    static const struct {
        const char *limit;
        const char *usage;
        const char *cache[2]; /* counted as used, but given up on demand */
    } versions[] = {
        {"memory.max", "memory.current", {"inactive_file", "active_file"}},
        /* Past this one a process isn't killed, but all but stopped. */
        {"memory.high", "memory.current", {"inactive_file", "active_file"}},
        {"memory.limit_in_bytes",
         "memory.usage_in_bytes",
         {"total_inactive_file", "total_active_file"}},
    };
    for (size_t i = 0; i < GT_COUNT(versions); i++) {
        const double limit = read_number(found, folder, versions[i].limit);
        if (isnan(limit))
            continue;
        const char *stat = gt_system_read(&found->arena, "%s/memory.stat", folder);
        double used = read_number(found, folder, versions[i].usage);
        for (size_t j = 0; j < GT_COUNT(versions[i].cache); j++)
            used -= strtod(gt_system_field(&found->arena, stat, versions[i].cache[j]), NULL);
        found->bytes = fmin(found->bytes, fmax(limit - fmax(used, 0), 1));
    }
}

static bool lists(gt_arena *arena, const char *list, const char *item)
{
    return strstr(gt_arena_format(arena, ",%s,", list), gt_arena_format(arena, ",%s,", item)) !=
           NULL;
}

/* This process's group in the hierarchy of that controller, where "" is version 2's; or NULL. */
static const char *find_group(gt_arena *arena, const char *groups, const char *controller)
{
    char *rest = gt_arena_copy(arena, groups);
    while (rest != NULL) {
        char *line = strsep(&rest, "\n");
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line != NULL && lists(arena, controllers, controller))
            return line;
    }
    return NULL;
}

/* A line of mountinfo. */
typedef struct mount {
    const char *top; /* the part of the hierarchy that is mounted */
    const char *point;
    const char *type;
    const char *options;
} mount;

static bool parse_mount(char *line, mount *mounted)
{
    char *tail = strstr(line, " - cgroup");
    if (tail == NULL)
        return false;
    tail += strlen(" - ");
    mounted->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mounted->options = tail;
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    mounted->top = strsep(&line, " ");
    mounted->point = strsep(&line, " ");
    return mounted->options != NULL && mounted->top != NULL && mounted->point != NULL;
}

/* Reads the group and each ancestor that the mount shows. A container may see only its own. */
static void climb(survey *found, const char *root, const mount *mounted, const char *group)
{
    const size_t hidden = strcmp(mounted->top, "/") == 0 ? 0 : strlen(mounted->top);
    const bool inside = strncmp(group, mounted->top, hidden) == 0 && strstr(group, "/..") == NULL;
    char *below = gt_arena_copy(&found->arena, inside ? group + hidden : "");
    for (char *end = below + strlen(below); end != NULL; end = strrchr(below, '/')) {
        *end = '\0';
        const char *folder = gt_arena_format(&found->arena, "%s%s%s", root, mounted->point, below);
        read_quota(found, folder);
        read_memory(found, folder);
    }
}

static void read_groups(survey *found, const char *root)
{
    static const char *const controllers[] = {"", "cpu", "memory"};
    gt_arena *arena = &found->arena;
    const char *groups = gt_system_read(arena, "%s/proc/self/cgroup", root);
    char *rest = gt_system_read(arena, "%s/proc/self/mountinfo", root);
    while (rest != NULL) {
        mount mounted;
        if (!parse_mount(strsep(&rest, "\n"), &mounted))
            continue;
        const char *held = strcmp(mounted.type, "cgroup2") == 0 ? "" : mounted.options;
        for (size_t i = 0; i < GT_COUNT(controllers); i++) {
            const char *group = find_group(arena, groups, controllers[i]);
            if (group != NULL && lists(arena, held, controllers[i]))
                climb(found, root, &mounted, group);
        }
    }
}

gt_limits gt_system_limits(const char *root)
{
    survey found = {.cores = NAN, .cpu_stat = ""};
    const char *memory = gt_system_read(&found.arena, "%s/proc/meminfo", root);
    found.bytes = 1024 * gt_system_number(gt_system_field(&found.arena, memory, "MemAvailable"));
    read_groups(&found, root);
    const gt_limits limits = {
        .cpu_quota = fmax(found.cores, 0),
        .memory_bytes = found.bytes < 0x1p62 ? (uint64_t)found.bytes : UINT64_MAX,
        .periods = gt_system_number(gt_system_field(&found.arena, found.cpu_stat, "nr_periods")),
        .stopped_periods =
            gt_system_number(gt_system_field(&found.arena, found.cpu_stat, "nr_throttled")),
    };
    gt_arena_release(&found.arena);
    return limits;
}
