/* Writes steps. Those that recur, with the same numbers or with numbers that go up evenly, become a
 * `repeat`. */
#include <string.h>

#include "capture/steps.h"

enum {
    LEAST_PASSES = 3,
    LONGEST_BODY = 1024,
    INDENT = 4,
};
/* Far from any overflow in an expression. */
static const int64_t largest_stride = INT64_C(1) << 32;

static int64_t stride_of(const gt_piece *first, const gt_piece *second)
{
    return (int64_t)((uint64_t)second->number - (uint64_t)first->number);
}

/* Whether `later` is to `before` as `second` is to `first`. */
static bool continues(const gt_step_text *first, const gt_step_text *second,
                      const gt_step_text *before, const gt_step_text *later)
{
    if (later->count != first->count)
        return false;
    for (size_t i = 0; i < later->count; i++) {
        const gt_piece *piece = &later->pieces[i];
        const int64_t stride = stride_of(&before->pieces[i], piece);
        if (piece->kind != first->pieces[i].kind || piece->scales != first->pieces[i].scales ||
            stride != stride_of(&first->pieces[i], &second->pieces[i]) ||
            (stride != 0 && (piece->kind != GT_PIECE_NUMBER || piece->scales ||
                             stride > largest_stride || stride < -largest_stride)) ||
            strcmp(piece->text, first->pieces[i].text) != 0)
            return false;
    }
    return true;
}

static size_t count_passes(const gt_step_text *steps, size_t count, size_t length)
{
    size_t at = length;
    while (at < count && continues(&steps[at % length], &steps[length + at % length],
                                   &steps[at - length], &steps[at]))
        at++;
    return at / length;
}

static void add_piece(const gt_captured *self, const gt_piece *piece, gt_text *text)
{
    if (piece->kind == GT_PIECE_NUMBER && piece->number == 0 &&
        strncmp(piece->text, " + ", 3) == 0) {
        gt_text_add(text, piece->text + 3);
        return;
    }
    if (piece->kind == GT_PIECE_NUMBER)
        gt_text_format(text, "%" PRId64 "%s", piece->number,
                       piece->scales && self->batching == GT_BATCH_STACKED ? " * batch" : "");
    if (piece->kind == GT_PIECE_NUMBER || piece->kind == GT_PIECE_TEXT) {
        gt_text_add(text, piece->text);
        return;
    }
    const gt_captured_buffer *buffer = &self->items[0].buffers[piece->number];
    const bool by_item = gt_captured_is_used_by_item(self, buffer);
    const bool is_cast = piece->kind == GT_PIECE_CAST_BUFFER;
    if (by_item || is_cast)
        gt_text_format(text, "{buffer: %s%s%s}", buffer->name, by_item ? ", item: item" : "",
                       is_cast ? ", cast: true" : "");
    else
        gt_text_add(text, buffer->name);
}

/* The first pass, with the index in its numbers. NULL in `index` if none needs it. */
static gt_step_text *body_of(gt_arena *arena, const gt_step_text *steps, size_t length,
                             const char **index)
{
    gt_step_text *body = memcpy(GT_NEW(arena, gt_step_text, length), steps, length * sizeof *steps);
    bool is_used = false;
    for (size_t i = 0; i < length; i++) {
        body[i].pieces = GT_NEW(arena, gt_piece, body[i].count);
        for (size_t k = 0; k < body[i].count; k++) {
            gt_piece *piece = &body[i].pieces[k];
            *piece = steps[i].pieces[k];
            const int64_t stride = stride_of(piece, &steps[length + i].pieces[k]);
            if (stride != 0)
                piece->text = gt_arena_format(
                    arena, "%s %c %s%s", piece->text, stride > 0 ? '+' : '-',
                    imaxabs(stride) > 1 ? gt_arena_format(arena, "%jd * ", imaxabs(stride)) : "",
                    *index);
            is_used = is_used || stride != 0;
        }
    }
    *index = is_used ? *index : NULL;
    return body;
}

static void add_steps(const gt_captured *self, const gt_step_text *steps, size_t count, int depth,
                      gt_text *text)
{
    const int indent = 2 + INDENT * depth;
    while (count > 0) {
        size_t length = 1;
        size_t passes = 1;
        for (size_t tried = 1;
             tried <= LONGEST_BODY && tried * LEAST_PASSES <= count && length * passes < count;
             tried++) {
            const size_t found = count_passes(steps, count, tried);
            if (found >= LEAST_PASSES && found * tried > passes * length) {
                length = tried;
                passes = found;
            }
        }
        if (passes > 1) {
            const char *index =
                depth > 0 ? gt_arena_format(self->arena, "pass%d", depth + 1) : "pass";
            const gt_step_text *body = body_of(self->arena, steps, length, &index);
            gt_text_format(text, "%*s- repeat: %zu\n", indent, "", passes);
            if (index != NULL)
                gt_text_format(text, "%*s  index: %s\n", indent, "", index);
            gt_text_format(text, "%*s  steps:\n", indent, "");
            add_steps(self, body, length, depth + 1, text);
        } else {
            gt_text_format(text, "%*s- {", indent, "");
            for (size_t i = 0; i < steps->count; i++)
                add_piece(self, &steps->pieces[i], text);
            gt_text_add(text, "}\n");
        }
        steps += length * passes;
        count -= length * passes;
    }
}

void gt_capture_add_steps(const gt_captured *self, gt_text *text)
{
    const bool by_item = self->batching == GT_BATCH_REPEATED;
    if (by_item)
        gt_text_add(text, "  - repeat: batch\n    index: item\n    steps:\n");
    add_steps(self, self->steps, self->items[0].count, by_item, text);
}
