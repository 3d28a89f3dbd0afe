#include "model/evidence.h"

const char *gt_ceiling_name(gt_ceiling ceiling)
{
    static const char *const names[GT_CEILING_COUNT] = {"host", "launches", "link", "kernels"};
    return names[ceiling];
}
