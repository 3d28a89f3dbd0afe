/* Who started this process, and what powers it. `root` is as in system.h. */
#ifndef GT_HOST_SURROUNDINGS_H
#define GT_HOST_SURROUNDINGS_H

#include <stdbool.h>

/* The batch scheduler whose job this is, or NULL. */
const char *gt_scheduler_name(void);

bool gt_is_on_battery(const char *root);

#endif
