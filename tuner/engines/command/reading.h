/* Finds a command's metrics in its output, a window at a time. */
#ifndef GT_ENGINES_COMMAND_READING_H
#define GT_ENGINES_COMMAND_READING_H

#include "workload/workload.h"

/* The last that was seen of one metric. Start with {0}. */
typedef struct gt_reading {
    bool matched;
    gt_metric figure;
    char problem[256]; /* why the match is no figure, or a hint at why there is none; or "" */
} gt_reading;

/* Each leaves `reading` as it is if the text has no match. The text must be valid UTF-8. */
void gt_reading_match(gt_reading *reading, const gt_command_metric *metric, const char *text);
void gt_reading_follow_path(gt_reading *reading, const gt_command_metric *metric, const char *text);

/* The figure, or an error that names the metric. */
bool gt_reading_get(const gt_reading *reading, const gt_command_metric *metric, gt_metric *figure,
                    gt_error *error);

#endif
