/* Evaluates compiled expressions. */
#include "workload/expr.h"

#include <inttypes.h>

#include "workload/names.h"
#include "workload/scalar.h"

static const char *evaluate(const gt_term *term, const gt_value *slots, gt_value *value);

static const char *test(const gt_term *term, const gt_value *slots, bool *holds)
{
    gt_value value = {0};
    const char *problem = evaluate(term, slots, &value);
    if (problem == NULL && !gt_value_as_number(&value))
        problem = "a string is used as a condition";
    *holds = gt_value_number(value) != 0;
    return problem;
}

/* As in C, the operand that doesn't decide is not evaluated. */
static const char *evaluate_lazily(const gt_term *term, const gt_value *slots, gt_value *value)
{
    bool holds = false;
    const char *problem = test(term->operands[0], slots, &holds);
    if (problem != NULL)
        return problem;
    if (term->op == GT_OP_CHOOSE)
        return evaluate(term->operands[holds ? 1 : 2], slots, value);
    if (holds == (term->op == GT_OP_AND))
        problem = test(term->operands[1], slots, &holds);
    *value = gt_integer(holds);
    return problem;
}

static bool is_spelling(const gt_term *term)
{
    return term != NULL && term->op == GT_OP_LITERAL && term->literal.kind == GT_VALUE_STRING &&
           gt_spelling_matters(term->literal.string);
}

/* '1.10' equals only itself, where '16' also equals 16. */
static bool compares_spellings(const gt_term *term)
{
    return (term->op == GT_OP_EQUAL || term->op == GT_OP_UNEQUAL) &&
           (is_spelling(term->operands[0]) || is_spelling(term->operands[1]));
}

static const char *evaluate(const gt_term *term, const gt_value *slots, gt_value *value)
{
    if (term->op == GT_OP_LITERAL || term->op == GT_OP_SLOT) {
        const gt_value found = term->op == GT_OP_SLOT ? slots[term->slot] : term->literal;
        if (found.kind == GT_VALUE_STRING && found.string == NULL)
            return "a name has no value";
        *value = found;
        return NULL;
    }
    if (term->op == GT_OP_AND || term->op == GT_OP_OR || term->op == GT_OP_CHOOSE)
        return evaluate_lazily(term, slots, value);
    gt_value a = {0};
    gt_value b = {0};
    const char *problem = evaluate(term->operands[0], slots, &a);
    if (problem == NULL && term->operands[1] != NULL)
        problem = evaluate(term->operands[1], slots, &b);
    if (problem != NULL)
        return problem;
    if (!compares_spellings(term))
        return gt_op_apply(term->op, a, b, value);
    *value = gt_integer(gt_value_equal(a, b) == (term->op == GT_OP_EQUAL));
    return NULL;
}

static void append_value(gt_error *error, gt_value value)
{
    if (value.kind == GT_VALUE_INTEGER)
        gt_error_append(error, "%" PRId64, value.integer);
    else if (value.kind == GT_VALUE_REAL)
        gt_error_append(error, "%.15g", value.real);
    else
        gt_error_append(error, "%s", value.string);
}

static bool is_input(const gt_expr *expr, size_t slot)
{
    if (slot < expr->names->knob_count)
        return (expr->uses & GT_USES(slot)) != 0;
    for (size_t i = 0; slot >= expr->names->global_count && i < expr->slot_count; i++) {
        if (expr->slots[i] == slot)
            return true;
    }
    return false;
}

bool gt_expr_blame(const gt_expr *expr, const gt_scope *scope, gt_error *error)
{
    const gt_names *names = expr->names;
    gt_error_append(error, " in '%s'", expr->text);
    const char *lead = ", with ";
    for (size_t slot = 0; slot < scope->count; slot++) {
        if (!is_input(expr, slot))
            continue;
        gt_error_append(error, "%s%s=", lead, names->items[slot].text);
        append_value(error, scope->slots[slot]);
        lead = " ";
    }
    const gt_position at = expr->position;
    if (names->loading)
        return GT_FAIL_AT(error, at, "%s", error->message);
    /* Profiles quote this message, so it holds no folder. */
    return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "%s:%u:%u: %s", gt_path_name(at.source->path),
                   at.line, at.column, error->message);
}

static bool succeeded(const gt_expr *expr, const gt_scope *scope, const char *problem,
                      gt_error *error)
{
    if (problem == NULL || error == NULL)
        return problem == NULL;
    gt_error_set(error, GT_ERROR_UNSUPPORTED, "%s", problem);
    gt_expr_blame(expr, scope, error);
    return false;
}

bool gt_expr_eval(const gt_expr *expr, const gt_scope *scope, gt_value *value, gt_error *error)
{
    return succeeded(expr, scope, evaluate(expr->root, scope->slots, value), error);
}

bool gt_expr_test(const gt_expr *expr, const gt_scope *scope, bool *holds, gt_error *error)
{
    return succeeded(expr, scope, test(expr->root, scope->slots, holds), error);
}

bool gt_expr_count(const gt_expr *expr, const gt_scope *scope, int64_t least, int64_t *count,
                   gt_error *error)
{
    gt_value value = {0};
    if (!gt_expr_eval(expr, scope, &value, error))
        return false;
    if (gt_value_as_whole(&value) && value.integer >= least) {
        *count = value.integer;
        return true;
    }
    gt_error_set(error, GT_ERROR_UNSUPPORTED, "expected a whole number");
    if (least > INT64_MIN)
        gt_error_append(error, " of at least %" PRId64, least);
    gt_error_append(error, " but got ");
    append_value(error, value);
    return gt_expr_blame(expr, scope, error);
}

bool gt_expr_positive(const gt_expr *expr, const gt_scope *scope, double *number, gt_error *error)
{
    gt_value value = {0};
    if (!gt_expr_eval(expr, scope, &value, error))
        return false;
    *number = gt_value_as_number(&value) ? gt_value_number(value) : 0;
    if (*number > 0)
        return true;
    gt_error_set(error, GT_ERROR_UNSUPPORTED, "expected a number above 0 but got ");
    append_value(error, value);
    return gt_expr_blame(expr, scope, error);
}

bool gt_expr_store(const gt_expr *expr, const gt_scope *scope, gt_scalar scalar, void *to,
                   gt_error *error)
{
    gt_value value = {0};
    return gt_expr_eval(expr, scope, &value, error) &&
           (gt_scalar_store(scalar, value, to, error) || gt_expr_blame(expr, scope, error));
}

bool gt_expr_uses_loop_index(const gt_expr *expr)
{
    return expr != NULL && (expr->uses & GT_USES_LOOP) != 0;
}

bool gt_expr_uses(const gt_expr *expr, const char *knob)
{
    return expr != NULL && (expr->uses & gt_names_bit(expr->names, knob)) != 0;
}

const char *gt_expr_text(const gt_expr *expr)
{
    return expr->text;
}
