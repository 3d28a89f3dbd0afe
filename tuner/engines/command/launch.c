#include "engines/command/launch.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static bool fill_words(gt_arena *arena, const gt_template *const *words, size_t word_count,
                       const gt_scope *scope, gt_launch *launch, gt_error *error)
{
    launch->words = GT_NEW(arena, const char *, word_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < word_count; i++) {
        bool dropped = false;
        const char *word = gt_template_fill(arena, words[i], scope, &dropped, error);
        if (word == NULL)
            return false;
        if (!dropped)
            launch->words[count++] = word;
    }
    if (count == 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "every word of the command came out empty");
    launch->program_is_fixed = gt_template_is_fixed(words[0]);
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

static bool work_out_factors(gt_arena *arena, const gt_command *command, const gt_scope *scope,
                             gt_launch *launch, gt_error *error)
{
    launch->factors = GT_NEW(arena, double, command->metric_count);
    for (size_t i = 0; i < command->metric_count; i++) {
        const gt_expr *factor = command->metrics[i].factor;
        launch->factors[i] = 1;
        if (factor != NULL && !gt_expr_positive(factor, scope, &launch->factors[i], error))
            return false;
    }
    return true;
}

static bool name_output_files(gt_arena *arena, const gt_command *command, const gt_scope *scope,
                              gt_launch *launch, gt_error *error)
{
    launch->output_files = GT_NEW(arena, const char *, command->output_count);
    for (size_t i = 0; i < command->output_count; i++) {
        const gt_template *file = command->outputs[i].file;
        bool empty = false;
        if (file != NULL &&
            (launch->output_files[i] = gt_template_fill(arena, file, scope, &empty, error)) == NULL)
            return false;
    }
    return true;
}

/* It has the command's variables, but none of its binding. */
static bool plan_preparation(gt_arena *arena, const gt_command *command, const gt_scope *scope,
                             gt_launch *launch, gt_error *error)
{
    if (command->prepare_count == 0)
        return true;
    gt_launch *preparation = GT_NEW(arena, gt_launch, 1);
    *preparation = (gt_launch){.variables = launch->variables, .binding = launch->binding};
    launch->preparation = preparation;
    return fill_words(arena, command->prepare, command->prepare_count, scope, preparation, error);
}

static bool fill_launch(gt_arena *arena, const gt_command *command, const gt_scope *scope,
                        gt_launch *launch, gt_error *error)
{
    launch->ok_exits = command->ok_exits;
    return fill_words(arena, command->words, command->word_count, scope, launch, error) &&
           fill_variables(arena, command, scope, launch, error) &&
           count_items(command, scope, launch, error) &&
           work_out_factors(arena, command, scope, launch, error) &&
           name_output_files(arena, command, scope, launch, error);
}

static bool bind_scope(gt_scope *scope, const gt_workload *workload, const gt_setting *setting,
                       uint16_t port, gt_error *error)
{
    const gt_expr *broken = NULL;
    gt_scope_bind_port(scope, workload, port);
    return gt_scope_bind(scope, workload, setting, &broken, error) &&
           (broken == NULL ||
            GT_FAIL(error, GT_ERROR_UNSUPPORTED, "it breaks the rule '%s'", gt_expr_text(broken)));
}

static gt_placement placement_of(gt_arena *arena, const gt_setting *setting)
{
    const gt_value *device = gt_setting_get(setting, gt_knobs[GT_KNOB_DEVICE].name);
    return (gt_placement){.affinity = gt_setting_word(setting, GT_KNOB_AFFINITY),
                          .pci = device != NULL ? gt_value_text(arena, *device) : "",
                          .shares = 1};
}

static bool place(gt_arena *arena, const gt_host *host, const gt_placement *placement,
                  gt_launch *launch, gt_error *error)
{
    launch->bound = placement->shares > 1 || strcmp(placement->affinity, "inherit") != 0;
    return gt_host_resolve(host, arena, placement, &launch->binding, error);
}

const gt_launch *gt_launches_plan(gt_arena *arena, const gt_workload *workload, const gt_host *host,
                                  const gt_setting *setting, uint16_t port, size_t *count,
                                  gt_error *error)
{
    gt_scope scope = gt_scope_new(arena, workload);
    if (!bind_scope(&scope, workload, setting, port, error))
        return NULL;
    gt_placement placement = placement_of(arena, setting);
    placement.shares = (uint32_t)gt_setting_count(setting, GT_KNOB_COPIES);
    if (workload->command.server != NULL) /* the affinity is the server's */
        placement.affinity = "inherit";
    gt_launch *launches = GT_NEW(arena, gt_launch, placement.shares);
    for (; placement.share < placement.shares; placement.share++) {
        gt_launch *launch = &launches[placement.share];
        if (!place(arena, host, &placement, launch, error))
            return NULL;
        gt_scope_bind_copy(&scope, workload, placement.share, launch->binding.cpu_count);
        if (!fill_launch(arena, &workload->command, &scope, launch, error) ||
            (placement.share == 0 &&
             !plan_preparation(arena, &workload->command, &scope, launch, error)))
            return NULL;
    }
    *count = placement.shares;
    return launches;
}

const gt_launch *gt_server_launch_plan(gt_arena *arena, const gt_workload *workload,
                                       const gt_host *host, const gt_setting *setting,
                                       uint16_t port, gt_error *error)
{
    const gt_command *command = &workload->command;
    const gt_placement placement = placement_of(arena, setting);
    gt_scope scope = gt_scope_new(arena, workload);
    gt_launch *launch = GT_NEW(arena, gt_launch, 1);
    if (!bind_scope(&scope, workload, setting, port, error) ||
        !place(arena, host, &placement, launch, error))
        return NULL;
    gt_scope_bind_copy(&scope, workload, 0, launch->binding.cpu_count);
    return fill_words(arena, command->server->words, command->server->word_count, &scope, launch,
                      error) &&
                   fill_variables(arena, command, &scope, launch, error)
               ? launch
               : NULL;
}
