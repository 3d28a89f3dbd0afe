/* How a workload's inputs vary between requests, and so how its outputs can be checked. It is
 * settled once, at the baseline, so that every trial and every worker agrees on it. */
#ifndef GT_ENGINES_PIPELINE_ROTATION_H
#define GT_ENGINES_PIPELINE_ROTATION_H

#include "engines/pipeline/table.h"
#include "workload/workload.h"

typedef enum gt_truth {
    GT_TRUTH_NONE,     /* no output, or `verify: false` */
    GT_TRUTH_EXPECT,   /* the workload says what to expect */
    GT_TRUTH_BY_ITEM,  /* one reference result for each input item serves every batch size */
    GT_TRUTH_BY_BATCH, /* each batch size has a reference of its own */
} gt_truth;

typedef struct gt_rotation {
    bool *varies;     /* by buffer */
    gt_truth *truths; /* by buffer */
    /* By buffer: its truth, or for an `expect` the reference that can give allowances, if any. */
    gt_truth *references;
    uint64_t period; /* distinct items of a per_item input; 0 for more than a request holds */
    uint64_t variants;
    bool files_vary;
    bool huge_items;           /* so that as few as possible are kept */
    bool kernels_ignore_batch; /* buffers grow with it, but nothing tells the kernels so */
    bool batch_alters_data;    /* so that no two batch sizes can be compared */
    gt_layout layout;          /* of a varying input */
} gt_rotation;

bool gt_rotation_init(gt_rotation *rotation, gt_arena *arena, const gt_workload *workload,
                      const gt_setting *baseline, gt_error *error);

/* The distinct items of a buffer's `init` or `expect`, and of its reference. */
uint64_t gt_rotation_table_items(const gt_rotation *rotation, const gt_buffer *buffer,
                                 const gt_data *data, bool varies, uint64_t places);
uint64_t gt_rotation_reference_items(const gt_rotation *rotation, size_t buffer, uint64_t places);

/* Whether the size of an item, or the data in it, depends on that knob. */
bool gt_buffer_data_uses(const gt_buffer *buffer, const gt_data *data, const char *knob);

#endif
