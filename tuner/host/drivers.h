/* OpenCL drivers that are registered with the loader, or only installed. None is loaded. */
#ifndef GT_HOST_DRIVERS_H
#define GT_HOST_DRIVERS_H

#include "model/machine.h"

/* Fills in the machine's `unlisted`, once it has its devices. `root` is as in system.h. */
void gt_drivers_find_unlisted(gt_arena *arena, const char *root, gt_machine *machine);

/* The libraries that the loader would load, each once. */
const char **gt_drivers_registered(gt_arena *arena, size_t *count);

#endif
