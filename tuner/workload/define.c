/* What a define tells the compiler at one setting. */
#include <string.h>
#include <strings.h>

#include "workload/workload.h"

/* A parameter's `true` or `false`, as against text that the expression quotes. */
static bool is_flag(const gt_define *define, gt_value value, const char *word)
{
    return value.kind == GT_VALUE_STRING && strcasecmp(value.string, word) == 0 &&
           strpbrk(gt_expr_text(define->value), "'\"") == NULL;
}

/* Without its suffix 0.5f is a double to the compiler, and takes the arithmetic round it along. */
bool gt_define_text(gt_arena *arena, const gt_define *define, const gt_scope *scope,
                    const char **text, gt_error *error)
{
    gt_value value;
    *text = define->name;
    if (define->value == NULL)
        return true;
    if (!gt_expr_eval(define->value, scope, &value, error))
        return false;
    if (is_flag(define, value, "false"))
        *text = NULL;
    else if (!is_flag(define, value, "true"))
        *text = gt_arena_format(arena, "%s=%s%s", define->name, gt_value_text(arena, value),
                                define->single && value.kind == GT_VALUE_REAL ? "f" : "");
    return true;
}
