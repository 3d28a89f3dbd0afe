/* Judges from the losses alone whether a search has stopped making headway. */
#ifndef GT_SEARCH_SETTLE_H
#define GT_SEARCH_SETTLE_H

#include "model/space.h"

/* `losses` are in the order told, and infinite for failures. */

/* How many trials have followed the first that came within `ratio` of the best. */
size_t gt_losses_idle(const double *losses, size_t count, double ratio);

bool gt_losses_stalled(const gt_space *space, const double *losses, size_t count);

#endif
