/* Kernels: their signatures and arguments. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "engines/opencl/image_calls.h"
#include "engines/opencl/internal.h"
#include "engines/opencl/source.h"

static void fail_no_kernel(cl_program program, const char *name, gt_error *error)
{
    gt_arena arena = {0};
    char *list = gt_cl_kernel_names(&arena, program);
    const char **names = NULL;
    size_t count = 0;
    while (list != NULL && list[0] != '\0')
        *GT_PUSH(&arena, names, count) = strsep(&list, ";");
    gt_text all = {.arena = &arena};
    for (size_t i = 0; i < count; i++)
        gt_text_add_listed(&all, names[i], i, count, "and");
    const char *nearest = gt_text_nearest(name, names, count);
    gt_error_set(error, GT_ERROR_INPUT, "the source has no kernel '%s'.", name);
    if (nearest != NULL)
        gt_error_append(error, " Did you mean '%s'?", nearest);
    else if (count > 0)
        gt_error_append(error, " It has %s.", gt_text_string(&all));
    gt_arena_release(&arena);
}

static gt_kernel *create_kernel(gt_device *device, cl_program program, const char *name,
                                gt_error *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(program, name, &status);
    if (!gt_cl_check(status, "clCreateKernel", error)) {
        if (status == CL_INVALID_KERNEL_NAME)
            fail_no_kernel(program, name, error);
        return NULL;
    }
    gt_kernel *kernel = gt_object_new(sizeof *kernel);
    kernel->device = device;
    kernel->handle = handle;
    kernel->name = gt_arena_copy(&kernel->arena, name);
    return kernel;
}

gt_kernel *gt_cl_kernel_new(gt_program *program, const char *name, gt_error *error)
{
    const gt_cl_unit *unit = gt_cl_unit_of(program, &name, error);
    return unit != NULL ? create_kernel(program->device, unit->handle, name, error) : NULL;
}

gt_kernel *gt_cl_empty_kernel_new(gt_device *device, gt_error *error)
{
    if (device->empty == NULL)
        device->empty = gt_cl_compile(device, "__kernel void empty(void) {}", "", error);
    return device->empty != NULL ? create_kernel(device, device->empty, "empty", error) : NULL;
}

void gt_cl_kernel_free(gt_kernel *kernel)
{
    if (kernel == NULL)
        return;
    clReleaseKernel(kernel->handle);
    for (size_t i = 0; i < kernel->sampler_count; i++)
        clReleaseSampler(kernel->samplers[i]);
    gt_object_free(kernel);
}

typedef struct argument_query {
    cl_kernel kernel;
    cl_uint index;
    cl_int failure;
} argument_query;

/* A driver may have nothing to tell. But its running out of resources isn't the workload's fault.
 */
static bool ask(argument_query *query, cl_kernel_arg_info what, void *place, size_t size)
{
    const cl_int status = clGetKernelArgInfo(query->kernel, query->index, what, size, place, NULL);
    if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
        query->failure = status;
    return status == CL_SUCCESS;
}

static const char *argument_text(gt_arena *arena, argument_query *query, cl_kernel_arg_info what)
{
    char text[256] = "";
    return ask(query, what, text, sizeof text - 1) ? gt_text_clean(arena, text, strlen(text)) : "";
}

/* Drivers spell a type as the source does or in short: "unsigned int*", "uint *". */
static bool parse_type_name(gt_arena *arena, const char *name, gt_type *type)
{
    const char *prefix = "unsigned ";
    const bool spelled_out = strncmp(name, prefix, strlen(prefix)) == 0;
    name += spelled_out ? strlen(prefix) : 0;
    const size_t length = strcspn(name, " *");
    if (name[length + strspn(name + length, " *")] != '\0')
        return false;
    return gt_type_parse(
        gt_arena_format(arena, "%s%.*s", spelled_out ? "u" : "", (int)length, name), type);
}

static gt_parameter describe_parameter(gt_arena *arena, argument_query *query)
{
    gt_parameter parameter = {
        .kind = GT_PARAMETER_UNKNOWN,
        .name = argument_text(arena, query, CL_KERNEL_ARG_NAME),
        .type_name = argument_text(arena, query, CL_KERNEL_ARG_TYPE_NAME),
    };
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    if (!ask(query, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &space, sizeof space))
        return parameter;
    ask(query, CL_KERNEL_ARG_TYPE_QUALIFIER, &qualifiers, sizeof qualifiers);
    ask(query, CL_KERNEL_ARG_ACCESS_QUALIFIER, &access, sizeof access);
    const bool is_pointer = strchr(parameter.type_name, '*') != NULL;
    if (!is_pointer && (strstr(parameter.type_name, "image2d_t") != NULL ||
                        (access != CL_KERNEL_ARG_ACCESS_NONE && access != 0)))
        parameter.kind = GT_PARAMETER_IMAGE;
    else if (strcmp(parameter.type_name, "sampler_t") == 0)
        parameter.kind = GT_PARAMETER_SAMPLER;
    else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        parameter.kind = GT_PARAMETER_LOCAL;
    else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
        parameter.kind = GT_PARAMETER_VALUE;
    else
        parameter.kind = GT_PARAMETER_POINTER;
    parameter.typed = parse_type_name(arena, parameter.type_name, &parameter.type);
    parameter.read_only =
        (parameter.kind == GT_PARAMETER_IMAGE && access == CL_KERNEL_ARG_ACCESS_READ_ONLY) ||
        space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    return parameter;
}

