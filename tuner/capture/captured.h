/* A request as it is taken from a log and written out. Private to this folder. */
#ifndef GT_CAPTURE_CAPTURED_H
#define GT_CAPTURE_CAPTURED_H

#include "capture/capture.h"
#include "capture/declared.h"
#include "capture/log.h"
#include "engines/pipeline/device.h"

#define GT_CANT_CAPTURE(error, ...) GT_FAIL(error, GT_ERROR_UNSUPPORTED, __VA_ARGS__)
#define GT_MOVES_STEM "moves"

enum {
    GT_CAPTURED_ITEMS = 3
};

/* Memory, from one upload or download to the next. */
typedef struct gt_captured_buffer {
    gt_operand is; /* at its first use */
    const gt_work *first_work;
    size_t first_operand;
    const gt_logged *upload;
    const gt_logged *download;
    uint64_t upload_bytes;
    uint64_t download_bytes;
    const uint8_t *start; /* NULL if it wasn't kept */
    const uint8_t *end;   /* likewise */
    gt_content result;
    bool is_written;
    bool is_output;
    bool is_overwritten; /* whole, by its first use */
    bool is_read_first;

    /* These are only in the first item's. */
    bool varies;      /* what it starts with, between iterations */
    bool needs_start; /* the results may depend on that */
    bool scales;      /* with the batch */
    const char *name;
    gt_scalar scalar;
    bool is_typed; /* or else that is only a size that fits */
} gt_captured_buffer;

typedef struct gt_iteration {
    const gt_work *works;
    size_t count;
    gt_captured_buffer *buffers;
    size_t buffer_count;
    size_t **bindings; /* by work and operand: the buffer */
    uint64_t wiring;   /* a hash of all but its values and contents */
    uint64_t values;
} gt_iteration;

typedef struct gt_captured_program {
    gt_logged_code logged;
    const char *name;
    const char *file;
    gt_values options;
} gt_captured_program;

typedef struct gt_captured_kernel {
    bool is_used;
    size_t program;
    const char *name; /* as a step spells it */
    const char *stem; /* for names that are made from it */
    gt_signature signature;
    gt_declared *declared; /* for each parameter, or NULL */
    const char *local[2];  /* the parameters for a size that was left to the driver, or NULL */
} gt_captured_kernel;

typedef enum gt_extent_taken {
    GT_TOOK_ITERATION,
    GT_TOOK_RUN,
    GT_TOOK_UNREAD_ITERATION, /* of a program that reads nothing back in it */
    GT_TOOK_KERNEL,
} gt_extent_taken;

typedef enum gt_batching {
    GT_BATCH_NONE,
    GT_BATCH_STACKED,  /* a launch takes all the items */
    GT_BATCH_REPEATED, /* the steps run for each */
} gt_batching;

typedef struct gt_captured {
    gt_arena *arena;
    const gt_capture_spec *spec;
    gt_recorded *log;
    gt_engine engine;
    gt_machine machine;
    const gt_device_info *device;

    gt_extent_taken took;
    size_t iterations; /* that the program made */
    gt_iteration items[GT_CAPTURED_ITEMS];
    size_t item_count;
    const gt_iteration *other_values; /* one that differs in a kernel's argument, or NULL */

    gt_captured_program *programs;
    size_t program_count;
    gt_captured_kernel *kernels; /* as the log's */
    gt_values names;             /* that are taken, in the workload and in its folder */

    gt_batching batching;
    struct gt_step_text *steps; /* one for each work */
    const char *parameters;     /* their lines, and those of their rules */
    const char *rules;
    gt_text moves; /* the source of the kernels that stand in for copies and fills */
    gt_values notes;
    const char *batch_note;
} gt_captured;

/* iteration.c: the buffers of those works. With `all_results`, whatever they write is an output.
 * GT_ERROR_UNSUPPORTED if a workload can't say it, GT_ERROR_MISSING if contents weren't kept. */
bool gt_iteration_init(gt_iteration *iteration, gt_recorded *log, const gt_work *works,
                       size_t count, bool all_results, gt_error *error);

/* replay.c: writes the workload as it stands, and runs it. GT_ERROR_WRONG unless it gives the
 * program's results. */
bool gt_capture_replay(gt_captured *self, int64_t batch, gt_error *error);

/* needless.c: leaves out the memory and the data that the request's work doesn't depend on. */
bool gt_capture_drop_needless(gt_captured *self, gt_error *error);

/* request.c: chooses the iterations. */
bool gt_capture_choose(gt_captured *self, gt_error *error);
gt_role gt_captured_role(const gt_captured_buffer *buffer);
bool gt_captured_is_per_item(const gt_captured *self, const gt_captured_buffer *buffer);
bool gt_captured_is_used_by_item(const gt_captured *self, const gt_captured_buffer *buffer);
bool gt_captured_has_start(const gt_captured_buffer *buffer);

/* pointers.c: refuses addresses in CUDA's structs and memory, which would be wrong in a replay. */
bool gt_capture_check_pointers(const gt_captured *self, gt_error *error);

/* names.c. A name is like `wanted`, fit for a workload, and not yet taken. */
const char *gt_capture_take_name(gt_captured *self, const char *wanted);
/* "shade" for its symbol in C++. */
const char *gt_kernel_plain_name(gt_arena *arena, const char *symbol);
/* That of its kernel, or else the API's function. */
const char *gt_work_title(gt_arena *arena, const gt_work *work);
/* Gives each buffer its name and its type. */
void gt_capture_name_buffers(gt_captured *self);
/* The parameter that the operand is for; one that is unknown if the work is no launch. */
const gt_parameter *gt_capture_parameter(const gt_captured *self, const gt_work *work,
                                         size_t operand);
/* What the source says of that parameter's type, where the driver says nothing. */
gt_declared gt_capture_declared(const gt_captured *self, const gt_work *work, size_t operand);

/* code.c: writes the programs' files. */
bool gt_capture_write_code(gt_captured *self, gt_error *error);

/* signatures.c: builds them, in a process of its own. */
bool gt_capture_read_signatures(gt_captured *self, gt_error *error);

/* files.c. Each is private, and takes the place of any of that name. */
bool gt_capture_write_file(const gt_captured *self, const char *name, gt_bytes content,
                           gt_error *error);
/* The `init` or `expect` for the buffer, with its file written; NULL on failure. */
const char *gt_capture_write_data(const gt_captured *self, size_t buffer, bool is_result,
                                  gt_error *error);
const char *gt_capture_moves_file(const gt_captured *self);
void gt_capture_remove_data(const gt_captured *self);

/* local_sizes.c: makes parameters of those that were left to the driver. */
void gt_capture_open_local_sizes(gt_captured *self);

/* document.c: writes workload.yaml, and the data that it names. */
bool gt_capture_write_workload(gt_captured *self, gt_error *error);

/* batch.c. The first writes the sizes for a later capture. The second marks what grows. */
bool gt_capture_write_sizes(gt_captured *self, gt_error *error);
bool gt_capture_find_scaling(gt_captured *self, gt_error *error);

/* notes.c: says what a request is, and how the workload differs from the program. */
const char *gt_capture_summary(const gt_captured *self);
void gt_capture_take_notes(gt_captured *self);

#endif
