/* The figures of one copy of a command. */
#ifndef GT_ENGINES_COMMAND_METRICS_H
#define GT_ENGINES_COMMAND_METRICS_H

#include "engines/command/copy.h"

/* Of a copy that has ended well. GT_ERROR_INPUT if a unit doesn't suit the metric's limit, or the
 * one that it was first printed in, which is kept in `folder` unless that is NULL. */
bool gt_copy_metrics(const gt_copy *copy, const char *folder, gt_metrics *metrics, gt_error *error);

#endif
