#include "host/drivers.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "host/system.h"

#define USUAL_VENDORS "/etc/OpenCL/vendors"

typedef struct vendor {
    const char *name;
    const char *platform; /* part of its name */
    const char *stem;     /* of the library's name */
    const char *file;     /* a pattern, from a folder of libraries */
    const char *entry;
    const char *hardware; /* a pattern of paths, without which it would list nothing; or NULL */
} vendor;

static const vendor vendors[] = {
    {"NVIDIA", "NVIDIA", "libnvidia-opencl", "libnvidia-opencl.so.1", "nvidia", "/dev/nvidiactl"},
    {"AMD", "AMD Accelerated", "libamdocl64", "libamdocl64.so*", "amdocl64", "/dev/kfd"},
    {"Intel", "Graphics", "libigdrcl", "intel-opencl/libigdrcl.so", "intel",
     "/sys/bus/pci/drivers/{i915,xe}/*:*"},
    {"PoCL", "Portable Computing", "libpocl", "libpocl.so.2", "pocl", NULL},
};

static const char library_folders[] =
    "/usr/lib/*-linux-gnu:/usr/lib64:/usr/lib:/usr/local/lib:/usr/local/nvidia/lib64:/opt/rocm/lib";

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL ? value : "";
}

/* What an entry should say to name the library, or NULL if it isn't installed. This goes into
 * profiles, so a folder of the user's is not spelt out. */
static const char *find_library(gt_arena *arena, const char *root, const vendor *row)
{
    const char *searched = variable("LD_LIBRARY_PATH");
    char *rest = gt_arena_format(arena, "%s:%s", library_folders, searched);
    while (rest != NULL) {
        const char *folder = strsep(&rest, ":");
        const char *path =
            *gt_system_find(arena, root, gt_arena_format(arena, "%s/%s", folder, row->file));
        if (path == NULL)
            continue;
        const bool users = rest == NULL || strlen(rest) < strlen(searched);
        if (strchr(row->file, '/') == NULL &&
            (users || strncmp(folder, "/usr/lib", 8) == 0 || strstr(searched, folder) != NULL))
            return gt_path_name(path);
        return users ? gt_arena_format(arena, "ITS_FOLDER/%s", row->file) : path + strlen(root);
    }
    return NULL;
}

/* `place` is a folder of entries, one entry or a library: OCL_ICD_VENDORS may be any of them. */
static bool names_library(gt_arena *arena, const char *root, const char *place, const vendor *row)
{
    static const char *const forms[][2] = {{"", "/*.icd"}, {"", ""}, {USUAL_VENDORS "/", ""}};
    bool named = strstr(gt_path_name(place), row->stem) != NULL;
    for (size_t i = 0; i < GT_COUNT(forms); i++) {
        const char *pattern = gt_arena_format(arena, "%s%s%s", forms[i][0], place, forms[i][1]);
        for (const char **entry = gt_system_find(arena, root, pattern); *entry != NULL; entry++)
            named = named || (strstr(*entry, ".icd") != NULL &&
                              strstr(gt_system_read(arena, "%s", *entry), row->stem) != NULL);
    }
    return named;
}

/* The variable that takes the place of the usual folder, or NULL. */
static const char *overriding_variable(void)
{
    if (variable("OCL_ICD_VENDORS")[0] != '\0')
        return "OCL_ICD_VENDORS";
    return variable("OPENCL_VENDOR_PATH")[0] != '\0' ? "OPENCL_VENDOR_PATH" : NULL;
}

static gt_unlisted_driver explain(gt_arena *arena, const char *root, const vendor *row,
                                  const char *library)
{
    const char *override = overriding_variable();
    gt_unlisted_driver driver = {
        .vendor = row->name, .library = gt_path_name(library), .for_gpu = row->hardware != NULL};
    driver.deliberate = override != NULL && names_library(arena, root, USUAL_VENDORS, row);
    if (driver.deliberate) {
        driver.cause = gt_arena_format(arena, "%s leaves it out.", override);
        driver.remedy = gt_arena_format(arena, "Unset %s to use it.", override);
        return driver;
    }
    driver.cause = strstr(variable("OCL_ICD_FILENAMES"), row->stem) != NULL
                       ? "Only OCL_ICD_FILENAMES names it, which some loaders ignore."
                       : "No .icd file names it, as in many containers.";
    const char *folder = override != NULL ? gt_arena_format(arena, "$%s", override) : USUAL_VENDORS;
    driver.remedy = gt_arena_format(
        arena, "Run `mkdir -p %s && echo %s > %s/%s.icd`%s.", folder, library, folder, row->entry,
        override != NULL ? "" : ", or do so in a folder of your own and set OCL_ICD_VENDORS to it");
    return driver;
}

