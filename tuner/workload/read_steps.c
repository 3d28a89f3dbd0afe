/* The `steps` section. */
#include <string.h>

#include "workload/reader.h"

static bool read_sizes(gt_reader *r, const gt_node *map, const char *key, const gt_step *step,
                       int64_t least, const gt_expr *sizes[3])
{
    const gt_node *node = gt_read_find(map, key);
    if (node == NULL)
        return true;
    const gt_nodes list = gt_read_list(r, node);
    if (sizes == step->local && list.count == 1 && list.items[0]->kind == GT_NODE_SCALAR &&
        strcmp(list.items[0]->text, "0") == 0)
        return true;
    if (list.count != step->dimensions)
        return GT_REFUSE(r, node, "%s has %zu dimensions, but global has %u", key, list.count,
                         step->dimensions);
    for (size_t i = 0; i < list.count; i++) {
        if (!gt_read_count(r, list.items[i], key, least, &sizes[i]))
            return false;
    }
    return true;
}

static bool read_arguments(gt_reader *r, const gt_node *node, gt_step *step)
{
    const gt_nodes list = gt_read_list(r, node);
    step->arguments = GT_NEW(r->arena, gt_argument, list.count);
    step->argument_count = list.count;
    for (size_t i = 0; i < list.count; i++) {
        if (!gt_read_argument(r, list.items[i], &step->arguments[i]))
            return false;
    }
    return true;
}

static bool read_kernel(gt_reader *r, const gt_node *map, const gt_node *name, gt_step *step)
{
    const bool cuda = r->workload->engine == GT_ENGINE_CUDA;
    const gt_node *offset = gt_read_find(map, "offset");
    const gt_node *shared = gt_read_find(map, "shared");
    if (cuda && offset != NULL)
        return GT_REFUSE(r, offset, "CUDA launches have no offset: pass it as an argument");
    if (!cuda && shared != NULL)
        return GT_REFUSE(r, shared, "shared is for cuda: under opencl, pass {local: BYTES}");
    /* A C++ name may have a namespace and template arguments, and another its program's name. */
    if (cuda || r->workload->kernels.program_count > 0 ? gt_read_text(r, name, "kernel") == NULL
                                                       : !gt_read_identifier(r, name, "a kernel"))
        return false;
    step->kernel = name->text;
    const gt_node *global = gt_read_need(r, map, "global", "a kernel step");
    if (global == NULL)
        return false;
    step->dimensions = (uint32_t)gt_read_list(r, global).count;
    if (step->dimensions < 1 || step->dimensions > 3)
        return GT_REFUSE(r, global, "global takes one to three sizes");
    return read_arguments(r, gt_read_find(map, "args"), step) &&
           read_sizes(r, map, "global", step, 1, step->global) &&
           read_sizes(r, map, "local", step, 0, step->local) &&
           read_sizes(r, map, "offset", step, 0, step->offset) &&
           gt_read_count(r, shared, "shared", 0, &step->shared);
}

/* All requests share a constant, so no step may change it or wait for it to change. */
static const gt_buffer *read_changing(gt_reader *r, const gt_node *node, const char *key,
                                      size_t *index)
{
    const gt_buffer *buffer = gt_read_buffer_name(r, node, index);
    if (buffer == NULL || buffer->role != GT_ROLE_CONSTANT)
        return buffer;
    gt_error_at(r->error, node->start,
                "%s can't take '%s': a constant never changes. Make its role scratch.", key,
                buffer->name);
    return NULL;
}

static bool read_fill(gt_reader *r, const gt_node *map, const gt_node *name, gt_step *step)
{
    const gt_buffer *buffer = read_changing(r, name, "fill", &step->buffer);
    const gt_node *value = buffer != NULL ? gt_read_need(r, map, "value", "a fill step") : NULL;
    return value != NULL && gt_read_scalar(r, value, "value", buffer->type.scalar, &step->value);
}

static const char *difference(gt_reader *r, const gt_buffer *a, const gt_buffer *b)
{
    if (a->type.scalar != b->type.scalar || a->type.lanes != b->type.lanes)
        return "their types differ";
    if (a->normalized != b->normalized || a->bgra != b->bgra)
        return "their formats differ";
    if (a->image != b->image)
        return "only one is an image";
    gt_extent first = {0};
    gt_extent second = {0};
    const bool known = a->per_item == b->per_item && gt_read_fixed_extent(r, a, &first) &&
                       gt_read_fixed_extent(r, b, &second);
    if (a->channels != b->channels ||
        (known && (first.item_bytes != second.item_bytes || first.width != second.width ||
                   first.depth != second.depth)))
        return "their sizes differ";
    return a == b ? "they are the same buffer" : NULL;
}

