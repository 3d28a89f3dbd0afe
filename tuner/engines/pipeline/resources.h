/* The queues and memory of one trial, and the life of one request in them. */
#ifndef GT_ENGINES_PIPELINE_RESOURCES_H
#define GT_ENGINES_PIPELINE_RESOURCES_H

#include "base/clock.h"
#include "engines/pipeline/guard_zones.h"

/* One buffer of one slot. */
typedef struct gt_held {
    gt_block own; /* a constant has none: all slots share its memory */
    gt_memory *memory;
    gt_memory **views; /* by item, made as they are needed */
    void *mapped;      /* while it is */
    gt_block upload;
    gt_block download; /* of the output by this name, whichever memory holds it */
} gt_held;

/* One buffer, for all slots. */
typedef struct gt_source_data {
    gt_table table;      /* of an input */
    bool rewrite;        /* all of it for every request, not only the probed places */
    gt_memory *original; /* copied in at the start of every request, or NULL */
    bool refill;         /* or else filled with `pattern` */
    uint8_t pattern[8];
} gt_source_data;

typedef struct gt_bound_argument {
    gt_memory *memory; /* as last set */
    gt_memory *detour; /* holds an item that is not aligned for a view */
    bool owns_detour;
    gt_memory *home; /* where that item came from for this launch, or NULL */
    size_t offset;
} gt_bound_argument;

/* A kernel step in one slot. What can't change between its launches is set once. */
typedef struct gt_launch {
    const gt_step *step;
    gt_kernel *kernel;
    gt_range range;
    gt_bound_argument *arguments;
    bool has_items;
    bool range_varies;
    bool values_vary;
} gt_launch;

/* A slot's request as a graph, which fits only the batch that it was recorded for. */
typedef struct gt_recording {
    gt_graph *graph;
    bool has_transfers; /* else they are sent round it */
    size_t *names;      /* as its swaps leave them */
    uint64_t launches;
} gt_recording;

/* Where one request in flight lives. Slots sit on cache lines of their own. */
typedef struct gt_slot {
    gt_arena arena;
    struct gt_resources *resources;
    size_t index;
    gt_lane *lane;
    gt_held *held;       /* by the name that it has when a request starts */
    size_t *names;       /* for each name, its place in `held` now */
    gt_launch *launches; /* by step id */
    gt_guarded *guarded; /* of a guarded plan */
    size_t guarded_count;
    gt_recording recording;
    gt_scope scope;
    uint64_t variant;
    bool filled;
    bool flushed;
    uint64_t work_done;
    uint64_t launches_done;
    uint64_t waits_done; /* for an `until` */
    uint64_t requests_done;
    uint64_t until_flag;
    gt_span *commands; /* of this request, if commands are timed: all but their times */
    size_t command_count;
    uint8_t apart[64];
} gt_slot;

/* Which parts of a request run. The ceilings leave some out. */
typedef struct gt_parts {
    bool host;
    bool transfers;
    bool device;
} gt_parts;

typedef struct gt_resources {
    const gt_plan *plan;
    const gt_device_ops *ops;
    gt_device *device;
    gt_queue **queues;
    gt_slot *slots;
    gt_source_data *sources; /* by buffer */
    gt_kernel *empty;        /* of a calls_only plan */
    gt_parts parts;
    gt_wait wait;
    gt_flush flush;
    bool timed;
    bool awaits_work; /* no download at the end stands for the kernels */
    size_t last_download;
    uint64_t device_bytes;
    uint64_t host_bytes;
} gt_resources;

enum {
    GT_MOST_TIMED_COMMANDS = 2048
}; /* of one request */

/* Between two looks at a request, with `wait: sleep`. */
#define GT_NAP_NS (20 * GT_US)

/* Outputs and scratch buffers start poisoned. Release the resources whether or not this succeeds.
 */
