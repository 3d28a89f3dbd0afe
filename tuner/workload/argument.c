/* A kernel's arguments: how they are written, and the bytes of those typed by hand. */
#include "workload/reader.h"
#include "workload/scalar.h"

static size_t align_up(size_t offset, size_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* CUDA aligns three lanes as one, and nothing to more than 16 bytes. */
static size_t alignment_of(gt_type type, bool cuda)
{
    const size_t scalar_bytes = gt_scalar_bytes(type.scalar);
    const size_t bytes = scalar_bytes * gt_type_stored_lanes(type, cuda);
    if (cuda && type.lanes == 3)
        return scalar_bytes;
    return cuda && bytes > 16 ? 16 : bytes;
}

/* The offset of a field that follows `end`, which moves past it. */
static size_t place(gt_type type, bool cuda, size_t *end)
{
    const size_t offset = align_up(*end, alignment_of(type, cuda));
    *end = offset + gt_scalar_bytes(type.scalar) * gt_type_stored_lanes(type, cuda);
    return offset;
}

static size_t packed_bytes(const gt_argument *argument, bool cuda)
{
    size_t end = 0;
    size_t widest = 1;
    for (size_t i = 0; i < argument->field_count; i++) {
        const size_t alignment = alignment_of(argument->fields[i].type, cuda);
        widest = alignment > widest ? alignment : widest;
        place(argument->fields[i].type, cuda, &end);
    }
    return align_up(end, widest);
}

bool gt_argument_pack(const gt_argument *argument, gt_engine engine, const gt_scope *scope,
                      uint8_t bytes[GT_MAX_ARGUMENT_BYTES], size_t *length, gt_error *error)
{
    const bool cuda = engine == GT_ENGINE_CUDA;
    *length = packed_bytes(argument, cuda);
    memset(bytes, 0, *length);
    size_t end = 0;
    for (size_t i = 0; i < argument->field_count; i++) {
        const gt_field *field = &argument->fields[i];
        const gt_scalar scalar = field->type.scalar;
        uint8_t *to = bytes + place(field->type, cuda, &end);
        for (size_t lane = 0; lane < field->type.lanes; lane++, to += gt_scalar_bytes(scalar)) {
            if (!gt_expr_store(field->lanes[lane], scope, scalar, to, error))
                return false;
        }
    }
    return true;
}

/* One value fills every lane. In a struct, several for a scalar type are an array. */
static bool read_field(gt_reader *r, const gt_node *map, gt_argument *argument)
{
    gt_type type;
    if (!gt_read_map(r, map, "a field", NULL))
        return false;
    if (map->count != 1)
        return GT_REFUSE(r, map, "a typed value has one key, like {float: 0.5}");
    if (!gt_read_type(r, map->keys[0], &type))
        return false;
    const char *name = map->keys[0]->text;
    const gt_nodes values = gt_read_list(r, map->items[0]);
    const bool array = argument->kind == GT_ARGUMENT_STRUCT && type.lanes == 1 && values.count > 1;
    if (!array && values.count != 1 && values.count != type.lanes)
        return GT_REFUSE(r, map->items[0], "%s takes %d value%s, not %zu", name, type.lanes,
                         type.lanes > 1 ? "s" : "", values.count);
    for (size_t i = 0; i < (array ? values.count : 1); i++) {
        gt_field *field = GT_PUSH(r->arena, argument->fields, argument->field_count);
        field->type = type;
        for (size_t lane = 0; lane < type.lanes; lane++) {
            const gt_node *value = values.items[values.count > 1 ? i + lane : 0];
            if (!gt_read_scalar(r, value, name, type.scalar, &field->lanes[lane]))
                return false;
        }
    }
    return true;
}

static bool read_struct(gt_reader *r, const gt_node *list, gt_argument *argument)
{
    argument->kind = GT_ARGUMENT_STRUCT;
    if (list->kind != GT_NODE_LIST || list->count == 0)
        return GT_REFUSE(r, list, "struct takes a list of fields, like [{int: n}, {float: 0.5}]");
    for (size_t i = 0; i < list->count; i++) {
        if (!read_field(r, list->items[i], argument))
            return false;
    }
    return packed_bytes(argument, r->workload->engine == GT_ENGINE_CUDA) <= GT_MAX_ARGUMENT_BYTES ||
           GT_REFUSE(r, list, "the struct is over the limit of %d bytes", GT_MAX_ARGUMENT_BYTES);
}

/* For a value that no expression has, such as an infinity. */
static bool read_bits(gt_reader *r, const gt_node *field, gt_argument *argument)
{
    argument->cast = true;
    return read_struct(r, &(gt_node){GT_NODE_LIST, field->start, .count = 1, .items = &field},
                       argument);
}

static bool read_local(gt_reader *r, const gt_node *bytes, gt_argument *argument)
{
    argument->kind = GT_ARGUMENT_LOCAL;
    if (r->workload->engine == GT_ENGINE_CUDA)
        return GT_REFUSE(r, bytes,
                         "local is for opencl: under cuda, give the step 'shared: BYTES'");
    return gt_read_count(r, bytes, "local", 1, &argument->value);
}

static bool read_sampler(gt_reader *r, const gt_node *map, gt_argument *argument)
{
    static const char *const modes[] = {"none",   "clamp_to_edge",   "clamp",
                                        "repeat", "mirrored_repeat", NULL};
    if (r->workload->engine == GT_ENGINE_CUDA)
        return GT_REFUSE(r, map, "samplers are for opencl");
    bool normalized = false;
    size_t filter = 0;
    size_t mode = GT_ADDRESS_CLAMP_TO_EDGE;
    if (!gt_read_map(r, map, "sampler", GT_WORDS("filter", "addressing", "normalized")) ||
        !gt_read_flag(r, gt_read_find(map, "normalized"), "normalized", &normalized) ||
        !gt_read_word(r, gt_read_find(map, "filter"), "filter", GT_WORDS("nearest", "linear"),
                      &filter) ||
        !gt_read_word(r, gt_read_find(map, "addressing"), "addressing", modes, &mode))
        return false;
    argument->kind = GT_ARGUMENT_SAMPLER;
    argument->sampler = (gt_sampler){normalized, filter == 1, (gt_addressing)mode};
    return normalized || mode < GT_ADDRESS_REPEAT ||
           GT_REFUSE(r, map, "the addressing '%s' needs 'normalized: true'", modes[mode]);
}

static bool read_item(gt_reader *r, const gt_node *map, gt_argument *argument)
{
    if (!gt_read_map(r, map, "a buffer argument", GT_WORDS("buffer", "item", "cast")) ||
        !gt_read_flag(r, gt_read_find(map, "cast"), "cast", &argument->cast))
        return false;
    const gt_node *name = gt_read_need(r, map, "buffer", "an argument with 'item'");
    const gt_buffer *buffer = gt_read_buffer_name(r, name, &argument->buffer);
    const gt_node *item = gt_read_find(map, "item");
    if (buffer != NULL && item != NULL && !buffer->per_item)
        return GT_REFUSE(r, item, "'%s' has no items: only a per_item buffer has", buffer->name);
    return buffer != NULL && gt_read_count(r, item, "item", 0, &argument->item);
}

static bool read_plain(gt_reader *r, const gt_node *node, gt_argument *argument)
{
    const size_t slot = gt_names_find(r->names, node->text);
    if (slot != GT_NO_SLOT && r->names->items[slot].kind == GT_NAME_BUFFER) {
        argument->buffer = r->names->items[slot].buffer;
        return true;
    }
    if (slot == GT_NO_SLOT && strcmp(node->text, "null") == 0) {
        argument->kind = GT_ARGUMENT_NULL;
        return true;
    }
    argument->kind = GT_ARGUMENT_EXPR;
    gt_value value = {0};
    if (!gt_read_expr(r, node, "an argument", &argument->value))
        return false;
    return !gt_read_fixed(r, argument->value, &value) || gt_value_as_number(&value) ||
           GT_REFUSE(r, node, "a kernel can't take a string: pass it under 'defines'");
}

bool gt_read_argument(gt_reader *r, const gt_node *node, gt_argument *argument)
{
    static const char *const forms[] = {"struct", "bits", "local", "sampler", "buffer"};
    static bool (*const readers[])(gt_reader *, const gt_node *, gt_argument *) = {
        read_struct, read_bits, read_local, read_sampler};
    *argument = (gt_argument){GT_ARGUMENT_BUFFER, .position = node->start};
    if (node->kind == GT_NODE_SCALAR)
        return read_plain(r, node, argument);
    if (node->kind == GT_NODE_LIST)
        return GT_REFUSE(r, node, "a vector needs its type, like {float%zu: [...]}", node->count);
    if (gt_read_find(node, "buffer") != NULL || gt_read_find(node, "item") != NULL)
        return read_item(r, node, argument);
    for (size_t i = 0; node->count == 1 && i < GT_COUNT(readers); i++) {
        if (gt_read_find(node, forms[i]) != NULL)
            return readers[i](r, node->items[0], argument);
    }
    const char *key = node->count == 1 ? node->keys[0]->text : "";
    const char *hint = gt_read_hint(r, key, forms, GT_COUNT(forms));
    if (hint[0] != '\0' && !gt_type_parse(key, &(gt_type){0}))
        return GT_REFUSE(r, node->keys[0], "unknown key '%s' in an argument.%s", key, hint);
    argument->kind = GT_ARGUMENT_TYPED;
    return read_field(r, node, argument);
}
