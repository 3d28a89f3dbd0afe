/* The built-in knobs: one row each. */
#ifndef GT_MODEL_KNOB_H
#define GT_MODEL_KNOB_H

#include "model/value.h"

/* In the order that profiles list them. */
typedef enum gt_knob_id {
    GT_KNOB_DEVICE,
    GT_KNOB_BATCH,
    GT_KNOB_IN_FLIGHT,
    GT_KNOB_QUEUES,
    GT_KNOB_AFFINITY,
    GT_KNOB_TRANSFER,
    GT_KNOB_TRANSFER_OUT,
    GT_KNOB_WAIT,
    GT_KNOB_FLUSH,
    GT_KNOB_HOST_THREADS,
    GT_KNOB_LAUNCH,
    GT_KNOB_COPIES,
    GT_KNOB_MAX_WAIT,
    GT_KNOB_COUNT,
} gt_knob_id;

typedef enum gt_transfer {
    GT_TRANSFER_PAGEABLE,
    GT_TRANSFER_PINNED,
    GT_TRANSFER_MAPPED,
    GT_TRANSFER_HOST_PTR,
    GT_TRANSFER_ZERO_COPY,
    GT_TRANSFER_COUNT,
} gt_transfer;

typedef enum gt_wait {
    GT_WAIT_BLOCK,
    GT_WAIT_POLL,
    GT_WAIT_SLEEP,
} gt_wait;

typedef enum gt_flush {
    GT_FLUSH_EACH,
    GT_FLUSH_LATE,
} gt_flush;

typedef enum gt_engine {
    GT_ENGINE_OPENCL,
    GT_ENGINE_CUDA,
    GT_ENGINE_COMMAND,
} gt_engine;

typedef struct gt_knob {
    const char *name;
    const char *help;
    const char *const *words; /* its named values; the first is the baseline */
    size_t word_count;
    int64_t most;       /* above 0, it is a count from 1 to this */
    int64_t most_swept; /* a count's default sweep doubles up to this, as the machine allows */
    bool own_worker;    /* changing it needs another worker process, the slowest change */
    bool commands_only;
    /* A setting has it only where it is asked for, and a workload may use its name otherwise. */
    bool optional;
    bool needs_load; /* a workload without one may use its name for something else */
    bool (*parse)(const struct gt_knob *knob, gt_arena *arena, const char *text, gt_value *value,
                  gt_error *error);
} gt_knob;

extern const gt_knob gt_knobs[GT_KNOB_COUNT];

/* What a watched command has besides. The first value of each leaves the program as it is. */
enum {
    GT_FIX_KNOB_COUNT = 6
};
extern const gt_knob gt_fix_knobs[GT_FIX_KNOB_COUNT];

gt_values gt_fix_knob_values(gt_arena *arena, const gt_knob *fix);

/* Case and '-' for '_' are forgiven. NULL if it is no built-in knob. */
const gt_knob *gt_knob_find(const char *name);

/* What a program has that never set it. Not for `device`. */
gt_value gt_knob_usual(const gt_knob *knob);

/* Checks one value and gives its plain spelling; the error names the nearest valid one. For a
 * command, any knob but `affinity` and `copies` takes any number or string. */
bool gt_knob_parse(const gt_knob *knob, gt_engine engine, gt_arena *arena, const char *text,
                   gt_value *value, gt_error *error);

/* A number if the text is one, else the text. */
gt_value gt_value_guess(gt_arena *arena, const char *text);

const char *gt_transfer_name(gt_transfer transfer);
const char *gt_engine_name(gt_engine engine);

/* Whether the program issues the copies itself, rather than mapping. */
static inline bool gt_transfer_copies(gt_transfer transfer)
{
    return transfer == GT_TRANSFER_PAGEABLE || transfer == GT_TRANSFER_PINNED;
}

#endif
