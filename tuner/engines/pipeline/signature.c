/* Holds a step's arguments against its kernel's parameters: count, kind and element type. */
#include <string.h>

#include "base/text.h"
#include "engines/pipeline/session.h"

typedef struct pairing {
    gt_arena *arena;
    const gt_workload *workload;
    const gt_argument *argument;
    const gt_parameter *parameter;
    const char *subject; /* "parameter 2 of blend (float* out)" */
} pairing;

static const char *declaration(gt_arena *arena, const gt_parameter *parameter)
{
    const bool both = parameter->type_name[0] != '\0' && parameter->name[0] != '\0';
    if (parameter->type_name[0] == '\0' && parameter->name[0] == '\0')
        return "unnamed";
    return gt_arena_format(arena, "%s%s%s", parameter->type_name, both ? " " : "", parameter->name);
}

static gt_parameter_kind kind_given(const pairing *pair)
{
    switch (pair->argument->kind) {
    case GT_ARGUMENT_BUFFER:
        return pair->workload->buffers[pair->argument->buffer].image ? GT_PARAMETER_IMAGE
                                                                     : GT_PARAMETER_POINTER;
    case GT_ARGUMENT_NULL:
        return GT_PARAMETER_POINTER;
    case GT_ARGUMENT_LOCAL:
        return GT_PARAMETER_LOCAL;
    case GT_ARGUMENT_SAMPLER:
        return GT_PARAMETER_SAMPLER;
    default:
        return GT_PARAMETER_VALUE;
    }
}

/* The kind of image, other than a plain 2D or 3D one, that a type's name gives; or NULL. */
static const char *other_image_type(const char *type_name)
{
    static const char *const others[][2] = {
        {"image1d_", "a 1D image"},
        {"image2d_array_", "an array of images"},
        {"image2d_depth_", "a depth image"},
        {"image2d_msaa_", "a multi-sample image"},
    };
    for (size_t i = 0; i < GT_COUNT(others); i++) {
        if (strstr(type_name, others[i][0]) != NULL)
            return others[i][1];
    }
    return NULL;
}

static bool check_kind(const pairing *pair, gt_error *error)
{
    static const char *const kinds[] = {
        [GT_PARAMETER_POINTER] = "a buffer",
        [GT_PARAMETER_IMAGE] = "an image",
        [GT_PARAMETER_LOCAL] = "local memory, {local: BYTES}",
        [GT_PARAMETER_SAMPLER] = "a sampler, {sampler: ...}",
        [GT_PARAMETER_VALUE] = "a value",
    };
    const gt_parameter_kind wanted = pair->parameter->kind;
    const gt_parameter_kind given = kind_given(pair);
    const char *other = other_image_type(pair->parameter->type_name);
    if (wanted == GT_PARAMETER_IMAGE && other != NULL)
        return GT_FAIL_AT(error, pair->argument->position,
                          "%s takes %s, but a workload's images are plain 2D or 3D ones",
                          pair->subject, other);
    const bool is_3d = strstr(pair->parameter->type_name, "image3d_t") != NULL;
    const bool is_2d = strstr(pair->parameter->type_name, "image2d_t") != NULL;
    if (wanted == GT_PARAMETER_IMAGE && given == wanted &&
        (pair->workload->buffers[pair->argument->buffer].depth != NULL ? is_2d : is_3d))
        return GT_FAIL_AT(error, pair->argument->position, "%s takes %s", pair->subject,
                          is_3d ? "a 3D image, so give this one a depth"
                                : "a 2D image, but this one has a depth");
    if (wanted == GT_PARAMETER_UNKNOWN || wanted == given)
        return true;
    return GT_FAIL_AT(error, pair->argument->position, "%s takes %s, but this is %s", pair->subject,
                      kinds[wanted], kinds[given]);
}

static bool same_scalar(const gt_parameter *parameter, gt_scalar given)
{
    const gt_scalar wanted = parameter->type.scalar;
    return wanted == given ||
           (parameter->sign_unknown && !gt_scalar_is_real(wanted) && !gt_scalar_is_real(given) &&
            gt_scalar_bytes(wanted) == gt_scalar_bytes(given));
}

/* A buffer of floats may be read as float4, so only the scalars of a pointer must agree. */
static bool check_type(const pairing *pair, gt_error *error)
{
    const gt_argument *argument = pair->argument;
    const gt_parameter *parameter = pair->parameter;
    if (argument->kind == GT_ARGUMENT_EXPR && (!parameter->typed || parameter->type.lanes > 1))
        return GT_FAIL_AT(error, argument->position,
                          "%s is no plain number, so give this value's type by hand, like "
                          "{float: 0.5}, {uint2: [w, h]} or {struct: [{int: n}, {float: 0.5}]}",
                          pair->subject);
    if (!parameter->typed || argument->cast)
        return true;
    if (argument->kind == GT_ARGUMENT_BUFFER && parameter->kind == GT_PARAMETER_POINTER) {
        const gt_buffer *buffer = &pair->workload->buffers[argument->buffer];
        return same_scalar(parameter, buffer->type.scalar) ||
               GT_FAIL_AT(error, argument->position, "%s points to %s, but '%s' holds %s",
                          pair->subject, gt_type_name(pair->arena, parameter->type), buffer->name,
                          gt_type_name(pair->arena, buffer->type));
    }
    if (argument->kind != GT_ARGUMENT_TYPED && argument->kind != GT_ARGUMENT_STRUCT)
        return true;
    const gt_type given = argument->fields[0].type;
    const bool is_struct = argument->kind == GT_ARGUMENT_STRUCT;
    return (!is_struct && same_scalar(parameter, given.scalar) &&
            parameter->type.lanes == given.lanes) ||
           GT_FAIL_AT(error, argument->position, "%s takes %s, but this is %s", pair->subject,
                      gt_type_name(pair->arena, parameter->type),
                      is_struct ? "a struct" : gt_type_name(pair->arena, given));
}

static bool fail_count(const gt_step *step, const gt_signature *signature, gt_arena *arena,
                       gt_error *error)
{
    gt_text list = {.arena = arena};
    for (size_t i = 0; i < signature->count; i++)
        gt_text_format(&list, "%s%s", i > 0 ? ", " : "",
                       declaration(arena, &signature->parameters[i]));
    return GT_FAIL_AT(error, step->position, "%s(%s) takes %zu argument%s, but `args` has %zu",
                      step->kernel, gt_text_string(&list), signature->count,
                      signature->count == 1 ? "" : "s", step->argument_count);
}

bool gt_signature_check(const gt_workload *workload, const gt_step *step,
                        const gt_signature *signature, gt_arena *arena, gt_error *error)
{
    static const gt_parameter unknown = {GT_PARAMETER_UNKNOWN, .name = "", .type_name = ""};
    if (signature->known && signature->count != step->argument_count)
        return fail_count(step, signature, arena, error);
    for (size_t i = 0; i < step->argument_count; i++) {
        const gt_parameter *parameter = signature->known ? &signature->parameters[i] : &unknown;
        const pairing pair = {
            .arena = arena,
            .workload = workload,
            .argument = &step->arguments[i],
            .parameter = parameter,
            .subject = gt_arena_format(arena, "parameter %zu of %s (%s)", i + 1, step->kernel,
                                       declaration(arena, parameter)),
        };
        if (!check_kind(&pair, error) || !check_type(&pair, error))
            return false;
    }
    return true;
}
