#include "host/surroundings.h"

#include <stdlib.h>
#include <string.h>

#include "host/system.h"

const char *gt_scheduler_name(void)
{
    static const struct {
        const char *variable;
        const char *name;
    } schedulers[] = {
        {"SLURM_JOB_ID", "Slurm"},      {"PBS_JOBID", "PBS"},    {"LSB_JOBID", "LSF"},
        {"SGE_TASK_ID", "Grid Engine"}, {"FLUX_JOB_ID", "Flux"}, {"_CONDOR_SLOT", "HTCondor"},
    };
    for (size_t i = 0; i < GT_COUNT(schedulers); i++) {
        if (getenv(schedulers[i].variable) != NULL)
            return schedulers[i].name;
    }
    return NULL;
}

static bool says(gt_arena *arena, const char *supply, const char *file, const char *word)
{
    return strncmp(gt_system_read(arena, "%s/%s", supply, file), word, strlen(word)) == 0;
}

/* A mouse's battery has the scope "Device", and a laptop's may discharge while it is plugged in. */
bool gt_is_on_battery(const char *root)
{
    gt_arena arena = {0};
    bool discharging = false;
    bool plugged_in = false;
    for (const char **supply = gt_system_find(&arena, root, "/sys/class/power_supply/*");
         *supply != NULL; supply++) {
        if (says(&arena, *supply, "scope", "Device"))
            continue;
        discharging = discharging || says(&arena, *supply, "status", "Discharging");
        plugged_in = plugged_in || (says(&arena, *supply, "type", "Mains") &&
                                    says(&arena, *supply, "online", "1"));
    }
    gt_arena_release(&arena);
    return discharging && !plugged_in;
}
