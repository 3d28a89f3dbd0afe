/* Why a library can't be preloaded into a program. */
#ifndef GT_PROGRAM_OBSTACLES_H
#define GT_PROGRAM_OBSTACLES_H

#include "base/arena.h"

/* A clause to follow "because", or NULL if its file shows nothing in the way. A bare name is looked
 * for on PATH, and a script stands for its interpreter. */
const char *gt_obstacle_of(const char *program);

#endif
