/* The `command` block. */
#include <string.h>

#include "workload/reader.h"

static bool read_ok_exits(gt_reader *r, const gt_node *node)
{
    if (node == NULL)
        return true;
    const gt_nodes codes = gt_read_list(r, node);
    bool *ok_exits = GT_NEW(r->arena, bool, GT_EXIT_CODES);
    for (size_t i = 0; i < codes.count; i++) {
        const char *text = gt_read_text(r, codes.items[i], "an exit code");
        int64_t code = 0;
        if (text == NULL)
            return false;
        if (!gt_parse_integer(text, &code) || code < 0 || code >= GT_EXIT_CODES)
            return GT_REFUSE(r, codes.items[i], "'%s' is no exit code: those go from 0 to %d", text,
                             GT_EXIT_CODES - 1);
        ok_exits[code] = true;
    }
    r->workload->command.ok_exits = ok_exits;
    return codes.count > 0 || GT_REFUSE(r, node, "ok_exit lists no code: write it like [0, 4]");
}

static bool read_variables(gt_reader *r, const gt_node *map)
{
    gt_command *command = &r->workload->command;
    if (!gt_read_map(r, map, "env", NULL))
        return false;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        if (!gt_read_identifier(r, map->keys[i], "a variable"))
            return false;
        const char *name = map->keys[i]->text;
        const char *text = gt_read_line(r, map->items[i], name);
        const gt_template *value = text != NULL ? gt_read_template(r, map->items[i], text) : NULL;
        if (value == NULL)
            return false;
        *GT_PUSH(r->arena, command->variables, command->variable_count) =
            (gt_command_variable){name, value};
    }
    return true;
}

static bool read_regex(gt_reader *r, const gt_node *node, gt_command_metric *metric)
{
    uint32_t groups = 0;
    metric->regex = gt_read_pattern(r, node, &groups);
    metric->unit_group = groups >= 2;
    return metric->regex != NULL &&
           (groups > 0 ||
            GT_REFUSE(r, node, "the regex needs a group round the number, like ([\\d.]+)"));
}

static bool read_factor(gt_reader *r, const gt_node *node, gt_command_metric *metric)
{
    return gt_read_expr(r, node, "scale", &metric->factor) &&
           (!gt_read_fixed(r, metric->factor, &(gt_value){0}) ||
            gt_expr_positive(metric->factor, &r->names->start, &(double){0}, r->error));
}

static bool read_unit(gt_reader *r, const gt_node *map, gt_command_metric *metric)
{
    const gt_metric *builtin = gt_metrics_find(&gt_builtin_metrics, metric->name);
    const gt_node *node = gt_read_find(map, "unit");
    if (node == NULL) {
        metric->unit = builtin != NULL ? builtin->unit : GT_UNIT_NONE;
        return metric->unit == GT_UNIT_NONE || metric->unit_group ||
               GT_REFUSE(r, map, "%s has no unit: add 'unit: %s', or a regex's second group",
                         metric->name, metric->unit == GT_UNIT_TIME ? "ms" : "MiB");
    }
    if (gt_read_text(r, node, "unit") == NULL)
        return false;
    if (!gt_unit_find(node->text, &metric->unit, &metric->scale))
        return GT_REFUSE(r, node,
                         "'%s' is no unit of time (ns, us, ms, s) or size (B, KiB, MiB, GiB, kB, "
                         "MB, GB). A plain number or a rate needs no unit.",
                         node->text);
    return builtin == NULL || builtin->unit == metric->unit ||
           GT_REFUSE(r, node, "%s is not measured in %s", metric->name, node->text);
}

static bool read_metric(gt_reader *r, const gt_node *map, gt_command_metric *metric)
{
    size_t kind = 0;
    if (!gt_read_map(r, map, "a metric", GT_WORDS("regex", "json", "unit", "scale")) ||
        !read_factor(r, gt_read_find(map, "scale"), metric) ||
        !gt_read_choice(r, map, "a metric", GT_WORDS("regex", "json"), &kind))
        return false;
    if (kind == 0)
        return read_regex(r, gt_read_find(map, "regex"), metric) && read_unit(r, map, metric);
    metric->json_path = gt_read_text(r, gt_read_find(map, "json"), "json");
    return metric->json_path != NULL && read_unit(r, map, metric);
}

static bool read_metrics(gt_reader *r, const gt_node *map)
{
    gt_command *command = &r->workload->command;
    const size_t most = GT_MAX_METRICS - gt_builtin_metrics.count;
    size_t own = 0;
    if (!gt_read_map(r, map, "metrics", NULL))
        return false;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        gt_node key = *map->keys[i];
        for (size_t k = 0; k < gt_builtin_metrics.count; k++) {
            if (gt_read_find(map, gt_builtin_metrics.items[k].name) == map->items[i])
                key.text = gt_builtin_metrics.items[k].name;
        }
        own += key.text == map->keys[i]->text;
        if (own > most)
            return GT_REFUSE(r, &key, "the command is over the limit of %zu metrics of its own",
                             most);
        gt_command_metric *metric = GT_PUSH(r->arena, command->metrics, command->metric_count);
        *metric = (gt_command_metric){.name = key.text, .position = key.start};
        if (!gt_read_identifier(r, &key, "a metric") || !read_metric(r, map->items[i], metric))
            return false;
    }
    return true;
}

bool gt_read_command(gt_reader *r, const gt_node *block, const gt_node *verify)
{
    gt_command *command = &r->workload->command;
    const gt_node *prepare = gt_read_find(block, "prepare");
    r->locals[r->local_count++] = r->names->copy_slot;
    r->locals[r->local_count++] = r->names->copy_slot + 1;
    if (gt_read_find(block, "server") != NULL)
        r->locals[r->local_count++] = r->names->copy_slot + 2;
    const bool ok =
        gt_read_map(r, block, "command",
                    GT_WORDS("run", "prepare", "env", "files", "items", "ok_exit", "metrics",
                             "outputs", "watch", "server")) &&
        gt_read_command_line(r, gt_read_need(r, block, "run", "command"), "run", &command->words,
                             &command->word_count) &&
        (prepare == NULL ||
         gt_read_command_line(r, prepare, "prepare", &command->prepare, &command->prepare_count)) &&
        read_variables(r, gt_read_find(block, "env")) &&
        gt_read_server(r, gt_read_find(block, "server")) &&
        gt_read_paths(r, gt_read_find(block, "files"), "files", &command->files,
                      &command->file_count) &&
        gt_read_count(r, gt_read_find(block, "items"), "items", 1, &command->items) &&
        read_ok_exits(r, gt_read_find(block, "ok_exit")) &&
        read_metrics(r, gt_read_find(block, "metrics")) &&
        gt_read_outputs(r, gt_read_find(block, "outputs"), verify);
    r->local_count = 0;
    return ok;
}

const gt_command_metric *gt_command_metric_find(const gt_command *command, const char *name)
{
    for (size_t i = 0; i < command->metric_count; i++) {
        if (strcmp(command->metrics[i].name, name) == 0)
            return &command->metrics[i];
    }
    return NULL;
}
