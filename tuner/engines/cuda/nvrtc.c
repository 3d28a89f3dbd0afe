#include "engines/cuda/nvrtc.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>

#include "base/file.h"
#include "engines/cuda/library.h"

enum {
    OLDEST_MAJOR = 11,
    NEWEST_KNOWN_MAJOR = 13,
};

static const gt_symbol symbols[] = {
    {"nvrtcGetErrorString", offsetof(gt_nvrtc, error_text)},
    {"nvrtcGetNumSupportedArchs", offsetof(gt_nvrtc, architecture_count)},
    {"nvrtcGetSupportedArchs", offsetof(gt_nvrtc, architectures)},
    {"nvrtcCreateProgram", offsetof(gt_nvrtc, create)},
    {"nvrtcDestroyProgram", offsetof(gt_nvrtc, destroy)},
    {"nvrtcAddNameExpression", offsetof(gt_nvrtc, add_name)},
    {"nvrtcCompileProgram", offsetof(gt_nvrtc, compile)},
    {"nvrtcGetLoweredName", offsetof(gt_nvrtc, lowered_name)},
    {"nvrtcGetProgramLogSize", offsetof(gt_nvrtc, log_bytes)},
    {"nvrtcGetProgramLog", offsetof(gt_nvrtc, log)},
    {"nvrtcGetPTXSize", offsetof(gt_nvrtc, ptx_bytes)},
    {"nvrtcGetPTX", offsetof(gt_nvrtc, ptx)},
    {"nvrtcGetCUBINSize", offsetof(gt_nvrtc, cubin_bytes)},
    {"nvrtcGetCUBIN", offsetof(gt_nvrtc, cubin)},
};

typedef struct folders {
    const char **items;
    size_t count;
} folders;

static void add_matches(gt_arena *arena, const char *pattern, folders *found)
{
    glob_t matches = {0};
    if (glob(pattern, 0, NULL, &matches) == 0) {
        for (size_t i = 0; i < matches.gl_pathc; i++)
            *GT_PUSH(arena, found->items, found->count) = gt_arena_copy(arena, matches.gl_pathv[i]);
    }
    globfree(&matches);
}

/* Where toolkits may be, the user's own choice first. */
static folders toolkits(gt_arena *arena)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    folders found = {0};
    for (size_t i = 0; i < GT_COUNT(variables); i++) {
        const char *folder = getenv(variables[i]);
        if (folder != NULL && folder[0] != '\0')
            *GT_PUSH(arena, found.items, found.count) = folder;
    }
    add_matches(arena, "/usr/local/cuda*", &found);
    add_matches(arena, "/opt/cuda", &found);
    return found;
}

static void *open_major(gt_arena *arena, const folders *roots, int major)
{
    static const char *const inner[] = {"lib64", "lib"};
    /* CUDA 11.2 to 11.8 share one name. */
    const char *name = gt_arena_format(arena, "libnvrtc.so.%d%s", major, major == 11 ? ".2" : "");
    void *library = gt_library_open(name);
    for (size_t i = 0; i < roots->count; i++) {
        for (size_t k = 0; k < GT_COUNT(inner) && library == NULL; k++)
            library = gt_library_open(
                gt_arena_format(arena, "%s/%s/%s", roots->items[i], inner[k], name));
    }
    return library;
}

/* NVRTC opens this second library by name, which fails off the loader's path unless it is loaded.
 */
static void open_builtins(gt_arena *arena, const char *folder, int major)
{
    folders found = {0};
    add_matches(arena, gt_arena_format(arena, "%s/libnvrtc-builtins.so.%d.*", folder, major),
                &found);
    for (size_t i = 0; i < found.count; i++)
        (void)gt_library_open(found.items[i]);
}

static const char *headers_under(gt_arena *arena, const char *root)
{
    const char *folder = gt_path_join(arena, root, "include");
    return gt_file_exists(gt_path_join(arena, folder, "cuda_fp16.h")) ? folder : NULL;
}

/* Those that came with it go first. CUDA 12's wheels have them in a package beside NVRTC's, and
 * Debian has them in /usr. */
static const char *find_headers(gt_arena *arena, const char *own_root, const folders *roots)
{
    const char *found = headers_under(arena, own_root);
    if (found == NULL)
        found = headers_under(arena, gt_path_join(arena, own_root, "../cuda_runtime"));
    for (size_t i = 0; i < roots->count && found == NULL; i++)
        found = headers_under(arena, roots->items[i]);
    return found != NULL ? found : headers_under(arena, "/usr");
}

static bool adopt(gt_arena *arena, void *library, int major, const folders *roots, gt_nvrtc *nvrtc)
{
    struct link_map *loaded = NULL;
    if (library == NULL || gt_library_bind(library, symbols, GT_COUNT(symbols), nvrtc) != NULL ||
        dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0)
        return false;
    const char *folder = gt_path_folder(arena, loaded->l_name);
    open_builtins(arena, folder, major);
    nvrtc->include_folder = find_headers(arena, gt_path_folder(arena, folder), roots);
    return true;
}

int gt_nvrtc_nearest_architecture(gt_arena *arena, const gt_nvrtc *nvrtc, int architecture)
{
    int count = 0;
    if (nvrtc->architecture_count(&count) != 0 || count <= 0)
        return architecture;
    int *known = GT_NEW(arena, int, (size_t)count);
    nvrtc->architectures(known);
    int nearest = 0;
    for (int i = 0; i < count; i++)
        nearest = known[i] <= architecture && known[i] > nearest ? known[i] : nearest;
    return nearest;
}

bool gt_nvrtc_open(gt_arena *arena, int driver_major, int architecture, gt_nvrtc *nvrtc,
                   gt_error *error)
{
    const folders roots = toolkits(arena);
    int too_new = 0;
    for (int major = driver_major; major >= OLDEST_MAJOR; major--) {
        if (!adopt(arena, open_major(arena, &roots, major), major, &roots, nvrtc))
            continue;
        if (gt_nvrtc_nearest_architecture(arena, nvrtc, architecture) > 0)
            return true;
        too_new = major;
    }
    if (too_new > 0)
        return GT_FAIL(error, GT_ERROR_MISSING,
                       "NVRTC %d no longer compiles for this card, which is sm_%d: install NVRTC "
                       "%d beside it, or give a .ptx or .cubin file",
                       too_new, architecture, too_new - 1);
    for (int major = driver_major + 1; major <= NEWEST_KNOWN_MAJOR; major++) {
        if (open_major(arena, &roots, major) != NULL)
            return GT_FAIL(error, GT_ERROR_MISSING,
                           "NVRTC %d is installed, but the driver runs code of CUDA %d at most: "
                           "update the driver, or install NVRTC %d",
                           major, driver_major, driver_major);
    }
    return GT_FAIL(error, GT_ERROR_MISSING,
                   "compiling a .cu file needs NVRTC, and no libnvrtc.so.%d or older was found. "
                   "Install the CUDA toolkit or set CUDA_HOME to it, or give a .ptx or .cubin file",
                   driver_major);
}
