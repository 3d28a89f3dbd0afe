/* The request loop: keeps every slot busy, and times it in steady state. */
#ifndef GT_ENGINES_PIPELINE_LOOP_H
#define GT_ENGINES_PIPELINE_LOOP_H

#include "engines/pipeline/checker.h"
#include "engines/pipeline/window.h"

/* Fills in the result's rate, latencies, CPU use and, where commands are timed, spans. `checker` is
 * NULL for a ceiling. Afterwards each slot holds its last result. */
bool gt_loop_run(gt_resources *resources, const gt_checker *checker, const gt_pace *pace,
                 gt_result *result, gt_histogram *latencies, gt_error *error);

/* The two halves of a request: it fills in the slot's next variant, submits it and does the host's
 * work; it waits, checks a sample, and reads the result into `sink`. */
bool gt_slot_start(gt_slot *slot, gt_error *error);
bool gt_slot_end(gt_slot *slot, const gt_checker *checker, volatile uint64_t *sink,
                 gt_error *error);

/* What a host that uses a result does with it: with `touch: all`, it reads every byte. */
uint64_t gt_slot_read(const gt_slot *slot);

#endif
