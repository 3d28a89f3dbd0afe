#include "cli/dry_run.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "profile/fields.h"

/* A larger space, or one with costlier rules, isn't gone through to count what they leave of it. */
static const double most_counted = 200000;
static const double most_terms_evaluated = 2e7;
enum {
    MOST_VALUES_SHOWN = 24
};

static int64_t count_allowed(const gt_space *space, const gt_workload *workload)
{
    const double size = gt_space_size(space);
    if (size > most_counted ||
        size * (double)gt_workload_term_count(workload) > most_terms_evaluated)
        return -1;
    int64_t count = 0;
    gt_point point = {0};
    do
        count += gt_space_allows(space, &point);
    while (gt_space_next(space, &point) && !gt_interrupted());
    return gt_interrupted() ? -1 : count;
}

static json_t *axes_json(const gt_space *space)
{
    json_t *axes = json_object();
    for (const gt_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        json_t *values = json_array();
        for (size_t i = 0; i < axis->values.count; i++) {
            const gt_setting one = {1, {{axis->name, axis->values.items[i]}}};
            json_t *setting = gt_field_settings_new(&one);
            json_array_append(values, json_object_get(setting, axis->name));
            json_decref(setting);
        }
        json_object_set_new(axes, axis->name, values);
    }
    return axes;
}

static void print_axis(gt_arena *arena, const gt_sweep *sweep, const gt_axis *axis)
{
    gt_text line = {.arena = arena};
    for (size_t i = 0; i < axis->values.count; i++) {
        if (i < MOST_VALUES_SHOWN || i + 1 == axis->values.count)
            gt_text_format(&line, "%s%s", i > 0 ? ", " : "",
                           gt_value_text(arena, axis->values.items[i]));
        else if (i == MOST_VALUES_SHOWN)
            gt_text_add(&line, ", ...");
    }
    for (size_t i = 0; i < sweep->fixed_count; i++) {
        if (gt_text_equal(sweep->fixed[i].knob, axis->name))
            gt_text_format(&line, " (fixed: %s)", sweep->fixed[i].reason);
    }
    gt_print("  %-13s %s\n", axis->name, gt_text_string(&line));
}

void gt_show_space(gt_call *call, const gt_session *session, int64_t budget_ns)
{
    const gt_sweep *sweep = &session->sweep;
    const gt_space *space = &sweep->space;
    const int64_t allowed = count_allowed(space, session->workload);
    const double size = gt_space_size(space);
    if (call->json) {
        gt_call_print_json(
            call, json_pack("{ss so so so s{sb so} so}", "workload_digest", session->digest,
                            "space", axes_json(space), "combinations",
                            size < 0x1p53 ? json_integer((json_int_t)size) : json_real(size),
                            "allowed", allowed >= 0 ? json_integer(allowed) : json_null(),
                            "baseline", "assumed", sweep->baseline_assumed, "settings",
                            gt_field_settings_new(&sweep->baseline), "budget_seconds",
                            budget_ns == GT_FOREVER ? json_null()
                                                    : json_real((double)budget_ns / GT_SECOND)));
        return;
    }
    gt_print("%s is valid. Its space has %.*g combination%s", session->workload->path,
             size < 0x1p53 ? 16 : 3, size, size == 1 ? "" : "s");
    if (allowed >= 0 && (double)allowed < size)
        gt_print(", of which %.0f can be run", (double)allowed);
    gt_print(":\n");
    for (size_t i = 0; i < space->axis_count; i++)
        print_axis(call->arena, sweep, &space->axes[i]);
    gt_print("Baseline%s: %s\n", sweep->baseline_assumed ? " (assumed)" : "",
             gt_setting_text(call->arena, &sweep->baseline));
    gt_print("Budget: %s\n",
             budget_ns == GT_FOREVER
                 ? "none"
                 : gt_format_quantity(call->arena, (double)budget_ns, GT_UNIT_TIME));
}
