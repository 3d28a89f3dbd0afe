/* Builds a workload's sources into one program. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "engines/opencl/internal.h"
#include "engines/opencl/source.h"

static void fail_with_log(const gt_device *device, cl_program program, cl_int status,
                          gt_error *error)
{
    gt_arena arena = {0};
    size_t length = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = GT_NEW(&arena, char, length + 1);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, length, log, NULL);
    length = strlen(log);
    while (length > 0 && strchr("\n ", log[length - 1]) != NULL)
        log[--length] = '\0';
    /* Warnings mustn't push the first error out of a message of limited size. */
    const char *first = strstr(log, "error");
    if (first != NULL && first - log > GT_ERROR_BYTES / 2) {
        const char *line = memrchr(log, '\n', (size_t)(first - log));
        log += line != NULL ? line + 1 - log : 0;
    }
    gt_cl_set_error(status, "clBuildProgram", error);
    if (status == CL_BUILD_PROGRAM_FAILURE && length > 0)
        gt_error_set(error, GT_ERROR_BUILD, "%s", log);
    else if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS)
        gt_error_set(error, GT_ERROR_BUILD, "error: %s\n%s", error->message, log);
    gt_arena_release(&arena);
}

static cl_program finish_program(gt_device *device, cl_program program, const char *options,
                                 gt_error *error)
{
    const cl_int status = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;
    fail_with_log(device, program, status, error);
    clReleaseProgram(program);
    return NULL;
}

cl_program gt_cl_compile(gt_device *device, const char *source, const char *options,
                         gt_error *error)
{
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    return gt_cl_check(status, "clCreateProgramWithSource", error)
               ? finish_program(device, program, options, error)
               : NULL;
}

static cl_program load_binary(gt_device *device, gt_bytes binary, const char *options,
                              gt_error *error)
{
    cl_int status = CL_SUCCESS;
    const unsigned char *bytes = (const unsigned char *)binary.data;
    cl_program program = clCreateProgramWithBinary(device->context, 1, &device->id, &binary.length,
                                                   &bytes, NULL, &status);
    return gt_cl_check(status, "clCreateProgramWithBinary", error)
               ? finish_program(device, program, options, error)
               : NULL;
}

/* Drivers disagree on quoting, so a folder with a space or quote is named through a descriptor. */
static const char *option_text(gt_arena *arena, const gt_kernels *kernels, int *folders)
{
    gt_text text = {.arena = arena};
    gt_text_add(&text, "-cl-kernel-arg-info");
    for (size_t i = 0; i < kernels->option_count; i++) {
        const char *option = kernels->options[i];
        const bool awkward = strncmp(option, "-I", 2) == 0 && strpbrk(option, " \t\"'\\") != NULL;
        folders[i] = awkward ? open(option + 2, O_RDONLY | O_DIRECTORY) : -1;
        if (folders[i] >= 0)
            gt_text_format(&text, " -I/proc/self/fd/%d", folders[i]);
        else if (!awkward)
            gt_text_format(&text, " %s", option);
    }
    return gt_text_string(&text);
}

static void close_folders(const gt_kernels *kernels, const int *folders)
{
    for (size_t i = 0; i < kernels->option_count; i++) {
        if (folders[i] >= 0)
            close(folders[i]);
    }
}

char *gt_cl_kernel_names(gt_arena *arena, cl_program program)
{
    size_t length = 0;
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &length);
    char *names = GT_NEW(arena, char, length + 1);
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, length, names, NULL);
    return names;
}

const char *gt_cl_kernels_in(gt_device *device, gt_arena *arena, const char *source,
                             const gt_kernels *options)
{
    int *folders = GT_NEW(arena, int, options->option_count);
    gt_error ignored;
    cl_program program =
        gt_cl_compile(device, source, option_text(arena, options, folders), &ignored);
    close_folders(options, folders);
    if (program == NULL)
        return NULL;
    const char *names = gt_cl_kernel_names(arena, program);
    clReleaseProgram(program);
    return names;
}

static cl_program compile_sources(gt_device *device, gt_arena *arena, const gt_build *build,
                                  const char *options, gt_error *error)
{
    gt_cl_source source;
    if (!gt_cl_source_join(&source, arena, build, error))
        return NULL;
    cl_program program = gt_cl_compile(device, source.text, options, error);
    if (program == NULL)
        gt_error_set(error, error->kind, "%s", gt_cl_source_locate(&source, arena, error->message));
    return program;
}

/* From source, unless there is a binary. */
static gt_program *make_program(gt_device *device, const gt_build *build, const gt_bytes *binary,
                                gt_error *error)
{
    gt_arena arena = {0};
    int *folders = GT_NEW(&arena, int, build->kernels->option_count);
    const char *options = option_text(&arena, build->kernels, folders);
    cl_program handle = binary != NULL ? load_binary(device, *binary, options, error)
                                       : compile_sources(device, &arena, build, options, error);
    close_folders(build->kernels, folders);
    gt_arena_release(&arena);
    if (handle == NULL)
        return NULL;
    gt_program *program = gt_object_new(sizeof *program);
    program->device = device;
    program->handle = handle;
    return program;
}

gt_program *gt_cl_program_new(gt_device *device, const gt_build *build, gt_error *error)
{
    return make_program(device, build, NULL, error);
}

gt_program *gt_cl_program_load(gt_device *device, const gt_build *build, gt_bytes serial,
                               gt_error *error)
{
    return make_program(device, build, &serial, error);
}

bool gt_cl_program_save(gt_program *program, gt_text *serial, gt_error *error)
{
    size_t length = 0;
    cl_int status =
        clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL);
    if (status == CL_SUCCESS && length == 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the driver gives out no binaries");
    char *binary = GT_NEW(serial->arena, char, length + 1);
    if (status == CL_SUCCESS)
        status = clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof binary,
                                  (void *)&binary, NULL);
    gt_text_add_bytes(serial, binary, length);
    return gt_cl_check(status, "clGetProgramInfo", error);
}

void gt_cl_program_free(gt_program *program)
{
    if (program == NULL)
        return;
    clReleaseProgram(program->handle);
    gt_object_free(program);
}
