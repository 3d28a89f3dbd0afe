#include "search/settle.h"

#include <math.h>

#define HEADWAY 1.03 /* a smaller gain may be noise */
#define NEAR_BEST 1.08
#define TRIALS_A_BIT 3.0 /* of patience, for each doubling of the space */

enum {
    PLATEAU = 10 /* this many trials near the best show that it is no lone spike */
};

static double least(const double *losses, size_t count)
{
    double best = INFINITY;
    for (size_t i = 0; i < count; i++)
        best = fmin(best, losses[i]);
    return best;
}

size_t gt_losses_idle(const double *losses, size_t count, double ratio)
{
    const double best = least(losses, count);
    for (size_t i = 0; i < count && isfinite(best); i++) {
        if (losses[i] <= best * ratio)
            return count - 1 - i;
    }
    return 0;
}

bool gt_losses_stalled(const gt_space *space, const double *losses, size_t count)
{
    const size_t idle = gt_losses_idle(losses, count, HEADWAY);
    if (idle == 0)
        return false;
    const double best = least(losses, count);
    size_t near = 0;
    for (size_t i = 0; i < count; i++)
        near += losses[i] <= best * NEAR_BEST;
    const double ruggedness = fmin(fmax(PLATEAU / (double)near, 1), 4);
    const double patience = TRIALS_A_BIT * log2(gt_space_size(space)) * ruggedness;
    return (double)idle > fmax(patience, (double)count / 3);
}
