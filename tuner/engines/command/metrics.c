#include "engines/command/metrics.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "engines/command/printed_unit.h"
#include "engines/command/reading.h"

typedef void searcher(gt_reading *reading, const gt_command_metric *metric, const char *text);

/* From the end backwards, since the last match counts. */
static void search(const gt_copy *copy, const gt_command_metric *metric, searcher *find,
                   gt_reading *reading)
{
    for (size_t i = 0; i < (metric->regex != NULL ? copy->output_count : 1); i++) {
        const gt_output *output = &copy->outputs[i];
        for (size_t end = output->length; end > 0 && !reading->matched && !gt_interrupted();) {
            gt_arena scratch = {0};
            find(reading, metric, gt_output_window(&scratch, output, &end));
            gt_arena_release(&scratch);
        }
    }
}

/* Where the program prints the unit, the workload alone couldn't show that its limit has another.
 */
static bool check_limit_unit(const gt_goal *goal, const gt_command_metric *metric,
                             const gt_metric *figure, gt_error *error)
{
    static const char *const kinds[] = {
        [GT_UNIT_NONE] = "a plain number", [GT_UNIT_TIME] = "a time", [GT_UNIT_BYTES] = "a size"};
    const gt_metric *limit = gt_metrics_find(&goal->limits, figure->name);
    if (limit == NULL || limit->unit == figure->unit ||
        (limit->unit == GT_UNIT_NONE && figure->unit == GT_UNIT_BYTES))
        return true;
    return GT_FAIL_AT(error, metric->position,
                      "the command prints %s as %s, but its limit is %s. Give the metric a 'unit', "
                      "and the limit one of that kind, as in 5ms.",
                      figure->name, kinds[figure->unit], kinds[limit->unit]);
}

static bool check_same_unit(const char *folder, const gt_command_metric *metric, const char *unit,
                            gt_error *error)
{
    gt_arena arena = {0};
    const char *path = gt_arena_format(&arena, "%s/unit-%s", folder, metric->name);
    gt_bytes first = {unit, strlen(unit)};
    gt_error ignored;
    if (!gt_file_read(&arena, path, GT_MAX_VALUE_BYTES, &first, &ignored))
        (void)gt_file_replace(path, unit, strlen(unit), &ignored);
    const bool ok = !gt_printed_units_clash(first.data, unit, metric->unit_group) ||
                    GT_FAIL_AT(error, metric->position,
                               "the command prints %s in '%s' and in '%s', so its figures can't be "
                               "compared. %s",
                               metric->name, first.data, unit,
                               metric->unit_group ? "Have it print one unit."
                                                  : "Give the unit a group in the pattern, "
                                                    "or have it print one unit.");
    gt_arena_release(&arena);
    return ok;
}

/* Programs print zero for what they haven't timed, and as a time that would win. A rate of one's
 * own may be one of errors, which is best at zero. */
static bool check_not_zero(const gt_goal *goal, const gt_reading *reading, const gt_metric *figure,
                           gt_error *error)
{
    const bool sought = goal->maximize && strcmp(figure->name, goal->metric) == 0;
    const bool rate = strcmp(figure->name, GT_THROUGHPUT) == 0 || (reading->is_rate && sought);
    return figure->value > 0 || !(rate || reading->is_time) ||
           GT_FAIL(error, GT_ERROR_FAILED, "%s reads %s, which is no measurement of a %s",
                   figure->name, figure->value == 0 ? "zero" : "below zero",
                   rate ? "rate" : "time");
}

static bool read_metric(const gt_copy *copy, const char *folder, const gt_command_metric *metric,
                        gt_metric *figure, gt_error *error)
{
    const gt_goal *goal = &copy->workload->goal;
    gt_reading reading = {0};
    search(copy, metric, metric->regex != NULL ? gt_reading_match : gt_reading_follow_path,
           &reading);
    if (metric->regex != NULL)
        search(copy, metric, gt_reading_match_other_unit, &reading);
    if (gt_interrupted())
        return GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
    return gt_reading_get(&reading, metric, figure, error) &&
           check_not_zero(goal, &reading, figure, error) &&
           (folder == NULL || check_same_unit(folder, metric, reading.unit, error)) &&
           check_limit_unit(goal, metric, figure, error);
}

bool gt_copy_metrics(const gt_copy *copy, const char *folder, gt_metrics *metrics, gt_error *error)
{
    const gt_command *command = &copy->workload->command;
    const double wall_ns = (double)(copy->ended_ns - copy->began_ns);
    gt_metrics_put(metrics, GT_THROUGHPUT, GT_UNIT_NONE, copy->launch->items * GT_SECOND / wall_ns);
    if (command->metric_count == 0)
        gt_metrics_put(metrics, GT_LATENCY_P50, GT_UNIT_TIME, wall_ns);
    for (size_t i = 0; i < command->metric_count; i++) {
        gt_metric figure;
        if (!read_metric(copy, folder, &command->metrics[i], &figure, error))
            return false;
        gt_metrics_put(metrics, figure.name, figure.unit, figure.value * copy->launch->factors[i]);
    }
    return true;
}
