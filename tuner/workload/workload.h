/* A workload file, checked and immutable. docs/workloads.md describes the format. */
#ifndef GT_WORKLOAD_WORKLOAD_H
#define GT_WORKLOAD_WORKLOAD_H

#include "base/file.h"
#include "model/goal.h"
#include "model/load.h"
#include "model/space.h"
#include "workload/expr.h"
#include "workload/type.h"

enum {
    GT_MAX_WORDS = 2048,       /* of `options` or a command, and files in one list */
    GT_MAX_STEPS = 10000,      /* nested ones included */
    GT_MAX_PASSES = 2000000,   /* of one `repeat` */
    GT_MAX_LINE_BYTES = 65536, /* of `options`, a command or a variable */
    GT_MAX_VALUE_BYTES = 4096,
    GT_MAX_VALUES = 2048, /* of one knob or parameter */
};

typedef enum gt_role {
    GT_ROLE_INPUT,
    GT_ROLE_OUTPUT,
    GT_ROLE_INOUT,
    GT_ROLE_CONSTANT,
    GT_ROLE_SCRATCH,
} gt_role;

static inline bool gt_role_is_uploaded(gt_role role)
{
    return role == GT_ROLE_INPUT || role == GT_ROLE_INOUT;
}

static inline bool gt_role_is_downloaded(gt_role role)
{
    return role == GT_ROLE_OUTPUT || role == GT_ROLE_INOUT;
}

typedef enum gt_data_kind {
    GT_DATA_NONE,
    GT_DATA_NUMBER, /* one value for every element: an expression without `i` */
    GT_DATA_RANDOM,
    GT_DATA_EXPR, /* of `i`, the element's index in the whole buffer */
    GT_DATA_FILE,
} gt_data_kind;

/* An `init` or an `expect`. Inputs and constants always have one: the default is filled in. */
typedef struct gt_data {
    gt_data_kind kind;
    gt_position position;
    const gt_expr *value; /* NUMBER and EXPR */
    const gt_expr *low;   /* RANDOM */
    const gt_expr *high;
    const char *path;      /* FILE */
    uint64_t file_scalars; /* how many of the buffer's scalars it fills, padding lanes included */
    const struct gt_file_layout *layout; /* the file's: private to this folder */
} gt_data;

typedef struct gt_verify {
    bool enabled;
    bool by_sum;
    bool across_batches;
    double rtol; /* the type's default is filled in; 0 for integers unless given */
    double atol; /* NaN: at most `rms_share` of the reference's RMS */
    double rms_share;
    gt_data expect;
} gt_verify;

typedef struct gt_buffer {
    const char *name;
    gt_position position;
    gt_role role;
    gt_type type;
    bool per_item;
    bool image;
    gt_data init;
    gt_verify verify;     /* the workload's, with this buffer's own on top */
    const gt_expr *size;  /* per_item or count; NULL for an image, or where the file gives it */
    const gt_expr *width; /* an image's */
    const gt_expr *height;
    const gt_expr *depth; /* NULL unless it is 3D */
    uint8_t channels;
    bool normalized; /* kernels see its integers as fractions */
    bool bgra;
} gt_buffer;

/* Whether its files may hold several items, which are used in turn. */
static inline bool gt_buffer_takes_turns(const gt_buffer *buffer)
{
    return buffer->per_item ||
           (buffer->image && buffer->role != GT_ROLE_CONSTANT && buffer->role != GT_ROLE_SCRATCH);
}

typedef enum gt_argument_kind {
    GT_ARGUMENT_BUFFER,
    GT_ARGUMENT_EXPR,   /* typed from the kernel's signature */
    GT_ARGUMENT_TYPED,  /* a scalar or vector typed by hand: one field */
    GT_ARGUMENT_STRUCT, /* laid out as C does, each field at its own alignment */
    GT_ARGUMENT_LOCAL,  /* `value` bytes of local memory */
    GT_ARGUMENT_SAMPLER,
    GT_ARGUMENT_NULL,
} gt_argument_kind;

