#include "engines/command/launch.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static bool fill_words(gt_arena *arena, const gt_command *command, const gt_scope *scope,
                       gt_launch *launch, gt_error *error)
{
    launch->words = GT_NEW(arena, const char *, command->word_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < command->word_count; i++) {
        bool dropped = false;
        const char *word = gt_template_fill(arena, command->words[i], scope, &dropped, error);
        if (word == NULL)
            return false;
        if (!dropped)
            launch->words[count++] = word;
    }
    if (count == 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "every word of the command came out empty");
    launch->program_is_fixed = gt_template_is_fixed(command->words[0]);
    return true;
}

static bool fill_variables(gt_arena *arena, const gt_command *command, const gt_scope *scope,
                           gt_launch *launch, gt_error *error)
{
    launch->variables = GT_NEW(arena, const char *, command->variable_count + 1);
    for (size_t i = 0; i < command->variable_count; i++) {
        const gt_command_variable *variable = &command->variables[i];
        bool empty = false;
        const char *value = gt_template_fill(arena, variable->value, scope, &empty, error);
        if (value == NULL)
            return false;
        launch->variables[i] = gt_arena_format(arena, "%s=%s", variable->name, value);
    }
    return true;
}

static bool count_items(const gt_command *command, const gt_scope *scope, gt_launch *launch,
                        gt_error *error)
{
    int64_t items = 1;
    if (command->items != NULL && !gt_expr_count(command->items, scope, 1, &items, error))
        return false;
    launch->items = command->items != NULL || command->metric_count == 0 ? (double)items : NAN;
    return true;
}

const gt_launch *gt_launches_plan(gt_arena *arena, const gt_workload *workload, const gt_host *host,
                                  const gt_setting *setting, size_t *count, gt_error *error)
{
    gt_scope scope = gt_scope_new(arena, workload);
    const gt_expr *broken = NULL;
    if (!gt_scope_bind(&scope, workload, setting, &broken, error))
        return NULL;
    if (broken != NULL) {
        gt_error_set(error, GT_ERROR_UNSUPPORTED, "it breaks the rule '%s'", gt_expr_text(broken));
        return NULL;
    }
    const gt_value *device = gt_setting_get(setting, gt_knobs[GT_KNOB_DEVICE].name);
    gt_placement placement = {.affinity = gt_setting_word(setting, GT_KNOB_AFFINITY),
                              .pci = device != NULL ? gt_value_text(arena, *device) : "",
                              .shares = (uint32_t)gt_setting_count(setting, GT_KNOB_COPIES)};
    gt_launch *launches = GT_NEW(arena, gt_launch, placement.shares);
    for (; placement.share < placement.shares; placement.share++) {
        gt_launch *launch = &launches[placement.share];
        launch->bound = placement.shares > 1 || strcmp(placement.affinity, "inherit") != 0;
        if (!gt_host_resolve(host, arena, &placement, &launch->binding, error))
            return NULL;
        gt_scope_bind_copy(&scope, workload, placement.share, launch->binding.cpu_count);
        if (!fill_words(arena, &workload->command, &scope, launch, error) ||
            !fill_variables(arena, &workload->command, &scope, launch, error) ||
            !count_items(&workload->command, &scope, launch, error))
            return NULL;
    }
    *count = placement.shares;
    return launches;
}
