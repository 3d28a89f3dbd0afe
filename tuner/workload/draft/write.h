/* What every draft needs in order to write YAML. */
#ifndef GT_WORKLOAD_DRAFT_WRITE_H
#define GT_WORKLOAD_DRAFT_WRITE_H

#include "base/text.h"

#define GT_DRAFT_HEADING                                                                           \
    "# Written by 'gputune init'. Check each line marked \"guessed\", then try it with\n"          \
    "# 'gputune measure FILE' and tune it with 'gputune run FILE'.\n"

/* As a scalar that reads back as that text, also inside brackets. */
const char *gt_draft_quote(gt_arena *arena, const char *text);

/* A YAML file can hold only UTF-8. */
bool gt_draft_check_text(gt_arena *arena, const char *text, gt_error *error);

/* The way from `folder` to `path`, which both exist. NULL, with the reason, if they don't. */
const char *gt_draft_path_from(gt_arena *arena, const char *folder, const char *path,
                               gt_error *error);

#endif
