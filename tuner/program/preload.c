#include "program/preload.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "watch/segment.h"

typedef struct variables {
    gt_arena *arena;
    const char **items;
    size_t count;
} variables;

static void set(variables *list, const char *name, const char *value)
{
    *GT_PUSH(list->arena, list->items, list->count) =
        gt_arena_format(list->arena, "%s=%s", name, value);
}

static void prepend(variables *list, const char *name, const char *value)
{
    const char *inherited = getenv(name);
    const size_t length = strlen(name);
    for (size_t i = 0; i < list->count; i++) {
        if (strncmp(list->items[i], name, length) == 0 && list->items[i][length] == '=')
            inherited = list->items[i] + length + 1;
    }
    set(list, name,
        inherited == NULL || inherited[0] == '\0'
            ? value
            : gt_arena_format(list->arena, "%s:%s", value, inherited));
}

static const char *true_path(gt_arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) != NULL ? gt_arena_copy(arena, resolved) : NULL;
}

static const char *find_library(gt_arena *arena, gt_error *error)
{
    /* From gputune's own folder: in a build, and installed. */
    static const char *const folders[] = {".", "../lib/gputune"};
    const char *named = getenv(GT_LIBRARY_VARIABLE);
    const char *program = true_path(arena, "/proc/self/exe");
    const char *path = named != NULL ? true_path(arena, named) : NULL;
    for (size_t i = 0; named == NULL && program != NULL && path == NULL && i < GT_COUNT(folders);
         i++)
        path = true_path(arena, gt_arena_format(arena, "%s/%s/%s", gt_path_folder(arena, program),
                                                folders[i], GT_WATCH_LIBRARY_NAME));
    if (path == NULL && named != NULL)
        gt_error_set(error, GT_ERROR_MISSING, "%s names %s, which isn't there", GT_LIBRARY_VARIABLE,
                     named);
    else if (path == NULL)
        gt_error_set(error, GT_ERROR_MISSING,
                     "%s is neither beside gputune nor in ../lib/gputune. `make` builds it, and "
                     "`make install` installs it",
                     GT_WATCH_LIBRARY_NAME);
    return path;
}

/* The dynamic loader splits LD_PRELOAD at spaces too, and its search path at colons alone. */
static bool add_library(variables *list, gt_error *error)
{
    const char *path = find_library(list->arena, error);
    if (path == NULL)
        return false;
    if (strpbrk(path, ":;$") != NULL)
        return GT_FAIL(error, GT_ERROR_MISSING,
                       "%s can't be preloaded, since its path has ':', ';' or '$' in it", path);
    const bool has_space = strchr(path, ' ') != NULL;
    if (has_space)
        prepend(list, "LD_LIBRARY_PATH", gt_path_folder(list->arena, path));
    prepend(list, "LD_PRELOAD", has_space ? gt_path_name(path) : path);
    /* A program that was built with AddressSanitizer would refuse to start. */
    prepend(list, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

static void add_device(variables *list, const gt_machine *machine, const gt_device_info *device)
{
    if (device->engine == GT_ENGINE_OPENCL) {
        set(list, GT_FIX_DEVICE_VARIABLE,
            gt_arena_format(list->arena, "%u\t%s\t%s", device->ordinal, device->platform,
                            device->name));
        return;
    }
    gt_text order = {.arena = list->arena};
    gt_text_format(&order, "GPU-%s", device->uuid);
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *other = &machine->devices[i];
        if (other != device && other->engine == GT_ENGINE_CUDA)
            gt_text_format(&order, ",GPU-%s", other->uuid);
    }
    set(list, "CUDA_VISIBLE_DEVICES", gt_text_string(&order));
}

static const gt_device_info *device_of(const gt_preload *preload, gt_engine engine)
{
    return preload->device != NULL ? gt_machine_device(preload->machine, engine, preload->device)
                                   : NULL;
}

/* The program may use either API. */
static bool add_devices(variables *list, const gt_preload *preload, gt_error *error)
{
    bool found = preload->device == NULL;
    for (gt_engine engine = 0; engine < GT_ENGINE_COMMAND; engine++) {
        const gt_device_info *device = device_of(preload, engine);
        if (device != NULL)
            add_device(list, preload->machine, device);
        found = found || device != NULL;
    }
    return found ||
           GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                   "device=%s names none here, and `gputune devices` lists them", preload->device);
}

bool gt_preload_choose(gt_arena *arena, const gt_setting *setting, const gt_values *knobs,
                       gt_preload *preload, gt_error *error)
{
    for (size_t i = 0; i < knobs->count; i++) {
        const char *name = knobs->items[i].string;
        const gt_value *value = gt_setting_get(setting, name);
        const char *text = value != NULL ? gt_value_text(arena, *value) : NULL;
        if (strcmp(name, gt_fix_names[GT_FIX_DEVICE].name) == 0)
            preload->device = text;
        else if (text != NULL && !gt_fixes_set(&preload->fixes, name, text))
            return GT_FAIL(error, GT_ERROR_INPUT, "%s=%s is no fix", name, text);
    }
    return true;
}

gt_fixes gt_preload_fixes(const gt_preload *preload)
{
    return gt_fixes_with(preload->fixes, GT_FIX_DEVICE,
                         device_of(preload, GT_ENGINE_OPENCL) != NULL);
}

const char *gt_fixes_text(gt_arena *arena, gt_fixes fixes)
{
    gt_text text = {.arena = arena};
    for (gt_fix fix = 0; fix < GT_FIX_COUNT; fix++) {
        if (gt_fixes_get(fixes, fix) != 0)
            gt_text_format(&text, "%s%s=%s", text.length > 0 ? "," : "", gt_fix_names[fix].name,
                           gt_fix_names[fix].values[gt_fixes_get(fixes, fix)]);
    }
    return gt_text_string(&text);
}

const char **gt_preload_environment(gt_arena *arena, const gt_preload *preload,
                                    const char *segment_path, gt_error *error)
{
    variables list = {.arena = arena};
    for (const char *const *own = preload->variables; own != NULL && *own != NULL; own++)
        *GT_PUSH(arena, list.items, list.count) = *own;
    if (!add_library(&list, error) || !add_devices(&list, preload, error))
        return NULL;
    if (segment_path != NULL)
        set(&list, GT_SEGMENT_VARIABLE, segment_path);
    set(&list, GT_FIXES_VARIABLE, gt_fixes_text(arena, gt_preload_fixes(preload)));
    *GT_PUSH(arena, list.items, list.count) = NULL;
    return list.items;
}
