#ifndef GT_TRIALS_SURVEY_H
#define GT_TRIALS_SURVEY_H

#include "model/machine.h"
#include "worker/worker.h"

/* The workers that listed each engine's devices. Without a persistence daemon, NVIDIA's driver
 * shuts a card down with its last process, and the next one must wait for it to start again. */
typedef struct gt_listers {
    gt_worker of[GT_ENGINE_COMMAND];
} gt_listers;

void gt_listers_stop(gt_listers *listers);

/* Describes the host, and has workers list the devices of every engine. Finding none is no error:
 * the machine's `absence` says why. A driver that crashes or hangs is one of its `losses`. */
bool gt_machine_survey(gt_arena *arena, gt_machine *machine, gt_error *error);

/* The same, but the listers are left running. Stop them whether or not it succeeds. */
bool gt_machine_survey_keeping(gt_arena *arena, gt_machine *machine, gt_listers *listers,
                               gt_error *error);

#endif
