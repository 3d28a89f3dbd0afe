/* Checks a trial's results: a sample of each timed one, and all of some that aren't timed. */
#ifndef GT_ENGINES_PIPELINE_CHECKER_H
#define GT_ENGINES_PIPELINE_CHECKER_H

#include "engines/pipeline/compare.h"
#include "engines/pipeline/resources.h"

/* A scalar of an output that is looked at in every timed result. */
typedef struct gt_probe {
    uint64_t place;
    size_t offset;
} gt_probe;

typedef struct gt_checked {
    size_t buffer;
    gt_expected expected;
    gt_probe *probes;
    size_t probe_count;
} gt_checked;

enum {
    GT_REFERENCE_KINDS = 4
};

typedef struct gt_checker {
    const gt_plan *plan;
    gt_bytes references[GT_REFERENCE_KINDS];
    gt_checked *outputs;
    size_t output_count;
    const char *doubt; /* why passing proves nothing, or NULL */
    bool shows_poison; /* the reference does, so results on another poison would differ */
    const char *devices_differ;
} gt_checker;

/* It may run the reference, so no resources may be alive. Release it whether or not this succeeds.
 */
bool gt_checker_init(gt_checker *checker, const gt_plan *plan, gt_error *error);
void gt_checker_release(gt_checker *checker);

/* Of the result that the slot holds. Threads may share the checker. */
bool gt_check_sample(const gt_checker *checker, const gt_slot *slot, gt_error *error);
bool gt_check_whole(const gt_checker *checker, const gt_slot *slot, gt_error *error);

/* Why that result, which has passed, proves nothing; or NULL. */
const char *gt_check_doubt(const gt_checker *checker, const gt_slot *slot);

#endif
