/* The request loop: keeps every slot of a rig busy, and times it in steady state. */
#ifndef GT_ENGINES_PIPELINE_LOOP_H
#define GT_ENGINES_PIPELINE_LOOP_H

#include "engines/pipeline/checker.h"

/* A round is one request in each of a thread's slots, and its time is the mean of their ends. A
 * window runs from one round to another with the pipeline full, so results that arrive in bursts
 * can't bend the rate. */
typedef struct gt_pace {
    int64_t warm_ns;
    uint64_t warm_rounds; /* after the one that fills the pipeline */
    int64_t window_ns;
    double give_up_below; /* items a second; a quarter of the window will do under that */
} gt_pace;

/* Fills in the result's rate, latencies, CPU use and, on a timed rig, spans. `checker` is NULL for
 * a ceiling. Afterwards each slot holds its last result. */
bool gt_loop_run(gt_rig *rig, const gt_checker *checker, const gt_pace *pace, gt_result *result,
                 gt_histogram *latencies, gt_error *error);

/* What a host that uses a result does with it: with `touch: all`, it reads every byte. */
uint64_t gt_slot_read(const gt_slot *slot);

#endif
