/* Times sets of fixes within one run, by switching between them as the loop goes round. */
#ifndef GT_PROGRAM_SCREEN_H
#define GT_PROGRAM_SCREEN_H

#include "model/trial.h"
#include "watch/fix_names.h"

struct gt_loop;

/* Start with the first three members. */
typedef struct gt_screen {
    gt_arena *arena;
    const gt_fixes *sets;
    size_t set_count;

    gt_turns *turns; /* as `sets`; NULL until there is a loop */
    size_t current;
    uint64_t marker;
    uint64_t settled_at; /* the iteration from which the turn may be timed */
    bool timing;
    uint64_t first_iteration;
    double first_ns;
} gt_screen;

/* Takes the loop as it now stands, and returns the fixes that are to be on. If it is another loop
 * than before, the turns so far are dropped. */
gt_fixes gt_screen_step(gt_screen *screen, const struct gt_loop *loop);

#endif
