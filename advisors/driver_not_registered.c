/* A vendor's OpenCL library is installed, and the loader doesn't list it. */
#include "advisors/advisor.h"

void gt_rule_driver_not_registered(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_machine *machine = evidence->machine;
    for (size_t i = 0; i < machine->unlisted_count && evidence->engine != GT_ENGINE_CUDA; i++) {
        const gt_unlisted_driver *driver = &machine->unlisted[i];
        const gt_severity severity = driver->deliberate ? GT_SEVERITY_INFO
                                     : evidence->engine == GT_ENGINE_OPENCL &&
                                             (driver->for_gpu || machine->device_count == 0)
                                         ? GT_SEVERITY_HIGH
                                         : GT_SEVERITY_LOW;
        gt_finding *finding = gt_find(
            advisor, severity, "%s's OpenCL driver is installed, but not in use.", driver->vendor);
        finding->evidence = gt_arena_format(
            advisor->arena, "%s is here, and the loader lists no device of it.", driver->library);
        finding->cause = driver->cause;
        finding->action = driver->remedy;
        finding->not_tried = "gputune loads no driver that the loader doesn't.";
    }
}
