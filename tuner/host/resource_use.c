#include "host/resource_use.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/system.h"
#include "host/watch.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. The times include those of ended children. */
enum {
    AFTER_NAME = 3,
    FIRST_TIME = 14,
    LAST_TIME = 17,
    RESIDENT_PAGES = 24,
};

static void add_figures(gt_arena *arena, pid_t process, gt_resource_use *usage)
{
    const char *at = strrchr(gt_system_read(arena, "/proc/%d/stat", process), ')');
    for (int field = AFTER_NAME; at != NULL && (at = strchr(at + 1, ' ')) != NULL; field++) {
        if (field >= FIRST_TIME && field <= LAST_TIME)
            usage->cpu_ns += strtoll(at, NULL, 10) * (GT_SECOND / sysconf(_SC_CLK_TCK));
        if (field == RESIDENT_PAGES)
            usage->resident_bytes += strtod(at, NULL) * (double)sysconf(_SC_PAGESIZE);
    }
}

static bool holds_device(gt_arena *arena, pid_t process)
{
    const char **links =
        gt_system_find(arena, "", gt_arena_format(arena, "/proc/%d/fd/*", process));
    for (; *links != NULL; links++) {
        char target[64] = "";
        if (readlink(*links, target, sizeof target - 1) > 0 &&
            fnmatch("/dev/@(nvidia|nvgpu|nvhost|dri/|kfd|dxg|accel|mali)*", target, FNM_EXTMATCH) ==
                0)
            return true;
    }
    return false;
}

gt_resource_use gt_resource_use_of(pid_t leader)
{
    gt_arena arena = {0};
    gt_resource_use usage = {0};
    size_t count = 0;
    const pid_t *family = gt_process_family(&arena, leader, &count);
    for (size_t i = 0; i < count; i++) {
        add_figures(&arena, family[i], &usage);
        usage.holds_device = usage.holds_device || holds_device(&arena, family[i]);
    }
    gt_arena_release(&arena);
    return usage;
}
