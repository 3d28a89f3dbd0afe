/* What the machine can do, and what ails it, with no workload. */
#ifndef GT_MODEL_CHECKUP_H
#define GT_MODEL_CHECKUP_H

#include "model/finding.h"
#include "model/machine.h"
#include "model/trial.h"

typedef struct gt_device_checkup {
    gt_result start; /* with an empty cache */
    gt_result link;
} gt_device_checkup;

typedef struct gt_checkup {
    gt_machine machine;
    double host_copy;           /* bytes a second, by one thread; 0 if it wasn't measured */
    gt_device_checkup *devices; /* as the machine's */
    gt_advice advice;
} gt_checkup;

#endif
