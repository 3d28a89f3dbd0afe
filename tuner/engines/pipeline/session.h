/* What a pipeline keeps from one trial to the next. */
#ifndef GT_ENGINES_PIPELINE_SESSION_H
#define GT_ENGINES_PIPELINE_SESSION_H

#include "engines/pipeline/memory_cache.h"
#include "engines/pipeline/pipeline.h"
#include "engines/pipeline/queues.h"
#include "engines/pipeline/rotation.h"

/* A program built with one set of defines, whose kernels fit the workload's arguments. */
typedef struct gt_built {
    gt_arena arena;
    const char *key;
    gt_program *program;
    gt_signature *signatures; /* by step id */
    uint64_t last_use;
} gt_built;

/* A buffer's generated data, for as long as the knobs that it depends on stay the same. */
typedef struct gt_generated {
    gt_arena arena;
    const char *key;
    uint8_t *bytes;
    size_t same_head_bytes; /* as in its table */
    size_t same_tail_bytes;
    gt_memory *memory; /* the same on the device, once it has been asked for */
    size_t memory_bytes;
} gt_generated;

enum {
    GT_PROGRAMS_KEPT = 32
};

struct gt_pipeline {
    gt_arena arena;
    gt_pipeline_spec spec;
    const gt_device_ops *ops;
    const gt_workload *workload;
    gt_device *device;
    gt_rotation rotation;
    gt_built programs[GT_PROGRAMS_KEPT];
    uint64_t uses;
    gt_generated *inits;   /* by buffer */
    gt_generated *expects; /* by buffer */
    gt_memory_cache memory_cache;
    gt_queues queues;
    gt_bytes saved; /* if it has data, programs are loaded from it and not built */
    struct gt_launch_times *launch_times; /* while each launch is timed by itself */
    bool warm;
    bool spoiled;
};

/* Valid until GT_PROGRAMS_KEPT - 1 others have been asked for. */
const gt_built *gt_program_get(gt_pipeline *pipeline, const gt_scope *scope, gt_error *error);
/* Makes what `saved` may hold in a later process. */
bool gt_built_save(const gt_pipeline *pipeline, const gt_built *built, gt_text *serial,
                   gt_error *error);
bool gt_built_hash_code(const gt_pipeline *pipeline, const gt_built *built, uint64_t *hash,
                        gt_error *error);
void gt_built_release(const gt_device_ops *ops, gt_built *built);

/* GT_ERROR_INPUT, at the argument, if the step's arguments don't fit its kernel. */
bool gt_signature_check(const gt_workload *workload, const gt_step *step,
                        const gt_signature *signature, gt_arena *arena, gt_error *error);

#endif
