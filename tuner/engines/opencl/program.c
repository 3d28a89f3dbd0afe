/* Builds a workload's sources into one program. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/text.h"
#include "engines/opencl/internal.h"

enum {
    SOURCE_LIMIT_BYTES = 64 << 20
};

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

/* The #line makes the compiler's log name the user's file and line. */
static bool add_source(gt_text *text, const char *path, gt_error *error)
{
    gt_bytes content = {0};
    if (!gt_file_read_text(text->arena, path, SOURCE_LIMIT_BYTES, &content, error))
        return false;
    char *name = gt_arena_copy(text->arena, gt_path_name(path));
    for (char *at = name; (at = strpbrk(at, "\"\\\n")) != NULL;)
        *at = '?';
    gt_text_format(text, "#line 1 \"%s\"\n%s\n\n", name, content.data);
    return true;
}

/* Defines go in the text, since drivers disagree on how a -D with a space is quoted. */
static const char *whole_source(gt_arena *arena, const gt_build *build, gt_error *error)
{
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < build->define_count; i++) {
        const char *define = build->defines[i];
        const size_t name = strcspn(define, "=");
        gt_text_format(&text, "#define %.*s %s\n", (int)name, define,
                       define[name] == '=' ? define + name + 1 : "1");
    }
    for (size_t i = 0; i < build->kernels->source_count; i++) {
        if (!add_source(&text, build->kernels->sources[i], error))
            return NULL;
    }
    return gt_text_string(&text);
}

/* For the same reason, an include folder with a space or quote is named through a descriptor. */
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

/* From source, unless there is a binary. */
static gt_program *make_program(gt_device *device, const gt_build *build, const gt_bytes *binary,
                                gt_error *error)
{
    gt_arena arena = {0};
    int *folders = GT_NEW(&arena, int, build->kernels->option_count);
    const char *options = option_text(&arena, build->kernels, folders);
    const char *source = binary == NULL ? whole_source(&arena, build, error) : NULL;
    cl_program handle = source != NULL ? gt_cl_compile(device, source, options, error) : NULL;
    if (binary != NULL)
        handle = load_binary(device, *binary, options, error);
    for (size_t i = 0; i < build->kernels->option_count; i++) {
        if (folders[i] >= 0)
            close(folders[i]);
    }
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

gt_program *gt_cl_program_load(gt_device *device, const gt_build *build, gt_bytes parcel,
                               gt_error *error)
{
    return make_program(device, build, &parcel, error);
}

bool gt_cl_program_save(gt_program *program, gt_text *parcel, gt_error *error)
{
    size_t length = 0;
    cl_int status =
        clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL);
    if (status == CL_SUCCESS && length == 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the driver gives out no binaries");
    char *binary = GT_NEW(parcel->arena, char, length + 1);
    if (status == CL_SUCCESS)
        status = clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof binary,
                                  (void *)&binary, NULL);
    gt_text_add_bytes(parcel, binary, length);
    return gt_cl_check(status, "clGetProgramInfo", error);
}

void gt_cl_program_free(gt_program *program)
{
    if (program == NULL)
        return;
    clReleaseProgram(program->handle);
    gt_object_free(program);
}