typedef struct gt_field {
    gt_type type;
    const gt_expr *lanes[16];
} gt_field;

typedef enum gt_addressing {
    GT_ADDRESS_NONE,
    GT_ADDRESS_CLAMP_TO_EDGE,
    GT_ADDRESS_CLAMP,
    GT_ADDRESS_REPEAT,
    GT_ADDRESS_MIRRORED_REPEAT,
} gt_addressing;

typedef struct gt_sampler {
    bool normalized;
    bool linear;
    gt_addressing addressing;
} gt_sampler;

typedef struct gt_argument {
    gt_argument_kind kind;
    gt_position position;
    size_t buffer;        /* BUFFER: an index into the workload's */
    const gt_expr *item;  /* BUFFER: one item of it, or NULL for all */
    bool cast;            /* BUFFER and STRUCT: the kernel may read it as another type */
    const gt_expr *value; /* EXPR and LOCAL */
    gt_field *fields;     /* TYPED and STRUCT */
    size_t field_count;
    gt_sampler sampler;
} gt_argument;

typedef enum gt_step_kind {
    GT_STEP_KERNEL,
    GT_STEP_FILL,
    GT_STEP_SWAP,
    GT_STEP_REPEAT,
} gt_step_kind;

typedef struct gt_steps {
    struct gt_step *items;
    size_t count;
} gt_steps;

typedef struct gt_step {
    gt_step_kind kind;
    gt_position position;
    size_t id;                /* from 0 to the workload's step_count, nested steps included */
    const gt_expr *condition; /* `if`, or NULL */

    const char *kernel;
    gt_argument *arguments;
    size_t argument_count;
    uint32_t dimensions;
    const gt_expr *global[3];
    const gt_expr *local[3];  /* all NULL if left out */
    const gt_expr *offset[3]; /* likewise */
    const gt_expr *shared;    /* or NULL */

    size_t buffer;        /* FILL's; SWAP's first; REPEAT's `until` */
    size_t other;         /* SWAP's second */
    const gt_expr *value; /* FILL's value; REPEAT's count */
    bool has_until;
    size_t index_slot; /* REPEAT: where the scope holds its index, named or not */
    gt_steps body;
} gt_step;

typedef struct gt_define {
    const char *name;
    const gt_expr *value; /* NULL: a bare -D */
    bool single;          /* it has a number such as 0.5f, so a fraction keeps the f */
} gt_define;

/* "NAME=VALUE" or "NAME" for -D, or NULL for a define that this setting leaves out. */
bool gt_define_text(gt_arena *arena, const gt_define *define, const gt_scope *scope,
                    const char **text, gt_error *error);

typedef struct gt_kernels {
    const char **sources; /* paths that open from the current folder */
    size_t source_count;
    const char **options; /* split into words; an include folder is one word, "-I" and its absolute
                             path, and each source's own folder is among them */
    size_t option_count;
    gt_define *defines;
    size_t define_count;
    /* If there are any, these are what is built, and the sources and options above are all theirs.
     */
    struct gt_kernels *programs;
    size_t program_count;
    const char *name; /* of one of those */
} gt_kernels;

/* A source that is compiled already, by its extension. */
bool gt_source_is_binary(const char *path);

/* A word of a command line, or a variable's value: text and placeholders. */
typedef struct gt_template gt_template;

typedef struct gt_command_variable {
    const char *name;
    const gt_template *value;
} gt_command_variable;

typedef struct gt_command_metric {
    const char *name;
    gt_position position;
    const char *regex; /* known to compile and to have a group; or NULL, and then */
    const char *json_path;
    gt_unit unit;    /* from `unit`, or from a built-in's name; else a second group may tell */
    double scale;    /* from `unit`; 0 if it was left out */
    bool unit_group; /* the regex has a second group */
    const gt_expr *factor; /* `scale`, or NULL */
} gt_command_metric;

