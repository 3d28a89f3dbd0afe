/* A recorded space, and the first trials of a search on it. */
#include "fuzz.h"
#include "replay/recorded.h"

void fuzz(gt_arena *arena, gt_bytes input)
{
    gt_error error;
    put_file("input.csv", input);
    const gt_recorded *recorded = gt_recorded_load(arena, "input.csv", &error);
    if (recorded == NULL) {
        require_refusal(&error);
        return;
    }
    const gt_replay replay = gt_recorded_replay(arena, recorded, 2, 1);
    require(replay.count == (recorded->rows.count < 2 ? 1 : 2), "every trial is spent", "");
}
