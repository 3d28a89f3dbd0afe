#include "workload/draft/buffers.h"

#include <string.h>

enum {
    FLOATS_FOR_UNKNOWN = 16,
    WORD_BYTES = 4,
    MOST_RUNS = 16,
    SLICES = 4, /* of a 3D image whose kernel has two dimensions */
};

static const char *image_type(gt_tokens body)
{
    if (gt_tokens_have(body, "read_imageui write_imageui"))
        return "uint";
    return gt_tokens_have(body, "read_imagei write_imagei") ? "int" : "float";
}

static bool holds_the_same(const gt_draft_buffer *a, const gt_draft_buffer *b)
{
    const gt_formal *x = a->formal;
    const gt_formal *y = b->formal;
    if (x->kind != y->kind || x->has_depth != y->has_depth || strcmp(x->name, y->name) != 0)
        return false;
    if (x->kind == GT_FORMAL_IMAGE)
        return strcmp(image_type(a->launch->usage.kernel->body),
                      image_type(b->launch->usage.kernel->body)) == 0;
    return x->known && y->known ? x->type.scalar == y->type.scalar && x->type.lanes == y->type.lanes
                                : strcmp(x->spelling, y->spelling) == 0;
}

/* A kernel takes what an earlier one knew by the same name. But one that would only write over
 * an earlier result gets a new buffer, so that both are checked. */
const char *gt_draft_buffers_take(gt_draft_buffers *buffers, gt_sizes *sizes,
                                  const gt_draft_launch *launch, size_t parameter)
{
    const gt_signature *kernel = launch->usage.kernel;
    const gt_formal *formal = &kernel->formals.items[parameter];
    const gt_draft_buffer added = {.role = gt_usage_role(&launch->usage, formal),
                                   .formal = formal,
                                   .launch = launch,
                                   .own_elements = true};
    gt_draft_buffer *buffer = NULL;
    for (size_t i = 0; i < buffers->count; i++)
        buffer = holds_the_same(&buffers->items[i], &added) ? &buffers->items[i] : buffer;
    if (buffer == NULL ||
        (strcmp(added.role, "output") == 0 && strcmp(buffer->role, "input") != 0)) {
        buffer = GT_PUSH(sizes->arena, buffers->items, buffers->count);
        *buffer = added;
        buffer->name = gt_sizes_claim_name(sizes, kernel->bare_name, formal->name);
    }
    if (strcmp(buffer->role, "input") == 0 && strcmp(added.role, "input") != 0)
        buffer->role = "inout";
    for (size_t i = 0; i < launch->reaches[parameter].count; i++)
        gt_reach_add(&buffer->reach, sizes->arena, &launch->reaches[parameter].items[i]);
    buffer->own_elements &= launch->usage.elementwise;
    buffer->unfollowed |= launch->unfollowed[parameter];
    return buffer->name;
}

static bool is_of_one_scalar(gt_formals fields)
{
    for (size_t i = 1; i < fields.count; i++) {
        if (fields.items[i].type.scalar != fields.items[0].type.scalar)
            return false;
    }
    return true;
}

/* Words for a struct of several types: small whole numbers, and where it has a float or the upper
 * half of a double, bits that are near 1 as either. All else is zero. */
static const char *mixed_data(gt_arena *arena, const gt_formal *formal, size_t words)
{
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < formal->fields.count && i < MOST_RUNS; i++) {
        const gt_formal *field = &formal->fields.items[i];
        const bool real = gt_scalar_is_real(field->type.scalar);
        const bool wide = gt_scalar_bytes(field->type.scalar) > WORD_BYTES;
        const size_t end = field->offset + field->bytes * field->length;
        gt_text_format(&text, "i %% %zu < %zu ? ", words, (end + WORD_BYTES - 1) / WORD_BYTES);
        if (wide)
            gt_text_format(&text, "%s : ", real ? "i % 2 * (0x3fe00000 + i % 101 * 4096)" : "0");
        else
            gt_text_format(&text, "%s : ", real ? "0x3f000000 + i % 101 * 65536" : "i % 101");
    }
    return gt_arena_format(arena, ", init: {expr: '%s0'}", gt_text_string(&text));
}

/* Where threads don't keep to their own elements, an output may be written only in part, and an
 * integer may be used as an index. */
static const char *plain_data(const gt_draft_buffer *buffer, gt_scalar scalar, bool own_elements)
{
    if (strcmp(buffer->role, "output") == 0)
        return own_elements ? "" : ", init: 0";
    return gt_scalar_is_real(scalar) || own_elements ? "" : ", init: {random: [0, 100]}";
}

static void write_image(const gt_draft_buffer *buffer, gt_sizes *sizes, gt_text *text)
{
    static const char *const keys[] = {"width", "height", "depth"};
    gt_text_format(text, "  %s: {role: %s, type: %s, image: {", buffer->name, buffer->role,
                   image_type(buffer->launch->usage.kernel->body));
    for (uint32_t d = 0; d < 2U + buffer->formal->has_depth; d++) {
        gt_polynomial side = d < buffer->launch->usage.dimensions ? buffer->launch->global[d]
                                                                  : gt_polynomial_number(SLICES);
        gt_text_format(text, "%s: %s, ", keys[d], gt_reach_text(sizes, &(gt_reach){&side, 1}, 1));
    }
    gt_text_format(text, "channels: 4}%s}  # guessed: role, size and format\n",
                   plain_data(buffer, GT_FLOAT, false));
}

void gt_draft_buffer_write(const gt_draft_buffer *buffer, gt_sizes *sizes, gt_text *text)
{
    const gt_formal *formal = buffer->formal;
    if (formal->kind == GT_FORMAL_IMAGE) {
        write_image(buffer, sizes, text);
        return;
    }
    const bool is_struct = formal->fields.count > 0;
    const bool mixed = !is_of_one_scalar(formal->fields);
    gt_type type = formal->known ? formal->type : (gt_type){GT_FLOAT, 1};
    size_t scale = formal->known ? 1 : FLOATS_FOR_UNKNOWN;
    if (is_struct) {
        type.scalar = mixed ? GT_UINT : formal->fields.items[0].type.scalar;
        scale = (formal->bytes + gt_scalar_bytes(type.scalar) - 1) / gt_scalar_bytes(type.scalar);
    }
    const bool batched = gt_reach_batch_power(sizes, &buffer->reach) > 0;
    const bool table = formal->constant_memory && !batched && strcmp(buffer->role, "input") == 0;
    const char *size =
        gt_reach_text(sizes, &buffer->reach, scale * (formal->length > 0 ? formal->length : 1));
    gt_text_format(text, "  %s: {role: %s, type: %s, %s: %s%s}  # guessed: role and size",
                   buffer->name, table ? "constant" : buffer->role,
                   gt_type_name(sizes->arena, type), batched ? "per_item" : "count", size,
                   mixed && strcmp(buffer->role, "output") != 0
                       ? mixed_data(sizes->arena, formal, scale)
                       : plain_data(buffer, type.scalar, buffer->own_elements && formal->known));
    if (!formal->known)
        gt_text_format(text, "%s %zu values for each %s", is_struct ? ". There are" : ", and",
                       scale, formal->spelling);
    gt_text_add(text, buffer->unfollowed ? ". Its subscripts don't give its size\n" : "\n");
}