static bool is_listed(const gt_machine *machine, const vendor *row)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *device = &machine->devices[i];
        if (device->engine == GT_ENGINE_OPENCL && strstr(device->platform, row->platform) != NULL)
            return true;
    }
    return false;
}

static void add_library(gt_arena *arena, const char ***libraries, size_t *count, char *name)
{
    name[strcspn(name, "\r\n")] = '\0';
    bool known = name[0] == '\0';
    for (size_t i = 0; i < *count; i++)
        known = known || strcmp((*libraries)[i], name) == 0;
    if (!known)
        *GT_PUSH(arena, *libraries, *count) = name;
}

const char **gt_drivers_registered(gt_arena *arena, size_t *count)
{
    const char *override = overriding_variable();
    const char *place = override != NULL ? variable(override) : USUAL_VENDORS;
    const char **libraries = NULL;
    *count = 0;
    for (const char **entry = gt_system_find(arena, place, "/*.icd"); *entry != NULL; entry++)
        add_library(arena, &libraries, count, gt_system_read(arena, "%s", *entry));
    for (char *rest = gt_arena_copy(arena, variable("OCL_ICD_FILENAMES")); rest != NULL;)
        add_library(arena, &libraries, count, strsep(&rest, ":"));
    return libraries;
}

/* Mesa's Rusticl lists a GPU only once its driver is named in RUSTICL_ENABLE. */
static void find_disabled_rusticl(gt_arena *arena, const char *root, const char *place,
                                  gt_machine *machine)
{
    static const vendor rusticl = {.stem = "libRusticlOpenCL"};
    static const char *const drivers[][2] = {{"radeonsi", "/sys/bus/pci/drivers/amdgpu/*:*"},
                                             {"iris", "/sys/bus/pci/drivers/{i915,xe}/*:*"},
                                             {"nouveau", "/sys/bus/pci/drivers/nouveau/*:*"}};
    for (size_t i = 0; i < machine->device_count; i++) {
        if (machine->devices[i].engine == GT_ENGINE_OPENCL &&
            machine->devices[i].type != GT_DEVICE_CPU)
            return;
    }
    for (size_t i = 0; i < GT_COUNT(drivers); i++) {
        if (*gt_system_find(arena, root, drivers[i][1]) == NULL ||
            strstr(variable("RUSTICL_ENABLE"), drivers[i][0]) != NULL ||
            !names_library(arena, root, place, &rusticl))
            continue;
        *GT_PUSH(arena, machine->unlisted, machine->unlisted_count) = (gt_unlisted_driver){
            .vendor = "Mesa",
            .library = "libRusticlOpenCL.so.1",
            .cause = "Rusticl lists only the GPUs that it is told to.",
            .remedy = gt_arena_format(arena, "Set RUSTICL_ENABLE=%s.", drivers[i][0]),
            .for_gpu = true};
        return;
    }
}

void gt_drivers_find_unlisted(gt_arena *arena, const char *root, gt_machine *machine)
{
    const char *override = overriding_variable();
    const char *place = override != NULL ? variable(override) : USUAL_VENDORS;
    for (const vendor *row = vendors; row < vendors + GT_COUNT(vendors); row++) {
        if (is_listed(machine, row) ||
            (row->hardware != NULL && *gt_system_find(arena, root, row->hardware) == NULL))
            continue;
        const char *library = find_library(arena, root, row);
        if (library != NULL && !names_library(arena, root, place, row))
            *GT_PUSH(arena, machine->unlisted, machine->unlisted_count) =
                explain(arena, root, row, library);
    }
    find_disabled_rusticl(arena, root, place, machine);
}
