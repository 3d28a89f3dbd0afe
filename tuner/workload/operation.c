#include "workload/operation.h"

#include "workload/scalar.h"

const gt_operation gt_operations[GT_OP_COUNT] = {
    [GT_OP_OR] = {"||", GT_FORM_INFIX, 2, GT_DOMAIN_NUMBERS, 1},
    [GT_OP_AND] = {"&&", GT_FORM_INFIX, 2, GT_DOMAIN_NUMBERS, 2},
    [GT_OP_BIT_OR] = {"|", GT_FORM_INFIX, 2, GT_DOMAIN_WHOLE, 3},
    [GT_OP_BIT_XOR] = {"^", GT_FORM_INFIX, 2, GT_DOMAIN_WHOLE, 4},
    [GT_OP_BIT_AND] = {"&", GT_FORM_INFIX, 2, GT_DOMAIN_WHOLE, 5},
    [GT_OP_EQUAL] = {"==", GT_FORM_INFIX, 2, GT_DOMAIN_ORDER, 6},
    [GT_OP_UNEQUAL] = {"!=", GT_FORM_INFIX, 2, GT_DOMAIN_ORDER, 6},
    [GT_OP_LESS] = {"<", GT_FORM_INFIX, 2, GT_DOMAIN_ORDER, 7},
    [GT_OP_AT_MOST] = {"<=", GT_FORM_INFIX, 2, GT_DOMAIN_ORDER, 7},
    [GT_OP_GREATER] = {">", GT_FORM_INFIX, 2, GT_DOMAIN_ORDER, 7},
    [GT_OP_AT_LEAST] = {">=", GT_FORM_INFIX, 2, GT_DOMAIN_ORDER, 7},
    [GT_OP_SHIFT_LEFT] = {"<<", GT_FORM_INFIX, 2, GT_DOMAIN_WHOLE, 8},
    [GT_OP_SHIFT_RIGHT] = {">>", GT_FORM_INFIX, 2, GT_DOMAIN_WHOLE, 8},
    [GT_OP_ADD] = {"+", GT_FORM_INFIX, 2, GT_DOMAIN_NUMBERS, 9},
    [GT_OP_SUBTRACT] = {"-", GT_FORM_INFIX, 2, GT_DOMAIN_NUMBERS, 9},
    [GT_OP_MULTIPLY] = {"*", GT_FORM_INFIX, 2, GT_DOMAIN_NUMBERS, 10},
    [GT_OP_DIVIDE] = {"/", GT_FORM_INFIX, 2, GT_DOMAIN_NUMBERS, 10},
    [GT_OP_REMAINDER] = {"%", GT_FORM_INFIX, 2, GT_DOMAIN_NUMBERS, 10},
    [GT_OP_NEGATE] = {"-", GT_FORM_PREFIX, 1, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_NOT] = {"!", GT_FORM_PREFIX, 1, GT_DOMAIN_ORDER, 0},
    [GT_OP_BIT_NOT] = {"~", GT_FORM_PREFIX, 1, GT_DOMAIN_WHOLE, 0},
    [GT_OP_MIN] = {"min", GT_FORM_CALL, 2, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_MAX] = {"max", GT_FORM_CALL, 2, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_CEIL_DIV] = {"ceil_div", GT_FORM_CALL, 2, GT_DOMAIN_WHOLE, 0},
    [GT_OP_ROUND_UP] = {"round_up", GT_FORM_CALL, 2, GT_DOMAIN_WHOLE, 0},
    [GT_OP_POW] = {"pow", GT_FORM_CALL, 2, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_SQRT] = {"sqrt", GT_FORM_CALL, 1, GT_DOMAIN_REAL, 0},
    [GT_OP_EXP] = {"exp", GT_FORM_CALL, 1, GT_DOMAIN_REAL, 0},
    [GT_OP_LOG2] = {"log2", GT_FORM_CALL, 1, GT_DOMAIN_REAL, 0},
    [GT_OP_ABS] = {"abs", GT_FORM_CALL, 1, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_FLOOR] = {"floor", GT_FORM_CALL, 1, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_CEIL] = {"ceil", GT_FORM_CALL, 1, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_LEN] = {"len", GT_FORM_CALL, 1, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_CHOOSE] = {"?:", GT_FORM_OTHER, 3, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_LITERAL] = {"literal", GT_FORM_OTHER, 0, GT_DOMAIN_NUMBERS, 0},
    [GT_OP_SLOT] = {"name", GT_FORM_OTHER, 0, GT_DOMAIN_NUMBERS, 0},
};

static const char overflow[] = "overflow";
static const char by_zero[] = "division by zero";

