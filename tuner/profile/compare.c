#include "profile/compare.h"

#include <math.h>

#include "decide/compare.h"
#include "profile/emit.h"
#include "profile/fields.h"

static json_t *copy_or_null(const json_t *value)
{
    return value != NULL ? json_deep_copy(value) : json_null();
}

static void compare(gt_arena *arena, json_t *changes, const char *field, const json_t *before,
                    const json_t *after)
{
    if (gt_field_equal(before, after))
        return;
    if ((before != NULL && !json_is_object(before)) || (after != NULL && !json_is_object(after))) {
        json_array_append_new(changes,
                              json_pack("{ss so so}", "field", field, "before",
                                        copy_or_null(before), "after", copy_or_null(after)));
        return;
    }
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)before, key, value)
        compare(arena, changes, gt_arena_format(arena, "%s.%s", field, key), value,
                json_object_get(after, key));
    json_object_foreach ((json_t *)after, key, value) {
        if (json_object_get(before, key) == NULL)
            compare(arena, changes, gt_arena_format(arena, "%s.%s", field, key), NULL, value);
    }
}

void gt_changes_add(json_t *changes, const char *key, const json_t *before, const json_t *after)
{
    gt_arena scratch = {0};
    compare(&scratch, changes, key, json_object_get(before, key), json_object_get(after, key));
    gt_arena_release(&scratch);
}

static void add_side(gt_text *text, const char *lead, const json_t *value)
{
    gt_text_add(text, lead);
    if (json_is_null(value))
        gt_text_add(text, "(none)");
    else
        gt_emit_flow(text, value);
}

const char *gt_change_text(gt_arena *arena, const json_t *change)
{
    gt_text text = {.arena = arena};
    gt_text_add(&text, gt_field_string(change, "field"));
    add_side(&text, ": ", json_object_get(change, "before"));
    add_side(&text, " -> ", json_object_get(change, "after"));
    return gt_text_string(&text);
}

json_t *gt_speed_change_new(const json_t *before, const json_t *after)
{
    const double was = gt_field_number(before, GT_THROUGHPUT);
    const double is = gt_field_number(after, GT_THROUGHPUT);
    if (!(was > 0 && is >= 0 && isfinite(is / was)))
        return json_null();
    const double margin =
        hypot(gt_field_margin(before, GT_THROUGHPUT), gt_field_margin(after, GT_THROUGHPUT));
    const gt_order order = gt_order_of(is / was, isfinite(margin) ? margin : 0);
    const char *verdict = !isfinite(margin) ? "unknown" : is > was ? "faster" : "slower";
    if (order == GT_ORDER_SAME || order == GT_ORDER_UNDECIDED)
        verdict = "within_noise";
    return json_pack("{sO sO so ss}", "before", json_object_get(before, GT_THROUGHPUT), "after",
                     json_object_get(after, GT_THROUGHPUT), "ratio",
                     gt_field_figure_new(is / was, 3), "verdict", verdict);
}
