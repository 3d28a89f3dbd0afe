#include "capture/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "workload/draft/write.h"

enum {
    PATTERN_BYTES = 128 /* OpenCL's longest */
};

typedef struct spelling {
    gt_captured *captured;
    gt_arena *arena;
    gt_step_text *step;
    const size_t *bindings;
} spelling;

static void add_piece(const spelling *self, gt_piece_kind kind, const char *text, int64_t number)
{
    *GT_PUSH(self->arena, self->step->pieces, self->step->count) =
        (gt_piece){kind, text, number, false};
}

static void add_text(const spelling *self, const char *text)
{
    add_piece(self, GT_PIECE_TEXT, text, 0);
}

static void add_count(const spelling *self, const char *before, uint64_t count)
{
    add_text(self, before);
    add_piece(self, GT_PIECE_NUMBER, "", (int64_t)count);
}

/* With the fewest digits that give the same bits. NULL for what is not finite. */
static const char *real_text(gt_arena *arena, gt_scalar scalar, const uint8_t *bytes)
{
    const double value = gt_scalar_load(scalar, bytes);
    for (int digits = 1; isfinite(value) && digits <= 17; digits++) {
        const double rounded = strtod(gt_arena_format(arena, "%.*g", digits, value), NULL);
        uint8_t stored[sizeof(double)];
        gt_error ignored;
        if (gt_scalar_store(scalar, gt_real(rounded), stored, &ignored) &&
            memcmp(stored, bytes, gt_scalar_bytes(scalar)) == 0)
            return gt_value_text(arena, gt_real(rounded));
    }
    return NULL;
}

/* False if no expression has that value. */
static bool add_scalar(const spelling *self, gt_scalar scalar, const uint8_t *bytes)
{
    int64_t number = 0;
    if (gt_scalar_is_real(scalar)) {
        const char *text = real_text(self->arena, scalar, bytes);
        add_text(self, text != NULL ? text : "");
        return text != NULL;
    }
    if (gt_scalar_bytes(scalar) == sizeof number)
        memcpy(&number, bytes, sizeof number);
    else
        number = (int64_t)gt_scalar_load(scalar, bytes);
    add_piece(self, GT_PIECE_NUMBER, "", number);
    return number >= 0 || (scalar != GT_ULONG && number != INT64_MIN);
}

static bool add_scalars(const spelling *self, gt_scalar scalar, const uint8_t *bytes, size_t count)
{
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        add_text(self, i > 0 ? ", " : count > 1 ? "[" : "");
        ok = add_scalar(self, scalar, bytes + i * gt_scalar_bytes(scalar)) && ok;
    }
    add_text(self, count > 1 ? "]" : "");
    return ok;
}

/* Nothing tells a struct's fields, so it is written as the words that it is made of. */
static void add_words(const spelling *self, const uint8_t *bytes, size_t length)
{
    const bool is_whole = length % sizeof(int32_t) == 0;
    const bool is_one = length == sizeof(int32_t);
    add_text(self, is_one ? "{int: " : is_whole ? "{struct: [{int: " : "{struct: [{uchar: ");
    (void)add_scalars(self, is_whole ? GT_INT : GT_UCHAR, bytes,
                      is_whole ? length / sizeof(int32_t) : length);
    add_text(self, is_one ? "}" : "}]}");
}

static bool add_value(const spelling *self, const gt_used_operand *operand,
                      const gt_parameter *parameter)
{
    const gt_type type = parameter->type;
    if (!parameter->typed) {
        add_words(self, operand->value, operand->is.bytes);
        return operand->is.bytes <= GT_MAX_ARGUMENT_BYTES;
    }
    if (gt_scalar_bytes(type.scalar) * type.lanes > operand->is.bytes)
        return false;
    if (type.lanes == 1)
        return add_scalar(self, type.scalar, operand->value);
    add_text(self, gt_arena_format(self->arena, "{%s: ", gt_type_name(self->arena, type)));
    const bool ok = add_scalars(self, type.scalar, operand->value, type.lanes);
    add_text(self, "}");
    return ok;
}

