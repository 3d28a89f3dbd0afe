/* gputune replay: runs the search on a recorded space. */
#include "cli/cli.h"
#include "replay/recorded.h"

enum {
    DEFAULT_TRIALS = 100
};

static void print_json(gt_call *call, const gt_recorded *recorded, const gt_replay *replay)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < replay->count; i++)
        json_array_append_new(rows, json_integer((json_int_t)replay->rows[i]));
    json_t *time_ms =
        replay->best != SIZE_MAX ? json_real(recorded->times_ms[replay->best]) : json_null();
    json_t *settled_after =
        replay->settled_after > 0 ? json_integer((json_int_t)replay->settled_after) : json_null();
    gt_call_print_json(call, json_pack("{sososo}", "time_ms", time_ms, "rows", rows,
                                       "settled_after", settled_after));
}

static void print_text(gt_arena *arena, const gt_recorded *recorded, const gt_replay *replay)
{
    const double found_ms = recorded->times_ms[replay->best];
    double least_ms = found_ms;
    for (size_t row = 0; row < recorded->rows.count; row++) {
        if (recorded->times_ms[row] < least_ms)
            least_ms = recorded->times_ms[row];
    }
    gt_print("Tried %zu of %zu rows. The best found is row %zu, at %g ms:\n", replay->count,
             recorded->rows.count, replay->best, found_ms);
    const gt_setting best =
        gt_space_setting(&recorded->space, &recorded->rows.points[replay->best]);
    for (size_t i = 0; i < best.count; i++)
        gt_print("  %s: %s\n", best.choices[i].name, gt_value_text(arena, best.choices[i].value));
    gt_print("The file's best is %g ms, so the score is %.3f.\n", least_ms, least_ms / found_ms);
    if (replay->settled_after > 0)
        gt_print("The search had settled after %zu trials.\n", replay->settled_after);
}

static bool run_replay(gt_call *call, gt_error *error)
{
    int64_t trials = DEFAULT_TRIALS;
    int64_t seed = 1;
    if (!gt_call_integer(call, "trials", 1, &trials, error) ||
        !gt_call_integer(call, "seed", 0, &seed, error))
        return false;
    const gt_recorded *recorded = gt_recorded_load(call->arena, call->operands[0], error);
    if (recorded == NULL)
        return false;
    const gt_replay replay =
        gt_recorded_replay(call->arena, recorded, (size_t)trials, (uint64_t)seed);
    if (call->json)
        print_json(call, recorded, &replay);
    if (replay.best == SIZE_MAX)
        return GT_FAIL(error, GT_ERROR_FAILED, "every row that was tried is a failed setting");
    if (!call->json)
        print_text(call->arena, recorded, &replay);
    return true;
}

static const gt_option options[] = {
    {"trials", '\0', "N", "how many rows to try (default 100)"},
    {"seed", '\0', "N", "the same seed tries the same rows (default 1)"},
};

const gt_cli_command gt_cli_replay = {
    .name = "replay",
    .usage = "SPACE.csv [options]",
    .summary = "run the search on a recorded space, to judge the search",
    .description = "Runs the search of 'gputune run' on times that were measured before. The file\n"
                   "has a column for each knob and one named time_ms, which is empty where the\n"
                   "setting failed. A combination with no row is never tried. Needs no device.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_replay,
};
