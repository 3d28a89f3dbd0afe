/* A command's `outputs`, and the `verify` that goes with them. */
#include "workload/reader.h"

static bool read_tolerances(gt_reader *r, const gt_node *node, bool *enabled,
                            gt_command_output *output)
{
    if (node == NULL || gt_node_is_flag(node, enabled))
        return true;
    *enabled = true;
    return gt_read_map(r, node, "a command's verify", GT_WORDS("rtol", "atol")) &&
           gt_read_tolerance(r, node, "rtol", &output->rtol) &&
           gt_read_tolerance(r, node, "atol", &output->atol);
}

static bool read_file(gt_reader *r, const gt_node *node, gt_command_output *output)
{
    const char *text = gt_read_line(r, node, "file");
    if (text == NULL)
        return false;
    output->name = gt_arena_format(r->arena, "\"%s\"", gt_path_name(text));
    output->file = gt_read_template(r, node, text);
    return output->file != NULL && (text[0] != '\0' || GT_REFUSE(r, node, "the file has no name"));
}

static bool read_type(gt_reader *r, const gt_node *node, gt_command_output *output)
{
    gt_type type = {0};
    if (node == NULL)
        return true;
    if (output->file == NULL)
        return GT_REFUSE(r, node, "only a file has a type: a pattern's matches are text");
    output->typed = gt_read_type(r, node, &type);
    output->scalar = type.scalar;
    return output->typed;
}

static bool read_output(gt_reader *r, const gt_node *node, bool *enabled, gt_command_output *output)
{
    size_t kind = 0;
    if (node->kind == GT_NODE_SCALAR)
        return read_file(r, node, output);
    if (!gt_read_map(r, node, "an output", GT_WORDS("file", "regex", "type", "verify")) ||
        !gt_read_choice(r, node, "an output", GT_WORDS("file", "regex"), &kind))
        return false;
    if (kind == 1) {
        output->regex = gt_read_pattern(r, gt_read_find(node, "regex"), &(uint32_t){0});
        if (output->regex == NULL)
            return false;
        output->name = gt_arena_format(r->arena, "\"%s\"", output->regex);
    }
    return (kind == 1 || read_file(r, gt_read_find(node, "file"), output)) &&
           read_type(r, gt_read_find(node, "type"), output) &&
           read_tolerances(r, gt_read_find(node, "verify"), enabled, output);
}

bool gt_read_outputs(gt_reader *r, const gt_node *node, const gt_node *verify)
{
    gt_command *command = &r->workload->command;
    const gt_nodes list = gt_read_list(r, node);
    gt_command_output shared = {0};
    bool all_enabled = true;
    if (verify != NULL && list.count == 0)
        return GT_REFUSE(r, verify,
                         "'verify' is for opencl and cuda, or for a command's 'outputs'");
    if (list.count > GT_MAX_WORDS)
        return GT_REFUSE(r, node, "outputs is over the limit of %d", GT_MAX_WORDS);
    if (!read_tolerances(r, verify, &all_enabled, &shared))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        gt_command_output output = shared;
        bool enabled = all_enabled;
        if (!read_output(r, list.items[i], &enabled, &output))
            return false;
        if (enabled)
            *GT_PUSH(r->arena, command->outputs, command->output_count) = output;
    }
    return true;
}