static void add_sampler(const spelling *self, gt_logged_sampler sampler)
{
    static const char *const modes[] = {"none", "clamp_to_edge", "clamp", "repeat",
                                        "mirrored_repeat"};
    add_text(self,
             gt_arena_format(self->arena, "{sampler: {filter: %s, addressing: %s, normalized: %s}}",
                             sampler.linear ? "linear" : "nearest",
                             modes[sampler.addressing % GT_COUNT(modes)],
                             sampler.normalized ? "true" : "false"));
}

/* What is wrong with it, or NULL. */
static const char *add_argument(const spelling *self, size_t index)
{
    static const uint8_t null[sizeof(void *)];
    const gt_used_operand *operand = &self->step->work->operands[index];
    const gt_parameter *parameter = gt_capture_parameter(self->captured, self->step->work, index);
    if (operand->is.kind == GT_OPERAND_MEMORY) {
        const gt_captured_buffer *buffer = &self->captured->items[0].buffers[self->bindings[index]];
        const bool is_cast = parameter->typed && parameter->type.scalar != buffer->scalar &&
                             !parameter->sign_unknown;
        add_piece(self, is_cast ? GT_PIECE_CAST_BUFFER : GT_PIECE_BUFFER, "",
                  (int64_t)self->bindings[index]);
    } else if (parameter->kind == GT_PARAMETER_POINTER || parameter->kind == GT_PARAMETER_IMAGE) {
        return operand->value == NULL || (operand->is.bytes == sizeof null &&
                                          memcmp(operand->value, null, sizeof null) == 0)
                   ? "is a null pointer"
                   : "is memory whose making wasn't seen";
    } else if (operand->is.kind == GT_OPERAND_SAMPLER) {
        add_sampler(self, operand->is.sampler);
    } else if (operand->is.kind == GT_OPERAND_NOTHING) {
        add_count(self, "{local: ", operand->is.bytes);
        add_text(self, "}");
    } else if (!add_value(self, operand, parameter)) {
        return "has a value that a workload can't spell, such as an infinity or a struct of over "
               "1,024 bytes";
    }
    return NULL;
}

static void add_sizes(const spelling *self, const char *key, const uint64_t *sizes)
{
    const uint32_t dimensions = self->step->work->head->dimensions;
    add_text(self, gt_arena_format(self->arena, ", %s: %s", key, dimensions > 1 ? "[" : ""));
    for (size_t i = 0; i < dimensions; i++) {
        add_count(self, i > 0 ? ", " : "", sizes[i]);
        self->step->pieces[self->step->count - 1].scales =
            sizes == self->step->work->head->global &&
            (int64_t)i == self->captured->spec->batch_dimension;
    }
    add_text(self, dimensions > 1 ? "]" : "");
}

/* A whole number that the batch's dimension is, or was rounded up from, is taken for its bound. */
static void mark_bounds(const spelling *self)
{
    const gt_logged *head = self->step->work->head;
    const int64_t dimension = self->captured->spec->batch_dimension;
    if (dimension < 0 || dimension >= head->dimensions)
        return;
    const int64_t size = (int64_t)head->global[dimension];
    const int64_t group = head->local[dimension] > 0 ? (int64_t)head->local[dimension] : 1;
    for (gt_piece *piece = self->step->pieces; piece < self->step->pieces + self->step->count;
         piece++)
        piece->scales = piece->kind == GT_PIECE_NUMBER && piece->number <= size &&
                        piece->number > size - group && piece[-1].text[0] != '{';
}

