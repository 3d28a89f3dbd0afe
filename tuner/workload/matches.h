/* Goes through the matches of one of gputune's own patterns. Private to this folder. */
#ifndef GT_WORKLOAD_MATCHES_H
#define GT_WORKLOAD_MATCHES_H

#include "base/file.h"

/* `group` is the number of the last group that took part, and `part` is its text. */
typedef void gt_match_visitor(void *context, int group, const char *part);

/* A match in which no group takes part is passed over: that is how a pattern skips comments. */
void gt_matches_visit(const char *pattern, gt_bytes text, gt_match_visitor *visit, void *context);

#endif
