/* Expressions, compiled once against a workload's names and evaluated for each setting. */
#ifndef GT_WORKLOAD_EXPR_H
#define GT_WORKLOAD_EXPR_H

#include "base/yaml.h"
#include "model/value.h"

typedef struct gt_expr gt_expr;

/* Every name of a workload (knob, parameter, constant, loop index, a buffer's length) has a slot.
 * A scope holds a value for each. Threads don't share a scope that they write to. */
typedef struct gt_scope {
    gt_value *slots;
    size_t count;
} gt_scope;

/* Allocates nothing. Errors are GT_ERROR_UNSUPPORTED (another setting may do), and give the
 * expression and its position. Here and in gt_expr_test, `error` may be NULL. */
bool gt_expr_eval(const gt_expr *expr, const gt_scope *scope, gt_value *value, gt_error *error);

/* As a whole number of at least `least`. */
bool gt_expr_count(const gt_expr *expr, const gt_scope *scope, int64_t least, int64_t *count,
                   gt_error *error);
/* As a finite number above 0. */
bool gt_expr_positive(const gt_expr *expr, const gt_scope *scope, double *number, gt_error *error);
bool gt_expr_test(const gt_expr *expr, const gt_scope *scope, bool *holds, gt_error *error);

/* Whether it can change within a request. False for NULL. */
bool gt_expr_uses_loop_index(const gt_expr *expr);

/* Whether it depends on that knob or parameter, also through constants and len(). False for NULL.
 */
bool gt_expr_uses(const gt_expr *expr, const char *knob);

const char *gt_expr_text(const gt_expr *expr);

#endif