bool gt_cl_signature(gt_program *program, const char *name, gt_arena *arena,
                     gt_signature *signature, gt_error *error)
{
    gt_kernel *kernel = gt_cl_kernel_new(program, name, error);
    if (kernel == NULL)
        return false;
    cl_uint count = 0;
    const cl_int status =
        clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    *signature = (gt_signature){true, GT_NEW(arena, gt_parameter, count), count};
    argument_query query = {kernel->handle, 0, CL_SUCCESS};
    for (; query.index < count; query.index++)
        signature->parameters[query.index] = describe_parameter(arena, &query);
    gt_cl_kernel_free(kernel);
    return gt_cl_check(status, "clGetKernelInfo", error) &&
           gt_cl_check(query.failure, "clGetKernelArgInfo", error);
}

/* Which sections of the text count is only asked where it matters, since that takes a build. */
static gt_cl_misfit find_misfit(gt_program *program, gt_arena *arena, const gt_build *build,
                                const char *name, size_t index, gt_scalar scalar)
{
    gt_cl_source source;
    gt_error ignored;
    if (gt_source_is_binary(build->kernels->sources[0]) ||
        !gt_cl_source_join(&source, arena, build, &ignored))
        return (gt_cl_misfit){0};
    gt_cl_code code = gt_cl_code_read(arena, source.text, build->kernels, NULL);
    const gt_cl_misfit misfit = gt_cl_find_misfit(&code, name, index, scalar);
    if (misfit.call == NULL || code.section_count == 0)
        return misfit;
    const char *live =
        gt_cl_kernels_in(program->device, arena, gt_text_string(&code.outline), build->kernels);
    code = gt_cl_code_read(arena, source.text, build->kernels, live);
    return gt_cl_find_misfit(&code, name, index, scalar);
}

bool gt_cl_check_image(gt_program *program, const gt_build *build, const char *name, size_t index,
                       gt_scalar scalar, gt_error *error)
{
    const gt_cl_unit *unit = gt_cl_unit_of(program, &name, error);
    if (unit == NULL)
        return false;
    const gt_build own = gt_cl_unit_build(build, (size_t)(unit - program->units));
    gt_arena arena = {0};
    const gt_cl_misfit misfit = find_misfit(program, &arena, &own, name, index, scalar);
    gt_arena_release(&arena);
    return misfit.call == NULL || misfit.also_suitable ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "%s calls %s on it, which gives undefined values%s. Change the image's type, or "
                   "call %s",
                   name, misfit.call,
                   gt_scalar_is_real(scalar)
                       ? ""
                       : ": integer channels are not normalized unless it has `normalized: true`",
                   misfit.suitable);
}

static cl_int set_sampler(gt_kernel *kernel, uint32_t index, const gt_sampler *sampler)
{
    static const cl_addressing_mode modes[] = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                               CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                               CL_ADDRESS_MIRRORED_REPEAT};
    cl_int status = CL_SUCCESS;
    cl_sampler handle =
        clCreateSampler(kernel->device->context, sampler->normalized, modes[sampler->addressing],
                        sampler->linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    if (status != CL_SUCCESS)
        return status;
    *GT_PUSH(&kernel->arena, kernel->samplers, kernel->sampler_count) = handle;
    return clSetKernelArg(kernel->handle, index, sizeof(cl_sampler), &handle);
}

bool gt_cl_kernel_set(gt_kernel *kernel, uint32_t index, const gt_kernel_argument *argument,
                      gt_error *error)
{
    cl_int status = CL_SUCCESS;
    if (argument->memory != NULL) {
        status = clSetKernelArg(kernel->handle, index, sizeof(cl_mem), &argument->memory->handle);
    } else if (argument->sampler != NULL) {
        status = set_sampler(kernel, index, argument->sampler);
    } else {
        status = clSetKernelArg(kernel->handle, index, argument->length, argument->bytes);
        kernel->local_size_checked = kernel->local_size_checked && argument->bytes != NULL;
    }
    if (status == CL_INVALID_ARG_SIZE && argument->bytes != NULL)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "this argument has %zu bytes, and the kernel's parameter has another size",
                       argument->length);
    return gt_cl_check(status, "clSetKernelArg", error);
}

/* Some drivers abort, rather than refuse, when a launch needs more than there is. */
bool gt_cl_kernel_check_local_size(gt_kernel *kernel, gt_error *error)
{
    cl_ulong bytes = 0;
    const cl_int status = clGetKernelWorkGroupInfo(
        kernel->handle, kernel->device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    if (status == CL_SUCCESS && bytes > kernel->device->local_bytes)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                       "%s needs more local memory than the device's %" PRIu64 " bytes",
                       kernel->name, (uint64_t)kernel->device->local_bytes);
    kernel->local_size_checked = true;
    return true;
}
