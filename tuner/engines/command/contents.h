/* Holds what a command gave against what it should have. */
#ifndef GT_ENGINES_COMMAND_CONTENTS_H
#define GT_ENGINES_COMMAND_CONTENTS_H

#include "base/file.h"
#include "workload/workload.h"

/* GT_ERROR_WRONG, with the place. Of the contents, the message holds nothing but numbers. */
bool gt_contents_compare(const gt_command_output *output, gt_bytes got, gt_bytes wanted,
                         gt_error *error);

#endif
