/* Names things after the program's kernels and their parameters. */
#include <ctype.h>
#include <stdio.h>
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

/* Drivers leave a typedef as it is. This finds one that is plain, and has one meaning in all the
 * text. */
static bool find_typedef(gt_arena *arena, const char *text, const char *type_name, gt_type *type)
{
    const size_t length = strcspn(type_name, " *");
    size_t found = 0;
    for (const char *at = text; (at = strstr(at, "typedef")) != NULL; at++) {
        char given[LONGEST_NAME], name[LONGEST_NAME];
        gt_type meant;
        if (sscanf(gt_arena_slice(arena, at, strcspn(at, ";")), "typedef %39s %39s", given, name) !=
                2 ||
            strlen(name) != length || strncmp(name, type_name, length) != 0)
            continue;
        if (!gt_type_parse(given, &meant) || (found++ > 0 && meant.scalar != type->scalar))
            return false;
        *type = meant;
    }
    return found > 0;
}

static void take_type(const gt_captured *self, const gt_work *work, const gt_parameter *parameter,
                      gt_captured_buffer *buffer)
{
    const gt_text *text = &self->programs[self->kernels[work->kernel].program].text;
    gt_type type = parameter->type;
    if (parameter->kind != GT_PARAMETER_POINTER ||
        !(parameter->typed ||
          find_typedef(self->arena, gt_text_string(text), parameter->type_name, &type)) ||
        buffer->is.bytes % gt_scalar_bytes(type.scalar) != 0)
        return;
    buffer->scalar = type.scalar;
    buffer->is_typed = true;
}

/* An output is best known by the last kernel that has it, and any other buffer by the first. */
static void describe(const gt_captured *self, size_t buffer)
{
    const gt_iteration *request = &self->items[0];
    gt_captured_buffer *own = &request->buffers[buffer];
    for (size_t step = 0; step < request->count; step++) {
        const size_t at = own->is_output ? step : request->count - 1 - step;
        const gt_work *work = &request->works[at];
        for (size_t i = 0; work->head->kind == GT_LOGGED_LAUNCH && i < work->count; i++) {
            if (work->operands[i].is.kind != GT_OPERAND_MEMORY ||
                request->bindings[at][i] != buffer)
                continue;
            const gt_parameter *parameter = gt_capture_parameter(self, work, i);
            own->name = parameter->name[0] != '\0'
                            ? parameter->name
                            : gt_arena_format(self->arena, "%s_%zu",
                                              self->kernels[work->kernel].stem, i + 1);
            take_type(self, work, parameter, own);
        }
    }
}

void gt_capture_name_buffers(gt_captured *self)
{
    for (size_t i = 0; i < self->items[0].buffer_count; i++) {
        gt_captured_buffer *buffer = &self->items[0].buffers[i];
        gt_type type;
        buffer->name = "buffer";
        buffer->scalar = buffer->is.bytes % sizeof(uint32_t) == 0 ? GT_UINT : GT_UCHAR;
        describe(self, i);
        if (gt_type_parse(buffer->is.image.type, &type)) {
            buffer->scalar = type.scalar;
            buffer->is_typed = true;
        }
        buffer->name = gt_capture_take_name(self, buffer->name);
    }
}
