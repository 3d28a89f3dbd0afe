/* Finds what grows with the batch: from the dimension that the user names, or from the sizes that a
 * capture at another size has written. */
#include <stdlib.h>
#include <string.h>

#include "capture/steps.h"

#define SIZES_FILE "sizes.txt"

enum {
    LARGEST_SIZES_BYTES = 64 << 20
};

/* A program may choose larger groups for more data, but they can't grow as a batch does. */
static bool may_scale(const gt_piece *piece)
{
    return piece->kind == GT_PIECE_NUMBER && !piece->is_local_size;
}

/* A line for each buffer and each step: a word, and numbers. */
bool gt_capture_write_sizes(gt_captured *self, gt_error *error)
{
    const gt_iteration *request = &self->items[0];
    gt_text text = {.arena = self->arena};
    for (size_t i = 0; i < request->buffer_count; i++)
        gt_text_format(&text, "%s %" PRIu64 "\n", request->buffers[i].name,
                       request->buffers[i].is.bytes);
    for (const gt_step_text *step = self->steps; step < self->steps + request->count; step++) {
        gt_text_add(&text, "step");
        for (size_t i = 0; i < step->count; i++) {
            if (may_scale(&step->pieces[i]))
                gt_text_format(&text, " %" PRId64, step->pieces[i].number);
        }
        gt_text_add(&text, "\n");
    }
    return gt_capture_write_file(self, SIZES_FILE, (gt_bytes){text.bytes, text.length}, error);
}

/* These move past what they take. */
static bool take(const char **text, const char *expected)
{
    const bool found = strncmp(*text, expected, strlen(expected)) == 0;
    *text += found ? strlen(expected) : 0;
    return found;
}

static bool take_number(const char **text, int64_t own, bool *scales)
{
    char *end = NULL;
    if (!take(text, " "))
        return false;
    *scales = strtoll(*text, &end, 10) != own;
    *text = end;
    return true;
}

static bool compare_sizes(gt_captured *self, const char *text)
{
    const gt_iteration *request = &self->items[0];
    bool ok = true;
    for (gt_captured_buffer *one = request->buffers;
         ok && one < request->buffers + request->buffer_count; one++)
        ok = take(&text, one->name) && take_number(&text, (int64_t)one->is.bytes, &one->scales) &&
             take(&text, "\n");
    for (const gt_step_text *step = self->steps; ok && step < self->steps + request->count;
         step++) {
        ok = take(&text, "step");
        for (gt_piece *piece = step->pieces; ok && piece < step->pieces + step->count; piece++)
            ok = !may_scale(piece) || take_number(&text, piece->number, &piece->scales);
        ok = ok && take(&text, "\n");
    }
    return ok && *text == '\0';
}

bool gt_capture_find_scaling(gt_captured *self, gt_error *error)
{
    const gt_iteration *request = &self->items[0];
    const char *other = self->spec->other_size;
    gt_bytes sizes = {0};
    bool varies = false;
    for (size_t i = 0; i < request->buffer_count; i++) {
        if (request->buffers[i].is.image.channels > 0)
            return GT_CANT_CAPTURE(error, "an image holds one item");
        varies =
            varies || (request->buffers[i].varies && gt_captured_has_start(&request->buffers[i]));
    }
    for (gt_captured_buffer *one = request->buffers; one < request->buffers + request->buffer_count;
         one++)
        one->scales = one->is_written || one->varies || (one->upload != NULL && !varies);
    if (other == NULL)
        return true;
    if (!gt_file_read(self->arena, gt_path_join(self->arena, other, SIZES_FILE),
                      LARGEST_SIZES_BYTES, &sizes, error))
        return GT_CANT_CAPTURE(error, "the other capture has no " SIZES_FILE);
    if (!compare_sizes(self, sizes.data))
        return GT_CANT_CAPTURE(error, "the other capture has other buffers or steps");
    bool grows = false;
    for (size_t i = 0; i < request->buffer_count; i++)
        grows = grows || request->buffers[i].scales;
    return grows || GT_CANT_CAPTURE(error, "the other capture's buffers have the same sizes");
}
