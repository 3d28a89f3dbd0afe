/* Works out the buffers of a stretch of work. Memory becomes a new buffer when it is uploaded to,
 * and when it is written after a download, since a request has all its copies at its ends. */
#include <xxhash.h>

#include "capture/captured.h"
#include "capture/period.h"
#include "program/table.h"

enum {
    MOST_BUFFERS = 1000 /* the keys of a map in YAML */
};

typedef struct walk {
    gt_iteration *iteration;
    gt_recorded *log;
    bool all_results;
} walk;

static bool may_write(const walk *self, const gt_work *work, size_t operand)
{
    return work->head->kind == GT_LOGGED_LAUNCH
               ? self->log->kernels[work->kernel].may_write[operand]
               : operand == 0;
}

static gt_captured_buffer *latest_buffer(const gt_iteration *iteration, const gt_operand *operand)
{
    for (size_t i = iteration->buffer_count; i-- > 0;) {
        if (gt_operands_coincide(&iteration->buffers[i].is, operand))
            return &iteration->buffers[i];
    }
    return NULL;
}

static gt_captured_buffer *add_buffer(const walk *self, const gt_work *work, size_t index)
{
    const gt_used_operand *operand = &work->operands[index];
    gt_iteration *iteration = self->iteration;
    gt_captured_buffer *added =
        GT_PUSH(self->log->arena, iteration->buffers, iteration->buffer_count);
    *added =
        (gt_captured_buffer){operand->is,
                             work,
                             index,
                             operand->upload,
                             .upload_bytes = operand->upload_bytes,
                             .is_overwritten = work->head->kind != GT_LOGGED_LAUNCH && index == 0 &&
                                               work->head->bytes == operand->is.bytes,
                             .is_read_first = !may_write(self, work, index)};
    return added;
}

static size_t bind(const walk *self, const gt_work *work, size_t index)
{
    const gt_used_operand *operand = &work->operands[index];
    const bool writes = may_write(self, work, index);
    gt_captured_buffer *buffer = latest_buffer(self->iteration, &operand->is);
    if (buffer == NULL || operand->upload != NULL || (buffer->download != NULL && writes))
        buffer = add_buffer(self, work, index);
    buffer->is_written = buffer->is_written || writes;
    buffer->is_read_first = buffer->is_read_first && !(writes && buffer->first_work == work);
    if (operand->download != NULL) {
        buffer->download = operand->download;
        buffer->download_bytes += operand->download_bytes;
        buffer->result = operand->result;
    } else if (writes) {
        buffer->result = operand->is.after;
    }
    buffer->is_output = self->all_results ? buffer->is_written : buffer->download != NULL;
    return (size_t)(buffer - self->iteration->buffers);
}

static bool add_work(const walk *self, const gt_work *work, size_t *bindings, gt_error *error)
{
    gt_iteration *iteration = self->iteration;
    const gt_logged *head = work->head;
    if (head->kind == GT_LOGGED_OTHER)
        return GT_CANT_CAPTURE(error, "it calls %s%s%s, which a workload has no step for",
                               gt_logged_function(head), gt_logged_name(head)[0] != '\0' ? " " : "",
                               gt_logged_name(head));
    iteration->wiring = gt_key(iteration->wiring, gt_work_shape(work));
    iteration->values = XXH3_64bits_withSeed(head->offset, sizeof head->offset, iteration->values);
    for (size_t i = 0; i < work->count; i++) {
        const gt_used_operand *operand = &work->operands[i];
        if (operand->is.kind == GT_OPERAND_FOREIGN)
            return GT_CANT_CAPTURE(
                error,
                "argument %zu of %s is memory of a kind that a workload can't have: "
                "shared with the host, or an image of another type or format",
                i + 1, gt_work_title(self->log->arena, work));
        if (operand->value != NULL)
            iteration->values =
                XXH3_64bits_withSeed(operand->value, operand->is.bytes, iteration->values);
        bindings[i] = operand->is.kind == GT_OPERAND_MEMORY ? bind(self, work, i) : 0;
        iteration->wiring = gt_key(iteration->wiring, bindings[i]);
        if (iteration->buffer_count > MOST_BUFFERS)
            return GT_CANT_CAPTURE(error, "a request would have more than %d buffers",
                                   MOST_BUFFERS);
    }
    return true;
}

static bool check_buffer(const walk *self, gt_captured_buffer *buffer, gt_error *error)
{
    for (const gt_captured_buffer *other = self->iteration->buffers; other < buffer; other++) {
        if (gt_operands_overlap(&buffer->is, &other->is) &&
            !gt_operands_coincide(&buffer->is, &other->is) &&
            (buffer->is_written || other->is_written))
            return GT_CANT_CAPTURE(
                error,
                "argument %zu of %s and argument %zu of %s are parts of one buffer "
                "that overlap, and one of them is written",
                other->first_operand + 1, gt_work_title(self->log->arena, other->first_work),
                buffer->first_operand + 1, gt_work_title(self->log->arena, buffer->first_work));
    }
    buffer->start = gt_recorded_part(self->log, &buffer->is, buffer->is.before);
    buffer->end = gt_recorded_part(self->log, &buffer->is, buffer->result);
    return ((buffer->is_overwritten || buffer->start != NULL) &&
            (!buffer->is_output || buffer->end != NULL)) ||
           GT_FAIL(error, GT_ERROR_MISSING,
                   "the memory of %s couldn't be read, as happens while a user event is unset or a "
                   "stream is being captured",
                   gt_work_title(self->log->arena, buffer->first_work));
}

bool gt_iteration_init(gt_iteration *iteration, gt_recorded *log, const gt_work *works,
                       size_t count, bool all_results, gt_error *error)
{
    const walk self = {iteration, log, all_results};
    *iteration = (gt_iteration){works, count, .bindings = GT_NEW(log->arena, size_t *, count)};
    for (size_t i = 0; i < count; i++) {
        iteration->bindings[i] = GT_NEW(log->arena, size_t, works[i].count);
        if (!add_work(&self, &works[i], iteration->bindings[i], error))
            return false;
    }
    bool has_output = false;
    for (size_t i = 0; i < iteration->buffer_count; i++) {
        if (!check_buffer(&self, &iteration->buffers[i], error))
            return false;
        has_output = has_output || iteration->buffers[i].is_output;
    }
    return has_output ||
           GT_CANT_CAPTURE(error, "%s changes no memory, so there is nothing to verify",
                           gt_work_title(log->arena, works));
}