/* Compared with the baseline's: exactly, unless it has a tolerance. */
typedef struct gt_command_output {
    const char *name;        /* for messages: as it is written, in quotes */
    const gt_template *file; /* or NULL, and then */
    const char *regex;
    double rtol;
    double atol;
    bool typed; /* the file is of raw `scalar`s */
    gt_scalar scalar;
} gt_command_output;

enum {
    GT_EXIT_CODES = 256,
    GT_MAX_SERVERS = 64,  /* alive at once */
    GT_SHOWN_PORT = 8080, /* stands for {port} where no server runs */
};

/* It is ready once it listens, and has done what the last two say. Each may be NULL. */
typedef struct gt_command_server {
    const gt_template **words;
    size_t word_count;
    int64_t keep;  /* 0 if left out */
    uint16_t port; /* 0: any that is free */
    const char *http_path;
    const char *regex;
} gt_command_server;

typedef struct gt_command {
    const gt_template **words;
    size_t word_count;
    const gt_template **prepare; /* words too */
    size_t prepare_count;
    const gt_command_server *server; /* or NULL */
    const bool *ok_exits;            /* by exit code; NULL if left out */
    gt_command_output *outputs;
    size_t output_count;
    gt_command_variable *variables;
    size_t variable_count;
    const gt_expr *items; /* or NULL */
    gt_command_metric *metrics;
    size_t metric_count;
    const char **files; /* paths that open from the current folder */
    size_t file_count;
    bool watch;
    gt_values fixes; /* the names of the knobs that the preloaded library applies */
} gt_command;

/* NULL unless the knob is one of those, and not `device`. */
const gt_knob *gt_command_fix(const gt_command *command, const char *knob);

/* The setting with each of those at its first value. */
gt_setting gt_command_unfixed(gt_arena *arena, const gt_command *command,
                              const gt_setting *setting);

/* NULL if the command doesn't print it. */
const gt_command_metric *gt_command_metric_find(const gt_command *command, const char *name);

/* Which pageable copies block their thread, where it has nothing else to do. */
typedef enum gt_blocking {
    GT_BLOCKING_NONE,
    GT_BLOCKING_UPLOADS,
    GT_BLOCKING_DOWNLOADS,
    GT_BLOCKING_BOTH,
} gt_blocking;
#define GT_BLOCKING_WORDS "none", "uploads", "downloads", "both"

/* The host's work is meant to overlap the device's. */
static inline gt_blocking gt_usual_blocking(int64_t host_work_ns)
{
    return host_work_ns > 0 ? GT_BLOCKING_NONE : GT_BLOCKING_BOTH;
}

typedef struct gt_workload {
    const char *path;
    const char *folder;
    const char *name;
    gt_engine engine;
    gt_kernels kernels;
    gt_command command;
    gt_buffer *buffers;
    size_t buffer_count;
    gt_steps steps;
    size_t step_count;
    bool touch_all;
    gt_blocking blocking;
    int64_t host_work_ns;
    gt_load load;
    gt_goal goal;
    gt_axis *parameters; /* values as written: the first is the baseline */
    size_t parameter_count;
    gt_axis *sweep; /* knobs, and parameters whose values it replaces; as written */
    size_t sweep_count;
    const char *lines[3];         /* where its program uploads, launches and downloads, or NULL */
    gt_setting baseline;          /* only what the file gives, and a watched command's fixes */
    bool baseline_known;          /* it says what the user runs today */
    int64_t budget_ns;            /* 0 if left out */
    int64_t timeout_ns;           /* likewise */
    const struct gt_names *names; /* constants, `where` and slots: private to this folder */
} gt_workload;

/* Reads and checks the file, and that the files it names are there and fit. Runs nothing. */
const gt_workload *gt_workload_load(gt_arena *arena, const char *path, gt_error *error);

