/* Builds a workload's sources into one program. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "engines/opencl/internal.h"
#include "engines/opencl/source.h"
#include "engines/pipeline/serial.h"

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

gt_build gt_cl_unit_build(const gt_build *build, size_t unit)
{
    gt_build own = *build;
    own.kernels = build->kernels->program_count > 0 ? &build->kernels->programs[unit] : own.kernels;
    return own;
}

/* From its sources, unless it has been saved. */
static cl_program make_unit(gt_device *device, const gt_build *build, gt_bytes *saved,
                            gt_error *error)
{
    gt_arena arena = {0};
    const char *first = build->kernels->sources[0];
    int *folders = GT_NEW(&arena, int, build->kernels->option_count);
    const char *options = option_text(&arena, build->kernels, folders);
    gt_bytes binary = saved != NULL ? gt_serial_take(&arena, saved) : (gt_bytes){0};
    cl_program handle = NULL;
    if (saved == NULL && !gt_source_is_binary(first))
        handle = compile_sources(device, &arena, build, options, error);
    else if (saved != NULL || gt_file_read(&arena, first, GT_LARGEST_SOURCE_BYTES, &binary, error))
        handle = load_binary(device, binary, options, error);
    close_folders(build->kernels, folders);
    gt_arena_release(&arena);
    return handle;
}

static gt_program *make_program(gt_device *device, const gt_build *build, gt_bytes *saved,
                                gt_error *error)
{
    gt_program *program = gt_object_new(sizeof *program);
    program->device = device;
    for (size_t i = 0; i == 0 || i < build->kernels->program_count; i++) {
        const gt_build own = gt_cl_unit_build(build, i);
        cl_program handle = make_unit(device, &own, saved, error);
        if (handle == NULL) {
            gt_cl_program_free(program);
            return NULL;
        }
        *GT_PUSH(&program->arena, program->units, program->unit_count) =
            (gt_cl_unit){own.kernels->name, handle};
    }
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

bool gt_cl_binary_of(gt_arena *arena, cl_program program, gt_bytes *binary, gt_error *error)
{
    size_t length = 0;
    cl_int status =
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL);
    if (status == CL_SUCCESS && length == 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the driver gives out no binaries");
    char *bytes = GT_NEW(arena, char, length + 1);
    if (status == CL_SUCCESS)
        status = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, (void *)&bytes, NULL);
    *binary = (gt_bytes){bytes, length};
    return gt_cl_check(status, "clGetProgramInfo", error);
}

bool gt_cl_program_save(gt_program *program, gt_text *serial, gt_error *error)
{
    for (size_t i = 0; i < program->unit_count; i++) {
        gt_bytes binary;
        if (!gt_cl_binary_of(serial->arena, program->units[i].handle, &binary, error))
            return false;
        gt_serial_put(serial, binary.data, binary.length);
    }
    return true;
}

void gt_cl_program_free(gt_program *program)
{
    if (program == NULL)
        return;
    for (size_t i = 0; i < program->unit_count; i++)
        clReleaseProgram(program->units[i].handle);
    gt_object_free(program);
}

static bool has_kernel(cl_program program, const char *name)
{
    gt_arena arena = {0};
    bool found = false;
    for (char *list = gt_cl_kernel_names(&arena, program); list != NULL && !found;)
        found = strcmp(strsep(&list, ";"), name) == 0;
    gt_arena_release(&arena);
    return found;
}

const gt_cl_unit *gt_cl_unit_of(const gt_program *program, const char **name, gt_error *error)
{
    if (program->units[0].name == NULL)
        return &program->units[0];
    const gt_cl_unit *found = NULL;
    for (const gt_cl_unit *unit = program->units; unit < program->units + program->unit_count;
         unit++) {
        const size_t length = strlen(unit->name);
        if (strncmp(*name, unit->name, length) == 0 && (*name)[length] == '.') {
            *name += length + 1;
            return unit;
        }
        if (!has_kernel(unit->handle, *name))
            continue;
        if (found != NULL) {
            gt_error_set(error, GT_ERROR_INPUT,
                         "two programs have that kernel: write %s.%s or %s.%s", found->name, *name,
                         unit->name, *name);
            return NULL;
        }
        found = unit;
    }
    if (found == NULL)
        gt_error_set(error, GT_ERROR_INPUT, "none of the programs has a kernel '%s'", *name);
    return found;
}
