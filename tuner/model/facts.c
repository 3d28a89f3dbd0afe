#include "model/facts.h"

#include <string.h>

const char *gt_use_name(gt_use use)
{
    static const char *const names[GT_USE_COUNT] = {"build",  "allocate", "upload", "download",
                                                    "launch", "wait",     "host"};
    return names[use];
}

const gt_device_info *gt_facts_device(const gt_facts *facts, const gt_machine *machine)
{
    const gt_used_device *used = &facts->device;
    for (size_t i = 0; used->name != NULL && i < machine->device_count; i++) {
        const gt_device_info *device = &machine->devices[i];
        const bool has_address = used->pci[0] != '\0' && device->pci[0] != '\0';
        if (device->engine == facts->engine &&
            (has_address ? strcasecmp(used->pci, device->pci) == 0
                         : strstr(used->name, device->name) != NULL))
            return device;
    }
    return NULL;
}

const char *gt_moment_track_name(gt_arena *arena, const gt_moment *moment)
{
    return gt_arena_format(arena, "%s %u", moment->on_device ? "queue" : "thread", moment->track);
}
