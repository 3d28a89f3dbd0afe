/* The texts that a word of a command can become. */
#include "base/text.h"
#include "workload/digest.h"
#include "workload/names.h"

enum {
    MOST_FILLS = 4096
};

static void add_axes(gt_arena *arena, const gt_axis *axes, size_t count, gt_axis *to)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; gt_text_equal(axes[i].name, to->name) && k < axes[i].values.count; k++)
            *GT_PUSH(arena, to->values.items, to->values.count) = axes[i].values.items[k];
    }
}

/* Those that the word depends on, each with its baseline and all the values that are listed. */
static size_t axes_of(gt_arena *arena, const gt_workload *workload, const gt_template *word,
                      const gt_axis *more, size_t more_count, gt_axis *axes)
{
    gt_uses uses = 0;
    for (; word != NULL; word = word->next)
        uses |= word->placeholder != NULL ? word->placeholder->uses : 0;
    size_t count = 0;
    for (size_t slot = 0; slot < workload->names->knob_count; slot++) {
        if ((uses & GT_USES(slot)) == 0)
            continue;
        gt_axis *axis = &axes[count++];
        *axis = (gt_axis){.name = workload->names->items[slot].text};
        *GT_PUSH(arena, axis->values.items, axis->values.count) =
            workload->names->start.slots[slot];
        add_axes(arena, workload->parameters, workload->parameter_count, axis);
        add_axes(arena, workload->sweep, workload->sweep_count, axis);
        add_axes(arena, more, more_count, axis);
    }
    return count;
}

gt_values gt_template_texts(gt_arena *arena, const gt_workload *workload, const gt_template *word,
                            const gt_axis *more, size_t more_count)
{
    gt_axis axes[GT_MAX_KNOBS];
    const size_t count = axes_of(arena, workload, word, more, more_count, axes);
    double combinations = 1;
    for (size_t i = 0; i < count; i++)
        combinations *= (double)axes[i].values.count;
    gt_scope scope = gt_scope_new(arena, workload);
    gt_values texts = {0};
    for (size_t fill = 0; fill < MOST_FILLS && (double)fill < combinations; fill++) {
        gt_setting setting = {0};
        for (size_t i = 0, rest = fill; i < count; i++) {
            gt_setting_put(&setting, axes[i].name,
                           axes[i].values.items[rest % axes[i].values.count]);
            rest /= combinations <= MOST_FILLS ? axes[i].values.count : 1;
        }
        gt_error ignored;
        gt_scope_bind(&scope, workload, &setting, &(const gt_expr *){NULL}, NULL);
        gt_scope_bind_copy(&scope, workload, 0, 1);
        const char *text = gt_template_fill(arena, word, &scope, &(bool){false}, &ignored);
        if (text != NULL && text[0] != '\0')
            *GT_PUSH(arena, texts.items, texts.count) = gt_string(text);
    }
    return texts;
}
