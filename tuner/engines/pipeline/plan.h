/* A setting worked out against the workload, before anything is allocated. */
#ifndef GT_ENGINES_PIPELINE_PLAN_H
#define GT_ENGINES_PIPELINE_PLAN_H

#include "engines/pipeline/poison.h"
#include "engines/pipeline/session.h"

/* `swap` gives a buffer's memory another name, so what a name needs (its transfer) is kept apart
 * from what the memory needs (its storage). */
typedef struct gt_placed {
    const gt_buffer *buffer;
    gt_extent extent;
    gt_transfer transfer; /* of an input or output by this name */
    gt_transfer storage;  /* of the memory that has this name when a request starts */
    bool swapped;
    bool writable; /* some step may change its memory */
} gt_placed;

typedef struct gt_plan {
    gt_arena *arena;
    gt_pipeline *pipeline;
    gt_setting setting; /* what expressions see */
    gt_setting feed;    /* the knobs that say how requests are fed */
    gt_scope scope;
    uint64_t batch;
    size_t in_flight;
    size_t queues;
    size_t threads;
    gt_placed *buffers;
    size_t buffer_count;
    const gt_built *built;
    bool has_until;
    uint64_t work_count; /* kernel and fill steps that a request runs, unless it has an `until` */
    bool guarded;     /* writable buffers lie between guard zones; the feed must be one of copies */
    gt_poison poison; /* that its slots start with */
    /* For the ceiling on launches: this many empty kernels stand in for the steps. */
    bool calls_only;
    uint64_t empty_launches;
    uint64_t empty_waits; /* among them, as an `until` makes */
} gt_plan;

/* A trial's `feed` is its setting. An empty one is the plainest: pageable, one in flight. */
bool gt_plan_init(gt_plan *plan, gt_arena *arena, gt_pipeline *pipeline, const gt_setting *setting,
                  const gt_setting *feed, gt_error *error);

/* For its sizes and data alone: the baseline's parameters at the other plan's batch size. */
bool gt_plan_init_baseline(gt_plan *plan, const gt_plan *other, gt_error *error);

/* The same calls as the setting makes, on buffers of a few bytes. */
bool gt_plan_init_calls_only(gt_plan *plan, gt_arena *arena, gt_pipeline *pipeline,
                             const gt_setting *setting, uint64_t launches, uint64_t waits,
                             gt_error *error);

gt_memory_spec gt_placed_memory(const gt_placed *placed, gt_transfer storage);

/* A file in the folder that the run's workers share. It is of that device, batch size and detail.
 */
const char *gt_plan_shared_path(const gt_plan *plan, const gt_device_info *device, const char *kind,
                                uint64_t batch, const char *detail);

/* Tables of a buffer's `init` and `expect`, valid until the next plan asks for the same one. */
bool gt_plan_init_table(const gt_plan *plan, size_t buffer, gt_table *table, gt_error *error);
bool gt_plan_expect_table(const gt_plan *plan, size_t buffer, gt_table *table, gt_error *error);

/* The buffer's `init` on the device, likewise valid. `lane` is idle before and after. */
gt_memory *gt_plan_init_memory(const gt_plan *plan, size_t buffer, gt_lane *lane, gt_error *error);

void gt_generated_release(const gt_device_ops *ops, gt_generated *generated);

/* With `touch: sample`, variants of a random item differ only in this much at each end. */
enum {
    GT_PATCH_BYTES = 256
};

/* Of one request, where each pass of a loop counts as one more. */
enum {
    GT_MOST_STEPS = 1 << 22
};

#endif
