/* The values of a workload's names under one setting, and the sizes that follow from them. */
#include <math.h>
#include <string.h>

#include "workload/names.h"

const gt_knob *gt_workload_knob(const gt_workload *workload, const char *name)
{
    const gt_knob *knob = gt_knob_find(name);
    if (knob == NULL || !(knob->optional || knob->needs_load))
        return knob;
    const size_t slot = gt_names_find(workload->names, name);
    const bool taken = slot != GT_NO_SLOT && slot >= GT_KNOB_COUNT;
    return taken || workload->names->items[knob - gt_knobs].text[0] == '\0' ? NULL : knob;
}

bool gt_workload_uses(const gt_workload *workload, const char *knob)
{
    return (workload->names->used & gt_names_bit(workload->names, knob)) != 0;
}

size_t gt_workload_term_count(const gt_workload *workload)
{
    return workload->names->term_count;
}

static gt_scope widened(gt_arena *arena, const gt_scope *scope, size_t count)
{
    const gt_scope copy = {GT_NEW(arena, gt_value, count), count};
    memcpy(copy.slots, scope->slots, scope->count * sizeof(gt_value));
    return copy;
}

gt_scope gt_scope_new(gt_arena *arena, const gt_workload *workload)
{
    return widened(arena, &workload->names->start, workload->names->count);
}

gt_scope gt_scope_copy(gt_arena *arena, const gt_scope *scope)
{
    return widened(arena, scope, scope->count);
}

bool gt_scope_derive(gt_scope *scope, const gt_workload *workload, size_t slot, gt_error *error)
{
    const gt_name *name = &workload->names->items[slot];
    if (name->kind == GT_NAME_CONSTANT)
        return gt_expr_eval(name->value, scope, &scope->slots[slot], error);
    const gt_buffer *buffer = &workload->buffers[name->buffer];
    gt_extent extent = {0};
    gt_error ignored;
    if (!gt_buffer_extent(workload, buffer, scope, &extent, error != NULL ? error : &ignored))
        return false;
    const uint64_t elements =
        extent.items * extent.item_scalars / gt_buffer_lanes(workload, buffer);
    scope->slots[slot] = gt_integer((int64_t)elements);
    return true;
}

/* A sweep's settings are in the order of the slots and share their names' addresses, so nearly
 * every choice is placed without a search. */
static void bind_knobs(gt_scope *scope, const gt_names *names, const gt_setting *setting)
{
    memcpy(scope->slots, names->start.slots, names->knob_count * sizeof(gt_value));
    size_t next = 0;
    for (size_t i = 0; i < setting->count; i++) {
        const gt_choice *choice = &setting->choices[i];
        while (next < names->knob_count && names->items[next].text != choice->name)
            next++;
        const size_t slot = next < names->knob_count ? next : gt_names_find(names, choice->name);
        if (slot < names->knob_count)
            scope->slots[slot] = choice->value;
        next = slot < names->knob_count ? slot + 1 : 0;
    }
}

/* A failure counts only once every rule has had its say, so that rules can guard against it. Only
 * the first is put into words, which costs far more than to find it. */
bool gt_scope_bind(gt_scope *scope, const gt_workload *workload, const gt_setting *setting,
                   const gt_expr **broken, gt_error *error)
{
    const gt_names *names = workload->names;
    bind_knobs(scope, names, setting);
    gt_error *report = error;
    for (size_t i = 0; i < names->derived_count; i++) {
        if (!gt_scope_derive(scope, workload, names->derived[i], report)) {
            scope->slots[names->derived[i]] = GT_NO_VALUE;
            report = NULL;
        }
    }
    *broken = NULL;
    for (size_t i = 0; i < names->rule_count && *broken == NULL; i++) {
        bool holds = false;
        if (!gt_expr_test(names->rules[i], scope, &holds, report))
            report = NULL;
        else if (!holds)
            *broken = names->rules[i];
    }
    return *broken != NULL || report != NULL;
}

void gt_scope_bind_copy(gt_scope *scope, const gt_workload *workload, int64_t copy, int64_t cores)
{
    scope->slots[workload->names->copy_slot] = gt_integer(copy);
    scope->slots[workload->names->copy_slot + 1] = gt_integer(cores);
}

void gt_scope_bind_port(gt_scope *scope, const gt_workload *workload, uint16_t port)
{
    scope->slots[workload->names->copy_slot + 2] = gt_integer(port);
}

bool gt_buffer_extent(const gt_workload *workload, const gt_buffer *buffer, const gt_scope *scope,
                      gt_extent *extent, gt_error *error)
{
    const gt_expr *size = buffer->image ? buffer->width : buffer->size;
    int64_t across = (int64_t)buffer->init.file_scalars;
    int64_t down = 1;
    int64_t deep = 1;
    if ((size != NULL && !gt_expr_count(size, scope, 1, &across, error)) ||
        (buffer->image && !gt_expr_count(buffer->height, scope, 1, &down, error)) ||
        (buffer->depth != NULL && !gt_expr_count(buffer->depth, scope, 2, &deep, error)))
        return false;
    const uint64_t items = buffer->per_item ? (uint64_t)scope->slots[GT_KNOB_BATCH].integer : 1;
    uint64_t lanes = size != NULL ? gt_buffer_lanes(workload, buffer) : 1;
    if (buffer->image)
        lanes = buffer->channels;
    const size_t scalar_bytes = gt_scalar_bytes(buffer->type.scalar);
    const double bytes =
        (double)across * (double)down * (double)deep * (double)(items * lanes * scalar_bytes);
    if (size != NULL && bytes > fmin(0x1p50, (double)(SIZE_MAX / 2))) {
        gt_error_set(error, GT_ERROR_UNSUPPORTED,
                     "the buffer '%s' would take %.3g bytes, over the limit of 1 PiB, for the size",
                     buffer->name, bytes);
        return gt_expr_blame(size, scope, error);
    }
    *extent = (gt_extent){.items = items, .item_scalars = (uint64_t)(across * down * deep) * lanes};
    extent->item_bytes = extent->item_scalars * scalar_bytes;
    extent->bytes = extent->item_bytes * items;
    extent->width = buffer->image ? (size_t)across : 0;
    extent->height = buffer->image ? (size_t)down : 0;
    extent->depth = buffer->depth != NULL ? (size_t)deep : 0;
    return true;
}
