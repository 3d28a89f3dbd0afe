/* Writes the programs that a request's kernels are from. */
#include <ctype.h>
#include <elf.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "capture/fatbin.h"
#include "capture/sources.h"

/* Their kernels are chosen for one device and size, and their code is not the user's to keep. */
static bool is_closed_library(const char *path)
{
    static const char *const starts[] = {"libcublas",   "libcudnn",    "libcufft",    "libcurand",
                                         "libcusolver", "libcusparse", "libcutensor", "libnpp",
                                         "libnccl",     "libnvinfer",  "libnvjpeg"};
    for (size_t i = 0; i < GT_COUNT(starts); i++) {
        if (strncmp(gt_path_name(path), starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return false;
}

/* Debugging information names the folders of the sources, and notes the compiler's command line. */
static gt_bytes cubin_without_folders(gt_arena *arena, gt_bytes cubin)
{
    static const char *const starts[] = {".debug_", ".nv_debug_", ".note.nv.tkinfo"};
    char *copy = memcpy(GT_NEW(arena, char, cubin.length + 1), cubin.data, cubin.length);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)(void *)copy;
    if (cubin.length < sizeof *header || header->e_shoff % sizeof(uint64_t) != 0 ||
        header->e_shoff > cubin.length ||
        header->e_shnum * sizeof(Elf64_Shdr) > cubin.length - header->e_shoff ||
        header->e_shstrndx >= header->e_shnum)
        return cubin;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(void *)(copy + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum * GT_COUNT(starts); i++) {
        const Elf64_Shdr *section = &sections[i / GT_COUNT(starts)];
        const char *start = starts[i % GT_COUNT(starts)];
        const uint64_t name = sections[header->e_shstrndx].sh_offset + section->sh_name;
        if (name >= cubin.length || strncmp(copy + name, start, strlen(start)) != 0 ||
            section->sh_offset == 0 || section->sh_offset > cubin.length ||
            section->sh_size > cubin.length - section->sh_offset)
            continue;
        char *end = copy + section->sh_offset + section->sh_size;
        for (char *at = copy + section->sh_offset; at < end; at++) {
            size_t length = 0;
            const bool starts_path = *at == '/' && !isalnum((unsigned char)at[-1]);
            while (starts_path && at + length < end && (unsigned char)at[length] >= ' ' &&
                   at[length] != '"')
                length++;
            if (length > 4)
                memset(at, '_', length);
        }
    }
    return (gt_bytes){copy, cubin.length};
}

/* A driver may name the folder that it compiled in. Nothing marks the end of that, and a binary has
 * paths of its own, so this blanks what is a folder here, two or more levels down. */
static gt_bytes binary_without_folders(gt_arena *arena, gt_bytes binary)
{
    char *copy = memcpy(GT_NEW(arena, char, binary.length + 1), binary.data, binary.length);
    for (char *at = copy; (at = memchr(at, '/', (size_t)(copy + binary.length - at))) != NULL;
         at++) {
        char path[PATH_MAX] = "/";
        size_t length = 0, levels = 0;
        for (size_t i = 1; i < sizeof path - 1 && (unsigned char)at[i] >= ' '; i++) {
            path[i] = at[i];
            if (at[i] != '/')
                continue;
            if (at[i - 1] == '/' || access(path, F_OK) != 0)
                break;
            length = ++levels > 1 ? i + 1 : 0;
        }
        memset(at, '_', length);
    }
    return (gt_bytes){copy, binary.length};
}

static bool write_module(gt_captured *self, gt_captured_program *program,
                         const gt_logged_kernel *kernel, gt_error *error)
{
    const char *origin = gt_recorded_text(self->log, program->logged.origin);
    gt_bytes image = gt_recorded_content(self->log, program->logged.code);
    if (is_closed_library(origin))
        return GT_CANT_CAPTURE(error, "it is in the closed library %s", gt_path_name(origin));
    if (!gt_fatbin_open(self->arena, &image, kernel->first->architecture, error))
        return false;
    const bool is_cubin = image.length > SELFMAG && memcmp(image.data, ELFMAG, SELFMAG) == 0;
    const char *ptx =
        is_cubin ? ""
                 : gt_without_folders(
                       self->arena, gt_arena_slice(self->arena, image.data, image.length), ".file");
    program->file =
        gt_arena_format(self->arena, "%s.%s", program->name, is_cubin ? "cubin" : "ptx");
    return gt_capture_write_file(
        self, program->file,
        is_cubin ? cubin_without_folders(self->arena, image) : (gt_bytes){ptx, strlen(ptx)}, error);
}

static bool write_program(gt_captured *self, gt_captured_program *program,
                          const gt_logged_kernel *kernel, gt_error *error)
{
    const gt_bytes code = gt_recorded_content(self->log, program->logged.code);
    if (code.length == 0)
        return GT_CANT_CAPTURE(error, "%s",
                               self->log->over_limit
                                   ? "its code is over the limit of --max-data"
                                   : "the driver gives out neither its source nor a binary");
    if (self->engine == GT_ENGINE_CUDA)
        return write_module(self, program, kernel, error);
    program->file = gt_arena_format(self->arena, "%s.%s", program->name,
                                    program->logged.is_binary ? "bin" : "cl");
    return program->logged.is_binary
               ? gt_capture_write_file(self, program->file,
                                       binary_without_folders(self->arena, code), error)
               : gt_capture_write_source(self, program, error);
}

/* "add" of "filters::add<float>". */
static const char *stem_of(gt_arena *arena, const char *name)
{
    const char *whole = gt_arena_slice(arena, name, strcspn(name, "<"));
    const char *colon = strrchr(whole, ':');
    return colon != NULL ? colon + 1 : whole;
}

static bool add_kernel(gt_captured *self, size_t index, gt_error *error)
{
    const gt_logged_kernel *logged = &self->log->kernels[index];
    gt_captured_kernel *kernel = &self->kernels[index];
    const char *name = gt_kernel_plain_name(self->arena, logged->symbol);
    *kernel = (gt_captured_kernel){true, 0, name, .stem = stem_of(self->arena, name)};
    while (kernel->program < self->program_count &&
           memcmp(&self->programs[kernel->program].logged, &logged->first->program,
                  sizeof(gt_logged_code)) != 0)
        kernel->program++;
    if (kernel->program < self->program_count)
        return true;
    gt_captured_program *program = GT_PUSH(self->arena, self->programs, self->program_count);
    *program = (gt_captured_program){logged->first->program,
                                     .name = gt_capture_take_name(self, kernel->stem)};
    if (write_program(self, program, logged, error))
        return true;
    gt_error_prepend(error, "the kernel %s: ", name);
    return false;
}

bool gt_capture_write_code(gt_captured *self, gt_error *error)
{
    const gt_iteration *request = &self->items[0];
    self->kernels = GT_NEW(self->arena, gt_captured_kernel, self->log->kernel_count);
    for (const gt_work *work = request->works; work < request->works + request->count; work++) {
        if (work->head->kind == GT_LOGGED_LAUNCH && !self->kernels[work->kernel].is_used &&
            !add_kernel(self, work->kernel, error))
            return false;
    }
    return self->program_count > 0 || GT_CANT_CAPTURE(error, "its loop launches no kernel");
}
