/* Holds what a command gave against what it should have. */
#ifndef GT_ENGINES_COMMAND_CONTENTS_H
#define GT_ENGINES_COMMAND_CONTENTS_H

#include "base/file.h"
#include "workload/workload.h"

/* GT_ERROR_WRONG, with the place. Of the contents, the message holds nothing but numbers. */
bool gt_contents_compare(const gt_command_output *output, gt_bytes got, gt_bytes wanted,
                         gt_error *error);

/* Why agreeing with this content would prove too little, to follow its name; or NULL. */
const char *gt_contents_doubt(const gt_command_output *output, gt_bytes content);

#endif
