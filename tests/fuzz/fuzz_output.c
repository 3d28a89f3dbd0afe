/* A program's output, searched for metrics. Its first line serves as a JSON path too. */
#include <math.h>
#include <string.h>

#include "engines/command/output.h"
#include "engines/command/reading.h"
#include "fuzz.h"

static void read_metric(const gt_command_metric *metric, const char *text)
{
    gt_reading reading = {0};
    if (metric->regex != NULL)
        gt_reading_match(&reading, metric, text);
    else
        gt_reading_follow_path(&reading, metric, text);
    gt_error error;
    gt_metric figure;
    if (gt_reading_get(&reading, metric, &figure, &error))
        require(isfinite(figure.value) &&
                    (metric->unit == GT_UNIT_NONE || figure.unit == metric->unit),
                "the figure is finite, and in its metric's unit", text);
}

void fuzz(gt_arena *arena, gt_bytes input)
{
    const gt_output output = {.bytes = (char *)input.data, .length = input.length};
    size_t end = output.length;
    const char *text = gt_output_window(arena, &output, &end);
    require_clean(arena, text);
    require_clean(arena, gt_output_tail(arena, &output));
    const gt_command_metric metrics[] = {
        {.name = GT_THROUGHPUT, .regex = "Throughput:\\s+([\\d.]+) FPS"},
        {.name = GT_LATENCY_P50,
         .regex = "Median:\\s+([\\d.,]+) (\\S+)",
         .unit = GT_UNIT_TIME,
         .unit_group = true},
        {.name = "own", .regex = "=(.*)"},
        {.name = "size", .json_path = "a.0.b", .unit = GT_UNIT_BYTES, .scale = 1024},
        {.name = "any", .json_path = gt_arena_slice(arena, text, strcspn(text, "\n"))},
    };
    for (size_t i = 0; i < GT_COUNT(metrics); i++)
        read_metric(&metrics[i], text);
}