static bool read_swap(gt_reader *r, const gt_node *map, const gt_node *pair, gt_step *step)
{
    (void)map;
    if (pair->kind != GT_NODE_LIST || pair->count != 2)
        return GT_REFUSE(r, pair, "swap takes two buffers: [a, b]");
    const gt_buffer *a = read_changing(r, pair->items[0], "swap", &step->buffer);
    const gt_buffer *b = a != NULL ? read_changing(r, pair->items[1], "swap", &step->other) : NULL;
    if (b == NULL)
        return false;
    const char *cause = difference(r, a, b);
    return cause == NULL ||
           GT_REFUSE(r, pair, "'%s' and '%s' can't be swapped: %s", a->name, b->name, cause);
}

static bool read_until(gt_reader *r, const gt_node *node, gt_step *step)
{
    if (node == NULL)
        return true;
    step->has_until = true;
    const gt_buffer *buffer = read_changing(r, node, "until", &step->buffer);
    return buffer != NULL &&
           (!buffer->image || GT_REFUSE(r, node, "until takes a buffer, not an image"));
}

static bool read_repeat(gt_reader *r, const gt_node *map, const gt_node *count, gt_step *step)
{
    gt_value passes = {0};
    if (!read_until(r, gt_read_find(map, "until"), step) ||
        !gt_read_count(r, count, "repeat", step->has_until, &step->value))
        return false;
    if (gt_read_fixed(r, step->value, &passes) && gt_value_number(passes) > GT_MAX_PASSES)
        return GT_REFUSE(r, count, "repeat is over the limit of %d passes", GT_MAX_PASSES);
    if (!gt_read_index(r, gt_read_find(map, "index"), &step->index_slot))
        return false;
    const bool ok = gt_read_steps(r, gt_read_need(r, map, "steps", "a repeat step"), &step->body);
    r->local_count--;
    return ok;
}

typedef struct step_row {
    const char *keys[8]; /* the first tells the kind */
    bool (*read)(gt_reader *r, const gt_node *map, const gt_node *first, gt_step *step);
} step_row;

static const step_row rows[] = {
    [GT_STEP_KERNEL] = {{"kernel", "args", "global", "local", "offset", "shared", "if"},
                        read_kernel},
    [GT_STEP_FILL] = {{"fill", "value", "if"}, read_fill},
    [GT_STEP_SWAP] = {{"swap", "if"}, read_swap},
    [GT_STEP_REPEAT] = {{"repeat", "steps", "index", "until", "if"}, read_repeat},
};

/* Every kind's keys are tried first, so that a misspelt kind is named as such. */
static bool read_kind(gt_reader *r, const gt_node *map, size_t *kind)
{
    const char *kinds[GT_COUNT(rows) + 1] = {0};
    const char *keys[GT_COUNT(rows) * GT_COUNT(rows[0].keys)] = {0};
    size_t count = 0;
    for (size_t i = 0; i < GT_COUNT(rows); i++) {
        kinds[i] = rows[i].keys[0];
        for (size_t k = 0; strcmp(rows[i].keys[k], "if") != 0; k++)
            keys[count++] = rows[i].keys[k];
    }
    keys[count] = "if";
    return gt_read_map(r, map, "a step", keys) && gt_read_choice(r, map, "a step", kinds, kind);
}

static bool read_step(gt_reader *r, const gt_node *map, gt_step *step)
{
    size_t kind = 0;
    if (r->workload->step_count == GT_MAX_STEPS)
        return GT_REFUSE(r, map, "the workload is over the limit of %d steps", GT_MAX_STEPS);
    if (!read_kind(r, map, &kind))
        return false;
    const step_row *row = &rows[kind];
    *step = (gt_step){(gt_step_kind)kind, map->start, .id = r->workload->step_count++};
    return gt_read_map(r, map, gt_arena_format(r->arena, "a %s step", row->keys[0]), row->keys) &&
           gt_read_condition(r, gt_read_find(map, "if"), "if", &step->condition) &&
           row->read(r, map, gt_read_find(map, row->keys[0]), step);
}

bool gt_read_steps(gt_reader *r, const gt_node *node, gt_steps *steps)
{
    if (node == NULL)
        return false;
    if (node->kind != GT_NODE_LIST || node->count == 0)
        return GT_REFUSE(r, node, "steps must be a list of steps, each starting with '- '");
    *steps = (gt_steps){GT_NEW(r->arena, gt_step, node->count), node->count};
    for (size_t i = 0; i < node->count; i++) {
        if (!read_step(r, node->items[i], &steps->items[i]))
            return false;
    }
    return true;
}
