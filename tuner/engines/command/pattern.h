/* A user's pattern over a program's output, within a limit on its effort. */
#ifndef GT_ENGINES_COMMAND_PATTERN_H
#define GT_ENGINES_COMMAND_PATTERN_H

#include <stddef.h>

#include "base/error.h"

/* `at` has the start and the end of the match and then of each group, `count` pairs in all. Those
 * of a group that took no part are 0. */
typedef void gt_pattern_visitor(void *context, const char *text, const size_t *at, size_t count);

/* Visits every match in turn. The text must be valid UTF-8. */
bool gt_pattern_visit(const char *pattern, const char *text, gt_pattern_visitor *visit,
                      void *context, gt_error *error);

#endif
