/* The `goal` section. */
#include <string.h>

#include "workload/reader.h"

/* The metrics that this workload's trials give. */
typedef struct offer {
    gt_metrics metrics;
    const char *names[GT_MAX_METRICS + 1];
} offer;

static offer offered_metrics(const gt_workload *workload)
{
    offer all = {.metrics = gt_builtin_metrics};
    for (size_t i = 0; i < workload->command.metric_count; i++) {
        const gt_command_metric *metric = &workload->command.metrics[i];
        gt_metrics_put(&all.metrics, metric->name, metric->unit, 0);
    }
    for (size_t i = 0; i < all.metrics.count; i++)
        all.names[i] = all.metrics.items[i].name;
    return all;
}

static bool has_items(const gt_command *command)
{
    return command->items != NULL || command->metric_count == 0 ||
           gt_command_metric_find(command, GT_THROUGHPUT) != NULL;
}

/* From outside, only wall time, CPU time and energy can be seen. With no metrics, a run is one
 * request. */
static bool is_measured(const gt_workload *workload, const char *name)
{
    return workload->engine != GT_ENGINE_COMMAND ||
           gt_command_metric_find(&workload->command, name) != NULL ||
           strcmp(name, GT_THROUGHPUT) == 0 || strcmp(name, GT_HOST_CORES) == 0 ||
           (strcmp(name, GT_ENERGY_PER_ITEM) == 0 && has_items(&workload->command)) ||
           (strcmp(name, GT_LATENCY_P50) == 0 && workload->command.metric_count == 0);
}

static bool read_metric(gt_reader *r, const gt_node *node, const char *what, gt_metric *metric)
{
    const offer all = offered_metrics(r->workload);
    size_t index = 0;
    if (!gt_read_word(r, node, what, all.names, &index))
        return false;
    const gt_metric *exact = gt_metrics_find(&all.metrics, node->text);
    *metric = exact != NULL ? *exact : all.metrics.items[index];
    return is_measured(r->workload, metric->name) ||
           GT_REFUSE(r, node, "the command has no %s: say under 'metrics' how to read it",
                     metric->name);
}

static bool read_objective(gt_reader *r, const gt_node *map)
{
    static const char *const senses[] = {"minimize", "maximize", NULL};
    size_t sense = 0;
    gt_metric metric = {0};
    if (gt_read_find(map, senses[0]) == NULL && gt_read_find(map, senses[1]) == NULL)
        return true;
    if (!gt_read_choice(r, map, "goal", senses, &sense))
        return false;
    const gt_node *node = gt_read_find(map, senses[sense]);
    if (!read_metric(r, node, senses[sense], &metric))
        return false;
    gt_goal *goal = &r->workload->goal;
    *goal = (gt_goal){metric.name, metric.unit, .maximize = sense == 1};
    if (gt_metrics_find(&gt_builtin_metrics, metric.name) != NULL &&
        goal->maximize != (strcmp(metric.name, GT_THROUGHPUT) == 0))
        return GT_REFUSE(r, node, "that would seek the worst %s: write '%s: %s'", metric.name,
                         senses[!sense], metric.name);
    return true;
}

/* Where the program prints the unit, only the limit's own tells what is measured. */
static gt_unit limit_unit(gt_reader *r, const gt_metric *limit, const gt_node *node)
{
    const gt_command_metric *own = gt_command_metric_find(&r->workload->command, limit->name);
    if (own == NULL || !own->unit_group || node->kind != GT_NODE_SCALAR ||
        gt_metrics_find(&gt_builtin_metrics, limit->name) != NULL || own->scale != 0)
        return limit->unit;
    for (gt_unit unit = GT_UNIT_NONE; unit <= GT_UNIT_BYTES; unit++) {
        if (gt_parse_quantity(node->text, unit, &(double){0}, r->error))
            return unit;
    }
    return GT_UNIT_TIME;
}

/* One that points the usual way is kept as a plain figure would be. */
static bool read_bound(gt_reader *r, const gt_node *node, gt_metric limit, gt_bound bound)
{
    gt_goal *goal = &r->workload->goal;
    if (node == NULL)
        return true;
    limit.unit = limit_unit(r, &limit, node);
    if (!gt_read_quantity(r, node, limit.name, limit.unit, &limit.value))
        return false;
    if (limit.value <= 0 && gt_metrics_find(&gt_builtin_metrics, limit.name) != NULL)
        return GT_REFUSE(r, node, "the limit on %s must be above 0", limit.name);
    const gt_metric *other = gt_metrics_find(&goal->limits, limit.name);
    if (other != NULL && other->unit != limit.unit)
        return GT_REFUSE(r, node, "the min and the max of %s have different units", limit.name);
    if (other != NULL && other->value > limit.value)
        return GT_REFUSE(r, node, "the max of %s is below its min", limit.name);
    if (goal->limits.count == GT_MAX_METRICS)
        return GT_REFUSE(r, node, "the goal is over the limit of %d limits", GT_MAX_METRICS);
    const gt_bound usual = gt_goal_is_floor(goal, &limit) ? GT_BOUND_LEAST : GT_BOUND_MOST;
    limit.bound = bound == usual ? GT_BOUND_USUAL : bound;
    goal->limits.items[goal->limits.count++] = limit;
    return true;
}

static bool read_limit(gt_reader *r, const gt_node *key, const gt_node *node)
{
    gt_metric limit = {0};
    if (!read_metric(r, key, "limits", &limit))
        return false;
    if (gt_metrics_find(&r->workload->goal.limits, limit.name) != NULL)
        return GT_REFUSE(r, key, "duplicate key '%s'", limit.name);
    if (node->kind != GT_NODE_MAP)
        return read_bound(r, node, limit, GT_BOUND_USUAL);
    return gt_read_map(r, node, "a limit", GT_WORDS("min", "max")) &&
           (node->count > 0 || GT_REFUSE(r, node, "a limit needs 'min' or 'max'")) &&
           read_bound(r, gt_read_find(node, "min"), limit, GT_BOUND_LEAST) &&
           read_bound(r, gt_read_find(node, "max"), limit, GT_BOUND_MOST);
}

/* Profiles list the limits, and the order of keys in the workload is to make no difference. */
static void order_limits(gt_workload *workload)
{
    const gt_metrics all = offered_metrics(workload).metrics;
    const gt_metrics *limits = &workload->goal.limits;
    gt_metrics ordered = {0};
    for (size_t i = 0; i < all.count; i++) {
        for (size_t k = 0; k < limits->count; k++) {
            if (strcmp(limits->items[k].name, all.items[i].name) == 0)
                ordered.items[ordered.count++] = limits->items[k];
        }
    }
    workload->goal.limits = ordered;
}

bool gt_read_goal(gt_reader *r, const gt_node *node)
{
    const gt_node *limits = gt_read_find(node, "limits");
    r->workload->goal = (gt_goal){GT_THROUGHPUT, .maximize = true};
    if (!gt_read_map(r, node, "goal", GT_WORDS("maximize", "minimize", "limits")) ||
        !read_objective(r, node) || !gt_read_map(r, limits, "limits", NULL))
        return false;
    for (size_t i = 0; i < gt_node_count(limits); i++) {
        if (!read_limit(r, limits->keys[i], limits->items[i]))
            return false;
    }
    order_limits(r->workload);
    return true;
}
