/* Times a watched command's fixes within one run. That only nominates them. */
#ifndef GT_TUNE_SCREENING_H
#define GT_TUNE_SCREENING_H

#include "decide/compare.h"
#include "sweep/sweep.h"

typedef struct gt_screening {
    gt_sweep *sweep;
    gt_setting centre; /* has the fixes that are likely to gain */
    gt_setting *sets;
    size_t set_count;
    gt_goal goal;
    gt_store store; /* a round is a turn for every set. No verdict rests on these */
} gt_screening;

/* Lists the sets: the centre, it with each swept fix at its other values, and each fix alone. The
 * screening mustn't move afterwards. */
void gt_screening_init(gt_screening *screening, gt_sweep *sweep, const gt_setting *centre);

/* Takes the turns of every set, in their order. */
void gt_screening_take(gt_screening *screening, const gt_turns *turns);

/* The centre, changed where the turns speak for it. Without any, it stays as it is. It is the
 * baseline only if there is no other. */
gt_setting gt_screening_nominee(const gt_screening *screening);

/* The centre's value of the fix, alone, against no fix. */
gt_comparison gt_screening_alone(const gt_screening *screening, const char *knob);

/* Each value against `own`, beside the centre's other fixes. */
gt_effect gt_screening_effect(const gt_screening *screening, const gt_axis *axis, gt_value own);

#endif
