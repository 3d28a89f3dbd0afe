/* The `buffers` section. */
#include <string.h>

#include "workload/reader.h"

static bool read_image(gt_reader *r, const gt_node *map, const gt_node *type, gt_buffer *buffer)
{
    if (r->workload->engine == GT_ENGINE_CUDA)
        return GT_REFUSE(r, map, "images are for opencl: under cuda, use a buffer with 'count'");
    if (buffer->type.lanes > 1 || gt_scalar_bytes(buffer->type.scalar) > 4)
        return GT_REFUSE(r, type,
                         "an image's type is one channel's: char, uchar, short, ushort, int, uint, "
                         "half or float. For float4, write 'type: float' and 'channels: 4'.");
    size_t channels = 0;
    size_t order = 0;
    if (!gt_read_map(r, map, "image",
                     GT_WORDS("width", "height", "depth", "channels", "normalized", "order")) ||
        !gt_read_word(r, gt_read_find(map, "channels"), "channels", GT_WORDS("1", "2", "4"),
                      &channels) ||
        !gt_read_word(r, gt_read_find(map, "order"), "order", GT_WORDS("rgba", "bgra"), &order) ||
        !gt_read_flag(r, gt_read_find(map, "normalized"), "normalized", &buffer->normalized))
        return false;
    buffer->image = true;
    buffer->channels = (uint8_t)(1U << channels);
    buffer->bgra = order == 1;
    const gt_scalar scalar = buffer->type.scalar;
    if (buffer->normalized && (gt_scalar_is_real(scalar) || gt_scalar_bytes(scalar) > 2))
        return GT_REFUSE(r, type, "a normalized image holds char, uchar, short or ushort");
    if (buffer->bgra && (buffer->channels != 4 || gt_scalar_bytes(scalar) != 1))
        return GT_REFUSE(r, map, "the order bgra is for 4 channels of char or uchar");
    const gt_node *depth = gt_read_find(map, "depth");
    if (depth != NULL && (buffer->depth = gt_read_unchecked(r, depth, "depth")) == NULL)
        return false;
    buffer->width = gt_read_unchecked(r, gt_read_need(r, map, "width", "an image"), "width");
    if (buffer->width != NULL)
        buffer->height = gt_read_unchecked(r, gt_read_need(r, map, "height", "an image"), "height");
    return buffer->height != NULL;
}

static bool read_size(gt_reader *r, const gt_node *node, const char *what, gt_buffer *buffer)
{
    buffer->size = gt_read_unchecked(r, node, what);
    if (buffer->size == NULL)
        return false;
    const size_t bytes =
        gt_scalar_bytes(buffer->type.scalar) * gt_buffer_lanes(r->workload, buffer);
    double number = 0;
    if (bytes > 1 && !gt_parse_real(node->text, &number) &&
        gt_parse_quantity(node->text, GT_UNIT_BYTES, &number, r->error))
        return GT_REFUSE(r, node, "%s counts elements, not bytes: write %s / %zu", what, node->text,
                         bytes);
    return true;
}

static bool read_shape(gt_reader *r, const gt_node *map, gt_buffer *buffer)
{
    static const char *const roles[] = {"input", "output", "inout", "constant", "scratch", NULL};
    static const char *const sizes[] = {"per_item", "count", "image", NULL};
    const char *what = gt_arena_format(r->arena, "the buffer '%s'", buffer->name);
    const gt_node *type = gt_read_find(map, "type");
    size_t choice = 0;
    if (!gt_read_map(r, map, what,
                     GT_WORDS("role", "type", "per_item", "count", "image", "init", "verify")) ||
        gt_read_need(r, map, "role", what) == NULL ||
        !gt_read_word(r, gt_read_find(map, "role"), "role", roles, &choice) ||
        !gt_read_type(r, gt_read_need(r, map, "type", what), &buffer->type))
        return false;
    buffer->role = (gt_role)choice;
    bool sized = false;
    for (size_t i = 0; sizes[i] != NULL; i++)
        sized = sized || gt_read_find(map, sizes[i]) != NULL;
    const gt_node *init = gt_read_find(map, "init");
    if (!sized && gt_read_find(init, "file") != NULL)
        return gt_read_data(r, init, buffer, true, &buffer->init);
    if (!gt_read_choice(r, map, what, sizes, &choice))
        return false;
    const gt_node *size = gt_read_find(map, sizes[choice]);
    buffer->per_item = strcmp(sizes[choice], "per_item") == 0;
    return strcmp(sizes[choice], "image") == 0 ? read_image(r, size, type, buffer)
                                               : read_size(r, size, sizes[choice], buffer);
}

bool gt_read_buffer_shapes(gt_reader *r, const gt_node *buffers)
{
    gt_workload *workload = r->workload;
    workload->buffer_count = gt_node_count(buffers);
    workload->buffers = GT_NEW(r->arena, gt_buffer, workload->buffer_count);
    for (size_t i = 0; i < gt_node_count(buffers); i++) {
        gt_buffer *buffer = &workload->buffers[i];
        buffer->name = buffers->keys[i]->text;
        buffer->position = buffers->keys[i]->start;
        if (!read_shape(r, buffers->items[i], buffer))
            return false;
    }
    return true;
}

static bool is_read_back(const gt_buffer *buffer)
{
    return buffer->role == GT_ROLE_OUTPUT || buffer->role == GT_ROLE_INOUT;
}

static bool read_content(gt_reader *r, const gt_node *map, const gt_node *verify, gt_buffer *buffer)
{
    if (!gt_read_check_count(r, buffer->image ? buffer->width : buffer->size, 1) ||
        !gt_read_check_count(r, buffer->height, 1) || !gt_read_check_count(r, buffer->depth, 2) ||
        (gt_buffer_has_fixed_size(buffer) && !gt_read_fixed_extent(r, buffer, &(gt_extent){0})))
        return false;
    const gt_node *init = gt_read_find(map, "init");
    const bool needs_data = buffer->role != GT_ROLE_OUTPUT && buffer->role != GT_ROLE_SCRATCH;
    if (init != NULL && buffer->init.kind == GT_DATA_NONE &&
        !gt_read_data(r, init, buffer, true, &buffer->init))
        return false;
    if (init == NULL && needs_data && !gt_read_default_data(r, map, buffer))
        return false;
    const gt_node *own = gt_read_find(map, "verify");
    if (is_read_back(buffer))
        return gt_read_verify(r, verify, own, buffer);
    return own == NULL || GT_REFUSE(r, own, "only an output or inout buffer is verified");
}

bool gt_read_buffer_contents(gt_reader *r, const gt_node *root)
{
    const gt_node *buffers = gt_read_need(r, root, "buffers", "the workload");
    if (buffers == NULL)
        return false;
    bool has_output = false;
    for (size_t i = 0; i < buffers->count; i++) {
        gt_buffer *buffer = &r->workload->buffers[i];
        if (!read_content(r, buffers->items[i], gt_read_find(root, "verify"), buffer))
            return false;
        has_output = has_output || is_read_back(buffer);
    }
    return has_output ||
           GT_REFUSE(r, buffers, "no buffer has the role output or inout, so nothing is read back");
}
