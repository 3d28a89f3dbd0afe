/* Decides which calls get the attention that costs more than a record. */
#ifndef GT_WATCH_BUDGET_H
#define GT_WATCH_BUDGET_H

#include "watch/process.h"

/* Earns half a percent of the time that passes. Start with the first three members. */
typedef struct gt_budget {
    uint32_t growth; /* of the distance between two samples that it can't spare the time for */
    int64_t most_owed_ns;
    /* What it samples may change later in the run, so debt only makes its samples rare. */
    bool persists;
    _Atomic int64_t paid_at_ns; /* when what was spent will have been earned */
    _Atomic int64_t first_spent_at_ns;
    _Atomic int64_t rested_at_ns; /* from when on it may take one in spite of its debt */
} gt_budget;

/* Something that recurs. Start with {0}. */
typedef struct gt_sampler {
    uint32_t seen;
    uint32_t due;
} gt_sampler;

/* Counts one more. True the first time and ever more rarely after, unless the budget is deep in
 * debt; and whenever it has time to spare. */
bool gt_sampler_takes(gt_sampler *sampler, const gt_budget *budget, int64_t now_ns);

/* Charges the time since that reading of gt_cpu_now_ns, which a busy machine doesn't stretch. */
void gt_budget_charge(gt_budget *budget, int64_t since_ns);

#endif
