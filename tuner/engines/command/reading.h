/* Finds a command's metrics in its output, a window at a time. */
#ifndef GT_ENGINES_COMMAND_READING_H
#define GT_ENGINES_COMMAND_READING_H

#include "base/text.h"
#include "workload/workload.h"

/* The last that was seen of one metric. Start with {0}. */
typedef struct gt_reading {
    bool matched;
    gt_metric figure;
    char unit[48]; /* what is left of the printed one after any conversion */
    bool is_time;
    bool is_rate;
    char problem[256]; /* why the match is no figure, or a hint at why there is none; or "" */
} gt_reading;

/* Each leaves `reading` as it is if the text has no match. The text must be valid UTF-8. */
void gt_reading_match(gt_reading *reading, const gt_command_metric *metric, const char *text);
void gt_reading_follow_path(gt_reading *reading, const gt_command_metric *metric, const char *text);
/* For a pattern that has no match: finds the figure in a form that converts to the pattern's. */
void gt_reading_match_other_unit(gt_reading *reading, const gt_command_metric *metric,
                                 const char *text);

/* Adds a line for each match: its groups, or all of it if the pattern has none. */
bool gt_reading_all_matches(const char *pattern, const char *text, gt_text *lines, gt_error *error);

/* The figure, or an error that names the metric. */
bool gt_reading_get(const gt_reading *reading, const gt_command_metric *metric, gt_metric *figure,
                    gt_error *error);

#endif