static const char *integer_power(int64_t base, int64_t exponent, int64_t *result)
{
    *result = 1;
    for (; exponent > 0; exponent /= 2) {
        if ((exponent % 2 == 1 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return overflow;
    }
    return NULL;
}

static const char *integer_division(gt_op op, int64_t a, int64_t b, int64_t *result)
{
    if (b == 0)
        return by_zero;
    if (a == INT64_MIN && b == -1)
        return overflow;
    *result = op == GT_OP_REMAINDER ? a % b : a / b;
    if (op == GT_OP_CEIL_DIV || op == GT_OP_ROUND_UP)
        *result += a % b != 0 && (a < 0) == (b < 0);
    return op == GT_OP_ROUND_UP && __builtin_mul_overflow(*result, b, result) ? overflow : NULL;
}

static const char *integer_shift(gt_op op, int64_t a, int64_t b, int64_t *result)
{
    if (b < 0 || b > 63)
        return "a shift by less than 0 or more than 63 bits";
    *result = a >> b;
    const bool left = op == GT_OP_SHIFT_LEFT;
    return left && __builtin_mul_overflow(a, UINT64_C(1) << b, result) ? overflow : NULL;
}

static int64_t integer_that_fits(gt_op op, int64_t a, int64_t b)
{
    switch (op) {
    case GT_OP_BIT_OR:
        return a | b;
    case GT_OP_BIT_XOR:
        return a ^ b;
    case GT_OP_BIT_AND:
        return a & b;
    case GT_OP_BIT_NOT:
        return ~a;
    case GT_OP_MIN:
        return a < b ? a : b;
    case GT_OP_MAX:
        return a > b ? a : b;
    default: /* floor and ceil */
        return a;
    }
}

static const char *on_integers(gt_op op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case GT_OP_ADD:
        return __builtin_add_overflow(a, b, result) ? overflow : NULL;
    case GT_OP_SUBTRACT:
        return __builtin_sub_overflow(a, b, result) ? overflow : NULL;
    case GT_OP_MULTIPLY:
        return __builtin_mul_overflow(a, b, result) ? overflow : NULL;
    case GT_OP_NEGATE:
    case GT_OP_ABS:
        return __builtin_mul_overflow(a, op == GT_OP_ABS && a > 0 ? 1 : -1, result) ? overflow
                                                                                    : NULL;
    case GT_OP_DIVIDE:
    case GT_OP_REMAINDER:
    case GT_OP_CEIL_DIV:
    case GT_OP_ROUND_UP:
        return integer_division(op, a, b, result);
    case GT_OP_SHIFT_LEFT:
    case GT_OP_SHIFT_RIGHT:
        return integer_shift(op, a, b, result);
    case GT_OP_POW:
        return integer_power(a, b, result);
    default:
        *result = integer_that_fits(op, a, b);
        return NULL;
    }
}

static double real_result(gt_op op, double a, double b)
{
    switch (op) {
    case GT_OP_ADD:
        return a + b;
    case GT_OP_SUBTRACT:
        return a - b;
    case GT_OP_MULTIPLY:
        return a * b;
    case GT_OP_DIVIDE:
        return a / b;
    case GT_OP_REMAINDER:
        return fmod(a, b);
    case GT_OP_NEGATE:
        return -a;
    case GT_OP_MIN:
        return fmin(a, b);
    case GT_OP_MAX:
        return fmax(a, b);
    case GT_OP_POW:
        return pow(a, b);
    case GT_OP_SQRT:
        return sqrt(a);
    case GT_OP_EXP:
        return exp(a);
    case GT_OP_LOG2:
        return a > 0 ? log2(a) : NAN;
    case GT_OP_ABS:
        return fabs(a);
    case GT_OP_FLOOR:
        return floor(a);
    default:
        return ceil(a);
    }
}

static const char *on_reals(gt_op op, double a, double b, gt_value *result)
{
    if ((op == GT_OP_DIVIDE || op == GT_OP_REMAINDER) && b == 0)
        return by_zero;
    *result = gt_real(real_result(op, a, b));
    if (isnan(result->real))
        return "a function has no value";
    if (op == GT_OP_FLOOR || op == GT_OP_CEIL)
        return gt_value_as_whole(result) ? NULL : overflow;
    return isfinite(result->real) ? NULL : overflow;
}

static bool in_order(gt_op op, gt_value a, gt_value b)
{
    const bool whole = a.kind == GT_VALUE_INTEGER && b.kind == GT_VALUE_INTEGER;
    const bool less = whole ? a.integer < b.integer : gt_value_number(a) < gt_value_number(b);
    const bool equal = gt_value_equal(a, b);
    switch (op) {
    case GT_OP_EQUAL:
        return equal;
    case GT_OP_UNEQUAL:
        return !equal;
    case GT_OP_LESS:
        return less;
    case GT_OP_AT_MOST:
        return less || equal;
    case GT_OP_GREATER:
        return !less && !equal;
    case GT_OP_AT_LEAST:
        return !less;
    default:
        return gt_value_number(a) == 0;
    }
}

const char *gt_op_apply(gt_op op, gt_value a, gt_value b, gt_value *result)
{
    const gt_op_domain domain = gt_operations[op].domain;
    const bool first_is_number = gt_value_as_number(&a);
    const bool numbers = gt_value_as_number(&b) && first_is_number;
    if (!numbers && op != GT_OP_EQUAL && op != GT_OP_UNEQUAL)
        return "a string is used as a number";
    if (domain == GT_DOMAIN_WHOLE && !(gt_value_as_whole(&a) && gt_value_as_whole(&b)))
        return "a fraction is used as a whole number";
    if (domain == GT_DOMAIN_ORDER) {
        *result = gt_integer(in_order(op, a, b));
        return NULL;
    }
    if (domain == GT_DOMAIN_REAL || a.kind == GT_VALUE_REAL || b.kind == GT_VALUE_REAL ||
        (op == GT_OP_POW && b.integer < 0))
        return on_reals(op, gt_value_number(a), gt_value_number(b), result);
    result->kind = GT_VALUE_INTEGER;
    return on_integers(op, a.integer, b.integer, &result->integer);
}
