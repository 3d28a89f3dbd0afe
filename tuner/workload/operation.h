/* The operators and functions of expressions. Private to this folder. */
#ifndef GT_WORKLOAD_OPERATION_H
#define GT_WORKLOAD_OPERATION_H

#include "model/value.h"

typedef enum gt_op {
    GT_OP_OR,
    GT_OP_AND,
    GT_OP_BIT_OR,
    GT_OP_BIT_XOR,
    GT_OP_BIT_AND,
    GT_OP_EQUAL,
    GT_OP_UNEQUAL,
    GT_OP_LESS,
    GT_OP_AT_MOST,
    GT_OP_GREATER,
    GT_OP_AT_LEAST,
    GT_OP_SHIFT_LEFT,
    GT_OP_SHIFT_RIGHT,
    GT_OP_ADD,
    GT_OP_SUBTRACT,
    GT_OP_MULTIPLY,
    GT_OP_DIVIDE,
    GT_OP_REMAINDER,
    GT_OP_NEGATE,
    GT_OP_NOT,
    GT_OP_BIT_NOT,
    GT_OP_MIN,
    GT_OP_MAX,
    GT_OP_CEIL_DIV,
    GT_OP_ROUND_UP,
    GT_OP_POW,
    GT_OP_SQRT,
    GT_OP_EXP,
    GT_OP_LOG2,
    GT_OP_ABS,
    GT_OP_FLOOR,
    GT_OP_CEIL,
    GT_OP_LEN,
    GT_OP_CHOOSE,
    GT_OP_LITERAL,
    GT_OP_SLOT,
    GT_OP_COUNT,
} gt_op;

typedef enum gt_op_form {
    GT_FORM_OTHER,
    GT_FORM_INFIX,
    GT_FORM_PREFIX,
    GT_FORM_CALL,
} gt_op_form;

typedef enum gt_op_domain {
    GT_DOMAIN_NUMBERS, /* integers give an integer, and any real a real */
    GT_DOMAIN_WHOLE,
    GT_DOMAIN_REAL,
    GT_DOMAIN_ORDER, /* a comparison */
} gt_op_domain;

typedef struct gt_operation {
    const char *spelling;
    gt_op_form form;
    uint8_t operands;
    gt_op_domain domain;
    uint8_t precedence; /* an infix operator's, from 1 */
} gt_operation;

extern const gt_operation gt_operations[GT_OP_COUNT];

/* For those that take all their operands; one that takes a single one ignores `b`, a number.
 * Returns NULL, or what went wrong. */
const char *gt_op_apply(gt_op op, gt_value a, gt_value b, gt_value *result);

#endif