/* Of its meaning, sources, included headers and data: not of layout, budget or timeout. */
const char *gt_workload_digest(gt_arena *arena, const gt_workload *workload, gt_error *error);

/* The paths of the file itself, and of all that its digest covers. */
bool gt_workload_files(gt_arena *arena, const gt_workload *workload, gt_values *files,
                       gt_error *error);

/* As gt_knob_find, but NULL for a knob that the workload lacks, or whose name it has given to
 * something of its own. */
const gt_knob *gt_workload_knob(const gt_workload *workload, const char *name);

/* Whether a size, step, define or placeholder depends on that knob or parameter. */
bool gt_workload_uses(const gt_workload *workload, const char *knob);

/* Of all its expressions: a measure of what gt_scope_bind may cost. */
size_t gt_workload_term_count(const gt_workload *workload);

/* Reads "KNOB=V[,V...]" from the command line, by the rules of `sweep`. */
bool gt_workload_parse_set(gt_arena *arena, const gt_workload *workload, const char *text,
                           gt_axis *axis, gt_error *error);

gt_scope gt_scope_new(gt_arena *arena, const gt_workload *workload);
gt_scope gt_scope_copy(gt_arena *arena, const gt_scope *scope);

/* Sets knobs, parameters, constants and lengths. Allocates nothing, and is quick: the search calls
 * it for every candidate. A built-in knob that the setting lacks has its baseline value. If the
 * setting breaks a `where`, `broken` is that rule and the scope is not fit for use; else NULL. */
bool gt_scope_bind(gt_scope *scope, const gt_workload *workload, const gt_setting *setting,
                   const gt_expr **broken, gt_error *error);

/* Sets a command's `copy` and `cores`. */
void gt_scope_bind_copy(gt_scope *scope, const gt_workload *workload, int64_t copy, int64_t cores);
void gt_scope_bind_port(gt_scope *scope, const gt_workload *workload, uint16_t port);

/* A buffer's size in a bound scope. A `count` buffer or an image is one item. */
typedef struct gt_extent {
    uint64_t items;
    uint64_t item_scalars; /* with the padding lane of a three-lane type */
    size_t item_bytes;
    size_t bytes;
    size_t width; /* an image's */
    size_t height;
    size_t depth; /* 0 unless it is 3D */
} gt_extent;

bool gt_buffer_extent(const gt_workload *workload, const gt_buffer *buffer, const gt_scope *scope,
                      gt_extent *extent, gt_error *error);

/* Writes items [first, first + count) of `data` to `to`. An item is the same in every process and
 * for any `first` and `count`. Random items all differ, and a longer one starts as a shorter one
 * does. A file's items repeat; one that is no whole number of items is an error. */
bool gt_data_generate(const gt_workload *workload, const gt_buffer *buffer, const gt_data *data,
                      const gt_scope *scope, uint64_t first, uint64_t count, void *to,
                      gt_error *error);

typedef struct gt_array {
    gt_scalar scalar;
    size_t offset; /* of the first */
} gt_array;

/* False unless it is a .npy file of a type that buffers can have, in this machine's byte order. */
bool gt_npy_array(gt_bytes content, gt_array *array);

/* No argument is longer. */
enum {
    GT_MAX_ARGUMENT_BYTES = 1024
};

/* The bytes of a TYPED or STRUCT argument, padding zeroed, by the engine's alignment rules. */
bool gt_argument_pack(const gt_argument *argument, gt_engine engine, const gt_scope *scope,
                      uint8_t bytes[GT_MAX_ARGUMENT_BYTES], size_t *length, gt_error *error);

/* Whether it reads the same for every setting and copy. */
bool gt_template_is_fixed(const gt_template *word);

/* `dropped` tells a word that has a placeholder and came out empty. */
const char *gt_template_fill(gt_arena *arena, const gt_template *word, const gt_scope *scope,
                             bool *dropped, gt_error *error);

#endif