bool gt_resources_init(gt_resources *resources, const gt_plan *plan, bool timed, gt_error *error);
void gt_resources_release(gt_resources *resources);

/* A slot of other resources that has the lane and the memory of `owner`, which has been filled. The
 * two take turns. */
void gt_slot_init_beside(gt_slot *slot, gt_resources *resources, const gt_slot *owner);
void gt_slot_release_beside(gt_slot *slot);

/* Work on every slot's host memory, shared out among as many threads as the setting has. */
typedef bool gt_slot_job(const void *context, const gt_slot *slot, gt_error *error);
bool gt_resources_each_slot(const gt_resources *resources, gt_slot_job *job, const void *context,
                            gt_error *error);

/* From here on requests move no data: inputs stay on the device, where those that the kernels use
 * up are restored for each request. The first slot must have run one, with pageable memory. */
bool gt_resources_keep_resident(gt_resources *resources, gt_error *error);

/* Gives an idle slot's buffer other memory, which stays the caller's. */
void gt_slot_replace_memory(gt_slot *slot, size_t buffer, gt_memory *memory);

/* Poisons an idle slot's outputs, and maps its inputs to be filled. */
bool gt_slot_poison(gt_slot *slot, gt_poison poison, gt_error *error);
/* Its two halves. The host's makes no call to the driver. */
void gt_slot_poison_host(const gt_slot *slot);
bool gt_slot_poison_device(gt_slot *slot, gt_poison poison, gt_error *error);
bool gt_slot_unmap(gt_slot *slot, gt_error *error);

/* A request: fill, submit, wait, and then the outputs are there to read. */
void gt_slot_fill(gt_slot *slot, uint64_t variant);
bool gt_slot_submit(gt_slot *slot, gt_error *error);
bool gt_slot_wait(gt_slot *slot, gt_error *error);
const uint8_t *gt_slot_output(const gt_slot *slot, size_t buffer);
bool gt_slot_run(gt_slot *slot, uint64_t variant, gt_error *error);

/* With `launch: graph`, records each slot's request as it now is. All must be idle. */
bool gt_resources_record(gt_resources *resources, gt_error *error);
/* A request's commands, with those of its transfers or without. */
bool gt_slot_issue(gt_slot *slot, bool transfers, gt_error *error);

/* After a request: has inputs that didn't survive it rewritten whole from now on. */
void gt_slot_check_inputs_kept(gt_slot *slot);

/* The first request's launches are added, and the second's taken away. */
typedef struct gt_launch_times {
    gt_arena *arena;
    gt_startup *startup;
    int64_t sign;
} gt_launch_times;

/* Stands in for the steps in a calls_only plan. */
bool gt_slot_run_empty_steps(gt_slot *slot, gt_error *error);
bool gt_slot_run_steps(gt_slot *slot, const gt_steps *steps, gt_error *error);
bool gt_slot_launch(gt_slot *slot, const gt_step *step, bool awaited, gt_error *error);
/* gt_slot_launch, while the pipeline has `launch_times`. */
bool gt_slot_launch_timed(gt_slot *slot, const gt_step *step, bool awaited, gt_error *error);

/* Guarded memory for `bytes` of a buffer, which lasts as long as the slot. */
static inline gt_memory *gt_slot_guarded_memory(gt_slot *slot, size_t buffer, size_t bytes,
                                                gt_error *error)
{
    gt_guarded *guarded = GT_PUSH(&slot->arena, slot->guarded, slot->guarded_count);
    return gt_guarded_init(guarded, slot->resources->plan, buffer, bytes, slot->lane, error)
               ? guarded->inner
               : NULL;
}

/* Called for each command as it is enqueued. */
static inline void gt_slot_note(gt_slot *slot, gt_stage stage, const char *name)
{
    if (slot->commands != NULL && slot->command_count < GT_MOST_TIMED_COMMANDS)
        slot->commands[slot->command_count++] = (gt_span){.stage = stage, .name = name};
}

#endif
