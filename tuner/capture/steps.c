#include "capture/steps.h"

#include <string.h>

#include "capture/spelling.h"
#include "workload/draft/write.h"

static bool add_field(const gt_spelling *self, const char *before, gt_declared_field field,
                      const uint8_t *bytes)
{
    gt_spell_text(self, gt_arena_format(self->arena, "%s{%s: ", before,
                                        gt_type_name(self->arena, field.type)));
    const bool ok = gt_spell_scalars(self, field.type.scalar, bytes + field.offset,
                                     field.length * field.type.lanes);
    gt_spell_text(self, "}");
    return ok;
}

static bool add_declared(const gt_spelling *self, gt_declared declared, const uint8_t *bytes)
{
    bool ok = true;
    for (size_t i = 0; i < declared.count; i++)
        ok = ok && add_field(self,
                             i > 0                ? ", "
                             : declared.is_struct ? "{struct: ["
                                                  : "",
                             declared.fields[i], bytes);
    gt_spell_text(self, declared.is_struct ? "]}" : "");
    return ok;
}

/* Failing all else, as the words that it is made of. */
static void add_value(const gt_spelling *self, const gt_used_operand *operand,
                      const gt_parameter *parameter, gt_declared declared)
{
    const gt_type type = parameter->type;
    const size_t count = self->step->count, bytes = operand->is.bytes;
    bool ok = false;
    if (!parameter->typed && declared.count == 0 && bytes == sizeof(int32_t))
        ok = add_field(self, "", (gt_declared_field){{GT_INT, 1}, 1, 0}, operand->value);
    else if (!parameter->typed)
        ok = declared.bytes == bytes && add_declared(self, declared, operand->value);
    else if (gt_scalar_bytes(type.scalar) * type.lanes <= bytes)
        ok = type.lanes == 1 ? gt_spell_scalars(self, type.scalar, operand->value, 1)
                             : add_field(self, "", (gt_declared_field){type, 1, 0}, operand->value);
    if (ok)
        return;
    self->step->count = count;
    gt_spell_bits(self, operand->value, bytes);
}

static void add_sampler(const gt_spelling *self, gt_logged_sampler sampler)
{
    static const char *const modes[] = {"none", "clamp_to_edge", "clamp", "repeat",
                                        "mirrored_repeat"};
    gt_spell_text(self, gt_arena_format(self->arena,
                                        "{sampler: {filter: %s, addressing: %s, normalized: %s}}",
                                        sampler.linear ? "linear" : "nearest",
                                        modes[sampler.addressing % GT_COUNT(modes)],
                                        sampler.normalized ? "true" : "false"));
}

/* What is wrong with it, or NULL. */
static const char *add_argument(const gt_spelling *self, size_t index)
{
    static const uint8_t null[sizeof(void *)];
    const gt_used_operand *operand = &self->step->work->operands[index];
    const gt_parameter *parameter = gt_capture_parameter(self->captured, self->step->work, index);
    if (operand->is.kind == GT_OPERAND_MEMORY) {
        const gt_captured_buffer *buffer = &self->captured->items[0].buffers[self->bindings[index]];
        const bool is_cast = parameter->typed && parameter->type.scalar != buffer->scalar &&
                             !parameter->sign_unknown;
        gt_spell_piece(self, is_cast ? GT_PIECE_CAST_BUFFER : GT_PIECE_BUFFER, "",
                       (int64_t)self->bindings[index]);
    } else if (parameter->kind == GT_PARAMETER_POINTER || parameter->kind == GT_PARAMETER_IMAGE) {
        if (operand->value != NULL &&
            (operand->is.bytes != sizeof null || memcmp(operand->value, null, sizeof null) != 0))
            return "is memory whose making wasn't seen";
        gt_spell_text(self, "null");
    } else if (operand->is.kind == GT_OPERAND_SAMPLER) {
        add_sampler(self, operand->is.sampler);
    } else if (operand->is.kind == GT_OPERAND_NOTHING) {
        gt_spell_count(self, "{local: ", operand->is.bytes);
        gt_spell_text(self, "}");
    } else if (operand->is.bytes > GT_MAX_ARGUMENT_BYTES) {
        return "is a struct of over 1,024 bytes";
    } else {
        add_value(self, operand, parameter,
                  gt_capture_declared(self->captured, self->step->work, index));
    }
    return NULL;
}

static void add_sizes(const gt_spelling *self, const char *key, const uint64_t *sizes)
{
    const uint32_t dimensions = self->step->work->head->dimensions;
    gt_spell_text(self, gt_arena_format(self->arena, ", %s: %s", key, dimensions > 1 ? "[" : ""));
    for (size_t i = 0; i < dimensions; i++) {
        gt_spell_count(self, i > 0 ? ", " : "", sizes[i]);
        gt_piece *size = &self->step->pieces[self->step->count - 1];
        size->is_local_size = sizes == self->step->work->head->local;
        size->scales = sizes == self->step->work->head->global &&
                       (int64_t)i == self->captured->spec->batch_dimension;
    }
    gt_spell_text(self, dimensions > 1 ? "]" : "");
}

/* A whole number that the batch's dimension is, or was rounded up from, is taken for its bound. */
static void mark_bounds(const gt_spelling *self)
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
                        piece->number > size - group && strcmp(piece[-1].text, "{local: ") != 0;
}

static bool spell_launch(const gt_spelling *self, gt_error *error)
{
    const gt_work *work = self->step->work;
    const gt_logged *head = work->head;
    const gt_captured_kernel *kernel = &self->captured->kernels[work->kernel];
    gt_spell_text(self, gt_arena_format(self->arena, "kernel: %s, args: [",
                                        gt_draft_quote(self->arena, kernel->name)));
    for (size_t i = 0; i < work->count; i++) {
        gt_spell_text(self, i > 0 ? ", " : "");
        const char *fault = add_argument(self, i);
        if (fault != NULL)
            return GT_CANT_CAPTURE(error, "argument %zu of %s %s", i + 1, kernel->name, fault);
    }
    gt_spell_text(self, "]");
    mark_bounds(self);
    add_sizes(self, "global", head->global);
    if (head->local[0] > 0)
        add_sizes(self, "local", head->local);
    else if (kernel->local[0] != NULL && head->dimensions == 1)
        gt_spell_text(self, gt_arena_format(self->arena, ", local: %s", kernel->local[0]));
    else if (kernel->local[0] != NULL)
        gt_spell_text(self, gt_arena_format(self->arena, ", local: [%s, %s%s]", kernel->local[0],
                                            kernel->local[1] != NULL ? kernel->local[1] : "1",
                                            head->dimensions > 2 ? ", 1" : ""));
    if ((head->offset[0] | head->offset[1] | head->offset[2]) != 0)
        add_sizes(self, "offset", head->offset);
    if (head->bytes > 0)
        gt_spell_count(self, ", shared: ", head->bytes);
    return true;
}

bool gt_capture_spell_steps(gt_captured *self, gt_error *error)
{
    const gt_iteration *request = &self->items[0];
    self->moves = (gt_text){.arena = self->arena};
    self->steps = GT_NEW(self->arena, gt_step_text, request->count);
    for (size_t i = 0; i < request->count; i++) {
        const gt_spelling step = {self, self->arena, &self->steps[i], request->bindings[i]};
        self->steps[i].work = &request->works[i];
        if (!(request->works[i].head->kind == GT_LOGGED_LAUNCH ? spell_launch
                                                               : gt_spell_move)(&step, error))
            return false;
    }
    return true;
}
