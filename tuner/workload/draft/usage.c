#include "workload/draft/usage.h"

#include <string.h>

#include "base/text.h"

#define COMPARISONS "< > <= >="

/* The dimension of the thread's position that is asked for at `at`, or -1. */
static int position_at(gt_tokens body, size_t at)
{
    static const char *const axes[] = {"0 x", "1 y", "2 z"};
    if (!gt_token_is(body, at, "get_global_id get_group_id get_local_id blockIdx threadIdx"))
        return -1;
    for (int dimension = 0; dimension < 3; dimension++) {
        if (gt_token_is(body, at + 2, axes[dimension]))
            return dimension;
    }
    return -1;
}

static void find_indexes(gt_arena *arena, gt_usage *usage)
{
    const gt_tokens body = usage->kernel->body;
    gt_text names[3] = {{.arena = arena}, {.arena = arena}, {.arena = arena}};
    const char *assigned = NULL;
    bool global[3] = {false};
    for (size_t at = 0; at < body.count; at++) {
        if (gt_token_is(body, at, "= ;"))
            assigned = gt_token_is(body, at, "=") ? gt_token(body, at - 1) : NULL;
        const int dimension = position_at(body, at);
        if (dimension >= 0) {
            global[dimension] |= !gt_token_is(body, at, "get_local_id threadIdx");
            usage->one_group[dimension] = !global[dimension];
        }
        if (dimension >= (int)usage->dimensions)
            usage->dimensions = (uint32_t)dimension + 1;
        if (dimension >= 0 && assigned != NULL && strcmp(assigned, "]") != 0)
            gt_text_format(&names[dimension], "%s ", assigned);
    }
    for (size_t i = 0; i < GT_COUNT(names); i++)
        usage->indexes[i] = gt_text_string(&names[i]);
}

static bool is_buffer(const gt_usage *usage, const char *name)
{
    const gt_formals formals = usage->kernel->formals;
    for (size_t i = 0; i < formals.count; i++) {
        const gt_formal *formal = &formals.items[i];
        if (strcmp(formal->name, name) == 0)
            return formal->kind == GT_FORMAL_POINTER && !formal->constant_memory;
    }
    return false;
}

static bool is_own_element(const gt_usage *usage, gt_tokens subscript)
{
    return (subscript.count == 1 && gt_token_is(subscript, 0, usage->indexes[0])) ||
           (subscript.count == 4 && gt_token_is(subscript, 0, "get_global_id"));
}

/* Whether the variable at `at` is only being set, stepped or held to its bound. */
static bool is_bookkeeping(gt_tokens body, size_t at)
{
    return gt_token_is(body, at + 1, "= += " COMPARISONS) || gt_token_is(body, at - 1, COMPARISONS);
}

static bool is_elementwise(const gt_usage *usage)
{
    const gt_tokens body = usage->kernel->body;
    for (size_t at = 0; at < body.count; at++) {
        if (gt_token_is(body, at - 1, "."))
            continue;
        if (is_buffer(usage, body.items[at])) {
            const gt_tokens subscript = gt_tokens_inside(body, at + 1);
            if (!gt_token_is(body, at + 1, "[") || !is_own_element(usage, subscript))
                return false;
            at += subscript.count + 2;
        } else if (gt_token_is(body, at, usage->indexes[0]) && !is_bookkeeping(body, at)) {
            return false;
        }
    }
    return usage->dimensions == 1 && !usage->uses_images;
}

gt_usage gt_usage_of(gt_arena *arena, const gt_signature *kernel)
{
    gt_usage usage = {
        .kernel = kernel,
        .dimensions = 1,
        .uses_groups =
            kernel->group[0] > 0 ||
            gt_tokens_have(kernel->body, "get_local_id get_group_id threadIdx blockIdx")};
    for (size_t i = 0; i < kernel->formals.count; i++) {
        usage.uses_images |= kernel->formals.items[i].kind == GT_FORMAL_IMAGE;
        usage.uses_groups |= kernel->formals.items[i].kind == GT_FORMAL_LOCAL;
    }
    usage.dimensions += usage.uses_images;
    for (uint32_t i = usage.dimensions; i < GT_COUNT(kernel->group); i++)
        usage.dimensions = kernel->group[i] > 1 ? i + 1 : usage.dimensions;
    find_indexes(arena, &usage);
    usage.elementwise = is_elementwise(&usage);
    return usage;
}

const char *gt_usage_role(const gt_usage *usage, const gt_formal *buffer)
{
    const gt_tokens body = usage->kernel->body;
    if (buffer->read_only || buffer->write_only)
        return buffer->read_only ? "input" : "output";
    bool read = false;
    bool written = false;
    for (size_t at = 0; (at = gt_tokens_find(body, at, buffer->name)) < body.count; at++) {
        if (gt_token_is(body, at - 1, "."))
            continue;
        if (!gt_token_is(body, at + 1, "[") || gt_token_is(body, at - 1, "& ++ --"))
            return "inout";
        const size_t after = at + gt_tokens_inside(body, at + 1).count + 3;
        const size_t verb = gt_token_is(body, after, ".") ? after + 2 : after;
        written |= gt_token_is(body, verb, "= += -= *= /= %= &= |= ^= ++ --");
        read |= !gt_token_is(body, after, "=");
    }
    return !written ? "input" : read ? "inout" : "output";
}
