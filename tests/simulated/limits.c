/* The linker sends the program's calls here, so that the real machine's memory rules nothing out.
 */
#include <math.h>

#include "host/system.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
gt_limits __wrap_gt_system_limits(const char *root);

gt_limits __wrap_gt_system_limits(const char *root)
{
    (void)root;
    return (gt_limits){.memory_bytes = UINT64_C(64) << 30, .periods = NAN, .stopped_periods = NAN};
}
/* NOLINTEND(bugprone-reserved-identifier) */
