/* Reference outputs: the baseline's parameters, pageable memory, one request in flight. The first
 * worker to need one makes it, as a file that the others map. */
#ifndef GT_ENGINES_PIPELINE_REFERENCE_H
#define GT_ENGINES_PIPELINE_REFERENCE_H

#include "engines/pipeline/compare.h"
#include "engines/pipeline/plan.h"

typedef struct gt_reference_entry {
    uint64_t offset; /* of its items in the file; 0 if the buffer has none here */
    uint64_t item_bytes;
    uint64_t items;
    double rms;
} gt_reference_entry;

typedef struct gt_reference_header {
    char doubt[256];          /* why it proves nothing, or "" */
    char devices_differ[256]; /* how it differs from that of the baseline's device, or "" */
    uint64_t batch;
    gt_reference_entry entries[]; /* by buffer */
} gt_reference_header;

static inline const gt_reference_header *gt_reference_header_of(const gt_bytes *file)
{
    return (const gt_reference_header *)(const void *)file->data;
}

/* Maps the reference that `plan`'s outputs of that truth need, making it first if need be. No
 * resources may be alive. The caller unmaps the file. */
bool gt_reference_open(const gt_plan *plan, gt_truth truth, gt_bytes *file, gt_error *error);

/* What requests of `places` items should give for one output that the file holds. */
gt_expected gt_reference_expected(const gt_pipeline *pipeline, const gt_bytes *file, size_t buffer,
                                  uint64_t places, size_t item_bytes);

/* Runs the plan for the file's content, which the caller frees. */
bool gt_reference_make(const gt_plan *plan, gt_truth truth, gt_bytes *content, gt_error *error);

#endif
