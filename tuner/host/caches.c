#include "host/caches.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

typedef struct cache {
    const char *folder_variable;
    const char *platform; /* part of its devices' platform; NULL for a framework's cache */
    /* Its folder in the user's cache folder; with "~/", in their home; with "./", in the current
     * folder, and then the driver caches only if it is there. */
    const char *usual;
    const char *switch_variable;
    const char *on; /* "1" if that enables it, and "0" if it disables it */
} cache;

static const cache caches[] = {
    {"CUDA_CACHE_PATH", "CUDA", "~/.nv/ComputeCache", "CUDA_CACHE_DISABLE", "0"},
    {"POCL_CACHE_DIR", "Portable Computing", "pocl/kcache", "POCL_KERNEL_CACHE", "1"},
    {"NEO_CACHE_DIR", "OpenCL Graphics", "neo_compiler_cache", "NEO_CACHE_PERSISTENT", "1"},
    {"cl_cache_dir", "OpenCL HD Graphics", "./cl_cache", NULL, NULL}, /* Intel's, until 2023 */
    {"AMD_COMGR_CACHE_DIR", "AMD Accelerated", "comgr", "AMD_COMGR_CACHE", "1"},
    {"MESA_SHADER_CACHE_DIR", "rusticl", "mesa_shader_cache", "MESA_SHADER_CACHE_DISABLE", "0"},
    {.folder_variable = "TRITON_CACHE_DIR"},
    {.folder_variable = "TORCHINDUCTOR_CACHE_DIR"},
};

static const char *variable(const char *name)
{
    const char *value = name != NULL ? getenv(name) : NULL;
    return value != NULL && value[0] != '\0' ? value : NULL;
}

static bool is_off(const cache *row)
{
    const char *value = variable(row->switch_variable);
    return value != NULL && (strchr("1tTyY", value[0]) != NULL) != (row->on[0] == '1');
}

const gt_variable *gt_caches_in(gt_arena *arena, const char *folder, size_t *count)
{
    gt_variable *variables = NULL;
    *count = 0;
    mkdir(folder, 0700);
    for (const cache *row = caches; row < caches + GT_COUNT(caches); row++) {
        const char *own = gt_path_join(arena, folder, row->folder_variable);
        mkdir(own, 0700); /* Intel's driver won't make it */
        *GT_PUSH(arena, variables, *count) = (gt_variable){row->folder_variable, own};
        if (is_off(row))
            *GT_PUSH(arena, variables, *count) = (gt_variable){row->switch_variable, row->on};
    }
    return variables;
}

/* Whether the folder takes new files, or could be made. */
static bool is_writable(gt_arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) && access(path, W_OK | X_OK) == 0;
    return errno == ENOENT && strcmp(path, ".") != 0 &&
           is_writable(arena, gt_path_folder(arena, path));
}

/* The cache's folder is `below` the one in this variable. It is named so in what is shown, since a
 * profile holds no user's paths. */
static const char *locate(gt_arena *arena, const cache *row, const char **below)
{
    *below = "";
    if (variable(row->folder_variable) != NULL)
        return row->folder_variable;
    const bool at_home = row->usual[0] == '~';
    const bool moved = !at_home && variable("XDG_CACHE_HOME") != NULL;
    *below = at_home ? row->usual + 1
                     : gt_arena_format(arena, "%s/%s", moved ? "" : "/.cache", row->usual);
    return moved ? "XDG_CACHE_HOME" : "HOME";
}

static void inspect_made_by_hand(gt_arena *arena, const cache *row, gt_device_info *device)
{
    const char *given = variable(row->folder_variable);
    const char *folder = given != NULL ? given : row->usual;
    if (gt_file_exists(folder) && is_writable(arena, folder))
        return;
    device->cache_fault = gt_arena_format(
        arena, "The driver caches only in %s%s, which is not there or can't be written.",
        given != NULL ? "$" : "", given != NULL ? row->folder_variable : row->usual);
    device->cache_remedy =
        gt_arena_format(arena, "Make a folder that lasts, and set %s to it.", row->folder_variable);
}

static void inspect(gt_arena *arena, const cache *row, gt_device_info *device)
{
    const char *below = NULL;
    const char *base = locate(arena, row, &below);
    const char *top = variable(base);
    if (is_off(row)) {
        device->cache_fault =
            gt_arena_format(arena, "%s turns the driver's cache off.", row->switch_variable);
        device->cache_remedy = gt_arena_format(arena, "Unset %s.", row->switch_variable);
    } else if (top != NULL && !is_writable(arena, gt_arena_format(arena, "%s%s", top, below))) {
        device->cache_fault =
            gt_arena_format(arena, "The driver's cache, $%s%s, can't be written.", base, below);
        device->cache_remedy = gt_arena_format(
            arena, "Set %s to a folder that can be written and lasts.", row->folder_variable);
    }
}

void gt_cache_inspect(gt_arena *arena, gt_device_info *device)
{
    device->cache_variable = device->cache_fault = device->cache_remedy = NULL;
    for (const cache *row = caches; row < caches + GT_COUNT(caches); row++) {
        if (row->platform == NULL || strstr(device->platform, row->platform) == NULL)
            continue;
        device->cache_variable = row->folder_variable;
        (row->usual[0] == '.' ? inspect_made_by_hand : inspect)(arena, row, device);
    }
}
