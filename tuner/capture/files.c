/* Writes a captured folder's files. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "capture/captured.h"

enum {
    NPY_ALIGNMENT = 64,
    NPY_PREFIX_BYTES = 10,
};

static bool write_parts(const gt_captured *self, const char *name, const gt_bytes *parts,
                        size_t count, gt_error *error)
{
    const char *path = gt_path_join(self->arena, self->spec->folder, name);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool ok = file >= 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = gt_write_all(file, parts[i].data, parts[i].length);
    const int cause = errno;
    if (file >= 0 && close(file) != 0)
        return gt_file_fail("write", path, errno, error);
    return ok || gt_file_fail("write", path, cause, error);
}

bool gt_capture_write_file(const gt_captured *self, const char *name, gt_bytes content,
                           gt_error *error)
{
    return write_parts(self, name, &content, 1, error);
}

static gt_bytes npy_header(gt_arena *arena, const gt_captured_buffer *buffer, size_t items)
{
    const size_t bytes = gt_scalar_bytes(buffer->scalar);
    const gt_logged_image *image = &buffer->is.image;
    const bool is_unsigned = gt_type_name(arena, (gt_type){buffer->scalar, 1})[0] == 'u';
    gt_text text = {.arena = arena};
    gt_text_add_bytes(&text, "\x93NUMPY\1\0\0\0", NPY_PREFIX_BYTES);
    gt_text_format(&text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%zu, ",
                   __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>',
                   gt_scalar_is_real(buffer->scalar) ? 'f'
                   : is_unsigned                     ? 'u'
                                                     : 'i',
                   bytes, items);
    for (size_t i = GT_COUNT(image->size); i-- > 0;) {
        if (image->size[i] > 0)
            gt_text_format(&text, "%" PRIu64 ", ", image->size[i]);
    }
    gt_text_format(&text, "%" PRIu64 ")}",
                   image->channels > 0 ? image->channels : buffer->is.bytes / bytes);
    gt_text_format(&text, "%*s\n", (int)(NPY_ALIGNMENT - 1 - text.length % NPY_ALIGNMENT), "");
    text.bytes[NPY_PREFIX_BYTES - 2] = (char)(text.length - NPY_PREFIX_BYTES);
    return (gt_bytes){text.bytes, text.length};
}

static const char *data_name(const gt_captured *self, size_t buffer, bool is_result)
{
    return gt_arena_format(self->arena, "%s%s.npy", self->items[0].buffers[buffer].name,
                           is_result ? ".expected" : "");
}

const char *gt_capture_write_data(const gt_captured *self, size_t buffer, bool is_result,
                                  gt_error *error)
{
    gt_bytes parts[1 + GT_COUNT(self->items)];
    bool all_alike = true;
    for (size_t i = 0; i < self->item_count; i++) {
        const gt_captured_buffer *own =
            &self->items[is_result || self->items[0].buffers[buffer].varies ? i : 0]
                 .buffers[buffer];
        const uint8_t *bytes = is_result ? own->end : own->start;
        if (bytes == NULL)
            return "0"; /* it is overwritten before it is used */
        parts[1 + i] = (gt_bytes){(const char *)bytes, own->is.bytes};
        all_alike = all_alike && memcmp(bytes, parts[1].data, own->is.bytes) == 0;
    }
    if (self->item_count == 0 ||
        (all_alike && parts[1].data[0] == 0 &&
         memcmp(parts[1].data, parts[1].data + 1, parts[1].length - 1) == 0))
        return "0";
    const size_t items = all_alike ? 1 : self->item_count;
    const char *name = data_name(self, buffer, is_result);
    parts[0] = npy_header(self->arena, &self->items[0].buffers[buffer], items);
    return write_parts(self, name, parts, 1 + items, error)
               ? gt_arena_format(self->arena, "{file: %s}", name)
               : NULL;
}

const char *gt_capture_moves_file(const gt_captured *self)
{
    return self->engine == GT_ENGINE_CUDA ? GT_MOVES_STEM ".cu" : GT_MOVES_STEM ".cl";
}

void gt_capture_remove_data(const gt_captured *self)
{
    unlink(gt_path_join(self->arena, self->spec->folder, gt_capture_moves_file(self)));
    for (size_t i = 0; i < 2 * self->items[0].buffer_count; i++)
        unlink(gt_path_join(self->arena, self->spec->folder, data_name(self, i / 2, i % 2 == 1)));
}
