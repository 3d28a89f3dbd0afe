/* A workload's names, and the expressions that refer to them. Private to this folder. */
#ifndef GT_WORKLOAD_NAMES_H
#define GT_WORKLOAD_NAMES_H

#include "workload/operation.h"
#include "workload/workload.h"

/* What a value depends on. Knobs and parameters have the first slots, and a bit each. */
typedef uint64_t gt_uses;
#define GT_USES(slot) (UINT64_C(1) << (slot))
#define GT_USES_LOOP GT_USES(GT_MAX_KNOBS)
#define GT_USES_ELEMENT GT_USES(GT_MAX_KNOBS + 1)
#define GT_USES_COPY GT_USES(GT_MAX_KNOBS + 2)
#define GT_USES_PORT GT_USES(GT_MAX_KNOBS + 3)

#define GT_NO_SLOT SIZE_MAX

typedef enum gt_name_kind {
    GT_NAME_KNOB,
    GT_NAME_PARAMETER,
    GT_NAME_CONSTANT,
    GT_NAME_BUFFER, /* its slot holds its length */
    GT_NAME_LOCAL,  /* seen only in places: a loop index, `i`, `copy`, `cores` and `port` */
} gt_name_kind;

typedef struct gt_name {
    const char *text;
    gt_name_kind kind;
    gt_position position;
    gt_uses uses;
    const gt_expr *value; /* a constant's */
    size_t buffer;
} gt_name;

typedef struct gt_names {
    gt_name *items; /* by slot */
    size_t count;
    size_t knob_count;   /* with the parameters */
    size_t global_count; /* all but the local ones, which come last */
    size_t element_slot;
    size_t copy_slot; /* `cores` and `port` have the next */
    gt_scope start;   /* the baseline's knobs, and all that depends on no knob; no loop indexes */
    size_t *derived;  /* the other constants and lengths, each after those that it needs */
    size_t derived_count;
    const gt_expr **rules; /* `where` */
    size_t rule_count;
    size_t term_count; /* of all expressions */
    gt_uses used;      /* by anything that runs */
    bool loading;      /* a failure is then a mistake in the file */
} gt_names;

typedef struct gt_term {
    gt_op op;
    union {
        gt_value literal;
        size_t slot;
        const struct gt_term *operands[3];
    };
} gt_term;

struct gt_expr {
    const gt_term *root;
    const gt_names *names;
    const char *text;
    gt_position position;
    size_t *slots; /* that it reads */
    size_t slot_count;
    gt_uses uses;
};

/* Literal text, then a placeholder unless it is the last piece. */
struct gt_template {
    const char *text;
    const gt_expr *placeholder;
    const gt_template *next;
};

/* Among those that are seen everywhere; GT_NO_SLOT if it is none. */
size_t gt_names_find(const gt_names *names, const char *text);

/* The bit of that knob or parameter, or none. */
gt_uses gt_names_bit(const gt_names *names, const char *knob);

/* Sets the slot of a constant or length from the slots that it needs. `error` may be NULL. */
bool gt_scope_derive(gt_scope *scope, const gt_workload *workload, size_t slot, gt_error *error);

/* In a slot whose value could not be worked out. */
#define GT_NO_VALUE gt_string(NULL)

/* Takes the error's message as the cause, and adds the expression, its place and the setting.
 * Returns false. */
bool gt_expr_blame(const gt_expr *expr, const gt_scope *scope, gt_error *error);

bool gt_expr_store(const gt_expr *expr, const gt_scope *scope, gt_scalar scalar, void *to,
                   gt_error *error);

/* Whether a file's length suits the buffer's extent. */
bool gt_data_check_length(const gt_workload *workload, const gt_buffer *buffer, const gt_data *data,
                          const gt_extent *extent, gt_error *error);

/* The low and high of random data: in order, and within the type. */
bool gt_data_bounds(const gt_data *data, const gt_scope *scope, gt_scalar scalar,
                    gt_value bounds[2], gt_error *error);

static inline uint8_t gt_buffer_lanes(const gt_workload *workload, const gt_buffer *buffer)
{
    return gt_type_stored_lanes(buffer->type, workload->engine == GT_ENGINE_CUDA);
}

#endif
