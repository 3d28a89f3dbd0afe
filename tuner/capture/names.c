/* Names things after the program's kernels and their parameters. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "capture/captured.h"
#include "engines/cuda/code.h"

enum {
    LONGEST_NAME = 40
};

static bool is_taken(const gt_captured *self, const char *name)
{
    static const char *const reserved[] = {
        "i",    "true", "false", "null", "copy",     "cores",    "item",
        "pass", "len",  "min",   "max",  "abs",      "exp",      "pow",
        "sqrt", "log2", "floor", "ceil", "ceil_div", "round_up", "moves"};
    for (size_t i = 0; i < GT_COUNT(reserved); i++) {
        if (strcasecmp(name, reserved[i]) == 0)
            return true;
    }
    for (size_t i = 0; i < self->names.count; i++) {
        if (strcasecmp(name, self->names.items[i].string) == 0)
            return true;
    }
    return gt_knob_find(name) != NULL ||
           (strncmp(name, "pass", 4) == 0 && isdigit((unsigned char)name[4]));
}

const char *gt_capture_take_name(gt_captured *self, const char *wanted)
{
    char *stem = gt_arena_format(self->arena, "%s%.*s",
                                 isalpha((unsigned char)wanted[0]) || wanted[0] == '_' ? "" : "_",
                                 LONGEST_NAME, wanted);
    for (char *at = stem; *at != '\0'; at++)
        *at = isascii(*at) && isalnum(*at) ? *at : '_';
    const char *name = stem;
    for (int number = 2; is_taken(self, name); number++)
        name = gt_arena_format(self->arena, "%s_%d", stem, number);
    gt_values_add(self->arena, &self->names, gt_string(name));
    return name;
}

const char *gt_kernel_plain_name(gt_arena *arena, const char *symbol)
{
    gt_cuda_entry entry = {symbol, .name = symbol};
    gt_cuda_read_symbol(arena, &entry);
    return gt_text_clean(arena, entry.name, strlen(entry.name));
}

const char *gt_work_title(gt_arena *arena, const gt_work *work)
{
    return work->head->kind == GT_LOGGED_LAUNCH
               ? gt_kernel_plain_name(arena, gt_logged_name(work->head))
               : gt_logged_function(work->head);
}

const gt_parameter *gt_capture_parameter(const gt_captured *self, const gt_work *work,
                                         size_t operand)
{
    static const gt_parameter unknown = {GT_PARAMETER_UNKNOWN, .name = "", .type_name = ""};
    if (work->head->kind != GT_LOGGED_LAUNCH)
        return &unknown;
    const gt_signature *signature = &self->kernels[work->kernel].signature;
    return operand < signature->count ? &signature->parameters[operand] : &unknown;
}

gt_declared gt_capture_declared(const gt_captured *self, const gt_work *work, size_t operand)
{
    const gt_declared *all = self->kernels[work->kernel].declared;
    return all != NULL ? all[operand] : (gt_declared){0};
}

/* A struct of one scalar, such as a complex number, counts as that. */
static void take_type(const gt_captured *self, const gt_work *work, size_t operand,
                      gt_captured_buffer *buffer)
{
    const gt_parameter *parameter = gt_capture_parameter(self, work, operand);
    const gt_declared declared =
        parameter->typed ? (gt_declared){&(gt_declared_field){parameter->type, 1, 0}, .count = 1}
                         : gt_capture_declared(self, work, operand);
    bool fits = parameter->kind == GT_PARAMETER_POINTER && declared.count > 0;
    for (const gt_declared_field *one = declared.fields;
         fits && one < declared.fields + declared.count; one++)
        fits = one->type.scalar == declared.fields->type.scalar &&
               buffer->is.bytes % gt_scalar_bytes(one->type.scalar) == 0;
    buffer->scalar = fits ? declared.fields->type.scalar : buffer->scalar;
    buffer->is_typed = buffer->is_typed || fits;
}

typedef struct naming {
    const char *kernel;
    const char *parameter;
} naming;

/* An output is best known by the last kernel that has it, and any other buffer by the first. */
static naming describe(const gt_captured *self, size_t buffer)
{
    const gt_iteration *request = &self->items[0];
    gt_captured_buffer *own = &request->buffers[buffer];
    naming found = {NULL, own->is.image.channels > 0 ? "image" : "buffer"};
    for (size_t step = 0; step < request->count; step++) {
        const size_t at = own->is_output ? step : request->count - 1 - step;
        const gt_work *work = &request->works[at];
        for (size_t i = 0; work->head->kind == GT_LOGGED_LAUNCH && i < work->count; i++) {
            if (work->operands[i].is.kind != GT_OPERAND_MEMORY ||
                request->bindings[at][i] != buffer)
                continue;
            take_type(self, work, i, own);
            const char *kernel = self->kernels[work->kernel].stem;
            const char *name = gt_capture_parameter(self, work, i)->name;
            if (found.kernel == NULL || !own->is_output || own->upload == NULL)
                found = (naming){
                    kernel,
                    name[0] != '\0' ? name : gt_arena_format(self->arena, "%s_%zu", kernel, i + 1)};
        }
    }
    return found;
}

/* The kernel's name tells apart those of several kernels' parameters that are called alike. */
static const char *name_among(gt_arena *arena, const naming *all, size_t count, naming own)
{
    for (size_t i = 0; own.kernel != NULL && i < count; i++) {
        if (all[i].kernel != NULL && strcmp(all[i].parameter, own.parameter) == 0 &&
            strcmp(all[i].kernel, own.kernel) != 0)
            return gt_arena_format(arena, "%.24s_%s", own.kernel, own.parameter);
    }
    return own.parameter;
}

void gt_capture_name_buffers(gt_captured *self)
{
    const gt_iteration *request = &self->items[0];
    naming *names = GT_NEW(self->arena, naming, request->buffer_count);
    for (size_t i = 0; i < request->buffer_count; i++) {
        gt_captured_buffer *buffer = &request->buffers[i];
        gt_type type;
        buffer->scalar = buffer->is.bytes % sizeof(uint32_t) == 0 ? GT_UINT : GT_UCHAR;
        names[i] = describe(self, i);
        if (gt_type_parse(buffer->is.image.type, &type)) {
            buffer->scalar = type.scalar;
            buffer->is_typed = true;
        }
    }
    for (size_t i = 0; i < request->buffer_count; i++)
        request->buffers[i].name = gt_capture_take_name(
            self, name_among(self->arena, names, request->buffer_count, names[i]));
}
