/* The knobs that `command.watch` adds. Those that aren't built in are parameters, so their names
 * stay free in other workloads. A name that the workload has a use for is its own. */
#include <string.h>

#include "workload/reader.h"

bool gt_read_watch(gt_reader *r, const gt_node *root)
{
    gt_command *command = &r->workload->command;
    const gt_node *block = gt_read_find(root, "command");
    if (block != NULL && block->kind == GT_NODE_MAP &&
        !gt_read_flag(r, gt_read_find(block, "watch"), "watch", &command->watch))
        return false;
    const gt_node *server = command->watch ? gt_read_find(block, "server") : NULL;
    if (server != NULL)
        return GT_REFUSE(r, server,
                         "'watch' is for a program that ends by itself. To look at a server, run "
                         "`gputune watch --for TIME` on it");
    const gt_node *constants = gt_read_find(root, "constants");
    for (size_t i = 0; command->watch && i < GT_FIX_KNOB_COUNT; i++) {
        const char *name = gt_fix_knobs[i].name;
        if (gt_names_find(r->names, name) == GT_NO_SLOT &&
            (constants == NULL || constants->kind != GT_NODE_MAP ||
             gt_node_get(constants, name) == NULL))
            gt_values_add(r->arena, &command->fixes, gt_string(name));
    }
    return r->names->count + command->fixes.count <= GT_MAX_KNOBS ||
           GT_REFUSE(r, root, "with 'watch', the limit is %zu parameters",
                     GT_MAX_KNOBS - GT_KNOB_COUNT - command->fixes.count);
}

void gt_read_add_fixes(gt_reader *r)
{
    static const gt_knob_id built_in[] = {GT_KNOB_WAIT, GT_KNOB_FLUSH, GT_KNOB_DEVICE};
    gt_workload *workload = r->workload;
    gt_command *command = &workload->command;
    for (size_t i = 0; command->watch && i < GT_COUNT(built_in); i++) {
        if (!gt_workload_uses(workload, gt_knobs[built_in[i]].name))
            gt_values_add(r->arena, &command->fixes, gt_string(gt_knobs[built_in[i]].name));
    }
    for (size_t i = 0; i < command->fixes.count; i++) {
        const gt_knob *fix = gt_command_fix(command, command->fixes.items[i].string);
        if (fix == NULL)
            continue;
        const gt_values values = gt_fix_knob_values(r->arena, fix);
        if (gt_knob_find(fix->name) == NULL)
            *GT_PUSH(r->arena, workload->parameters, workload->parameter_count) =
                (gt_axis){fix->name, values};
        gt_setting_put(&workload->baseline, fix->name, values.items[0]);
        r->names->start.slots[gt_names_find(r->names, fix->name)] = values.items[0];
    }
    workload->baseline_known = command->watch && (r->names->used & (GT_USES_LOOP - 1)) == 0;
}

const gt_knob *gt_command_fix(const gt_command *command, const char *knob)
{
    if (gt_values_find(&command->fixes, gt_string(knob)) == command->fixes.count)
        return NULL;
    for (size_t i = 0; i < GT_FIX_KNOB_COUNT; i++) {
        if (strcmp(gt_fix_knobs[i].name, knob) == 0)
            return &gt_fix_knobs[i];
    }
    return NULL;
}

gt_setting gt_command_unfixed(gt_arena *arena, const gt_command *command, const gt_setting *setting)
{
    gt_setting unfixed = *setting;
    for (gt_choice *choice = unfixed.choices; choice < unfixed.choices + unfixed.count; choice++) {
        const gt_knob *fix = gt_command_fix(command, choice->name);
        if (fix != NULL)
            choice->value = gt_value_guess(arena, fix->words[0]);
    }
    return unfixed;
}