static bool spell_launch(const spelling *self, gt_error *error)
{
    const gt_work *work = self->step->work;
    const gt_logged *head = work->head;
    const gt_captured_kernel *kernel = &self->captured->kernels[work->kernel];
    add_text(self, gt_arena_format(self->arena, "kernel: %s, args: [",
                                   gt_draft_quote(self->arena, kernel->name)));
    for (size_t i = 0; i < work->count; i++) {
        add_text(self, i > 0 ? ", " : "");
        const char *fault = add_argument(self, i);
        if (fault != NULL)
            return GT_CANT_CAPTURE(error, "argument %zu of %s %s", i + 1, kernel->name, fault);
    }
    add_text(self, "]");
    mark_bounds(self);
    add_sizes(self, "global", head->global);
    if (head->local[0] > 0)
        add_sizes(self, "local", head->local);
    else if (kernel->local[0] != NULL && head->dimensions == 1)
        add_text(self, gt_arena_format(self->arena, ", local: %s", kernel->local[0]));
    else if (kernel->local[0] != NULL)
        add_text(self, gt_arena_format(self->arena, ", local: [%s, %s%s]", kernel->local[0],
                                       kernel->local[1] != NULL ? kernel->local[1] : "1",
                                       head->dimensions > 2 ? ", 1" : ""));
    if ((head->offset[0] | head->offset[1] | head->offset[2]) != 0)
        add_sizes(self, "offset", head->offset);
    if (head->bytes > 0)
        add_count(self, ", shared: ", head->bytes);
    return true;
}

/* False unless it sets every element of the buffer to one value. */
static bool spell_whole_fill(const spelling *self, const uint8_t *pattern)
{
    const gt_captured_buffer *buffer = &self->captured->items[0].buffers[self->bindings[0]];
    const size_t step = gt_scalar_bytes(buffer->scalar);
    add_text(self, gt_arena_format(self->arena, "fill: %s, value: ", buffer->name));
    const bool ok = self->step->work->head->bytes == buffer->is.bytes &&
                    memcmp(pattern, pattern + step, PATTERN_BYTES - step) == 0 &&
                    add_scalar(self, buffer->scalar, pattern);
    self->step->count = ok ? self->step->count : 0;
    return ok;
}

/* A workload has no step for the rest, so a kernel does them. */
static void spell_move(const spelling *self)
{
    const gt_work *work = self->step->work;
    const gt_logged *head = work->head;
    const gt_used_operand *source = &work->operands[1];
    uint8_t pattern[PATTERN_BYTES];
    for (size_t i = 0; source->value != NULL && i < sizeof pattern; i++)
        pattern[i] = source->value[i % source->is.bytes];
    if (source->value != NULL && spell_whole_fill(self, pattern))
        return;
    const bool in_words = (head->bytes | head->offset[0] | head->offset[1]) % sizeof(uint32_t) == 0;
    const uint64_t unit = in_words ? sizeof(uint32_t) : 1;
    self->captured->has_moves = true;
    add_text(self, gt_arena_format(self->arena, "kernel: move_%s_%s, args: [",
                                   source->value != NULL ? "pattern" : "copy",
                                   in_words ? "words" : "bytes"));
    add_piece(self, GT_PIECE_BUFFER, "", (int64_t)self->bindings[0]);
    add_count(self, ", ", head->offset[0] / unit);
    add_text(self, ", ");
    if (source->value != NULL) {
        add_words(self, pattern, sizeof pattern);
    } else {
        add_piece(self, GT_PIECE_BUFFER, "", (int64_t)self->bindings[1]);
        add_count(self, ", ", head->offset[1] / unit);
    }
    add_count(self, "], global: ", head->bytes / unit);
    self->step->pieces[self->step->count - 1].scales = self->captured->spec->batch_dimension >= 0;
}

bool gt_capture_spell_steps(gt_captured *self, gt_error *error)
{
    const gt_iteration *request = &self->items[0];
    self->steps = GT_NEW(self->arena, gt_step_text, request->count);
    for (size_t i = 0; i < request->count; i++) {
        const spelling step = {self, self->arena, &self->steps[i], request->bindings[i]};
        self->steps[i].work = &request->works[i];
        if (request->works[i].head->kind != GT_LOGGED_LAUNCH)
            spell_move(&step);
        else if (!spell_launch(&step, error))
            return false;
    }
    return true;
}
