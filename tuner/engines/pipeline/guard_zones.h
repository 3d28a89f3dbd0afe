/* Device memory with a zone on each side that no kernel may write.
 *
 * Only untimed requests use it, so that timed ones run on buffers as a program would make them. */
#ifndef GT_ENGINES_PIPELINE_GUARD_ZONES_H
#define GT_ENGINES_PIPELINE_GUARD_ZONES_H

#include "engines/pipeline/plan.h"

enum {
    GT_GUARD_ZONES = 2 /* before and past */
};

typedef struct gt_guarded {
    const gt_buffer *buffer;
    size_t bytes;
    gt_memory *whole;
    gt_memory *inner; /* what kernels get */
    gt_memory *zones[GT_GUARD_ZONES];
    size_t zone_bytes;
    uint8_t pattern[8];
} gt_guarded;

/* For `bytes` of the plan's buffer `index`. The lane's next wait covers the filling of the zones.
 * Release it whether or not this succeeds. */
bool gt_guarded_init(gt_guarded *guarded, const gt_plan *plan, size_t index, size_t bytes,
                     gt_lane *lane, gt_error *error);
void gt_guarded_release(const gt_device_ops *ops, gt_guarded *guarded);

/* GT_ERROR_WRONG if a zone was written. `lane` is idle before and after. */
bool gt_guarded_check(const gt_guarded *guarded, const gt_plan *plan, gt_lane *lane,
                      gt_error *error);

#endif
