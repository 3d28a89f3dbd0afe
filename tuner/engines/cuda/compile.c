#include "engines/cuda/compile.h"

#include <string.h>

#include "base/encoding.h"
#include "base/text.h"
#include "engines/cuda/headers.h"
#include "engines/cuda/nvrtc.h"

/* An instance for a kernel's type has that type in its symbol, with typedefs resolved, even where
 * the kernel is extern "C". */
#define PROBE "gputune_type_of"
#define PROBE_SOURCE "template <class Kernel> __global__ void " PROBE "() {}\n"
/* The file that NVRTC blames for a name that is no kernel. */
#define NAMES_FILE "__nv_name_map"

typedef struct job {
    gt_arena *arena;
    gt_nvrtc nvrtc;
    const char *source;
    const char **options;
    size_t option_count;
    const char **names;
    size_t name_count;
    gt_nvrtc_program *program; /* of the latest attempt */
    const char *log;
} job;

static bool add_source(gt_arena *arena, const char *path, gt_text *source, gt_error *error)
{
    gt_bytes content;
    if (!gt_file_read_text(arena, path, GT_CUDA_MAX_FILE_BYTES, &content, error))
        return false;
    gt_text_add(source, "#line 1 \"");
    for (const char *at = path; *at != '\0'; at++)
        gt_text_format(source, "%s%c", *at == '"' || *at == '\\' ? "\\" : "",
                       *at == '\n' ? '?' : *at);
    gt_text_format(source, "\"\n%s\n\n", content.data);
    return true;
}

static void add_option(job *work, const char *option)
{
    *GT_PUSH(work->arena, work->options, work->option_count) = option;
}

/* For a device newer than the compiler: PTX of the nearest one, which the driver finishes. */
static const char *architecture_option(const job *work, int architecture)
{
    const int nearest = gt_nvrtc_nearest_architecture(work->arena, &work->nvrtc, architecture);
    if (nearest == architecture)
        return gt_arena_format(work->arena, "-arch=sm_%d", architecture);
    return gt_arena_format(work->arena, "-arch=compute_%d", nearest);
}

static void add_options(job *work, const gt_build *build, int architecture)
{
    bool has_architecture = false;
    for (size_t i = 0; i < build->kernels->option_count; i++) {
        const char *option = build->kernels->options[i];
        has_architecture = has_architecture || strstr(option, "-arch") == option ||
                           strstr(option, "--gpu-architecture") == option;
        add_option(work, option);
    }
    if (!has_architecture)
        add_option(work, architecture_option(work, architecture));
    add_option(work, "-default-device"); /* else a host function is an error, even if unused */
    for (size_t i = 0; i < build->define_count; i++)
        add_option(work, gt_arena_format(work->arena, "-D%s", build->defines[i]));
    const char *toolkit = work->nvrtc.include_folder;
    if (toolkit != NULL) {
        add_option(work, gt_arena_format(work->arena, "-I%s", toolkit));
        add_option(work, gt_arena_format(work->arena, "-I%s/cccl", toolkit));
        add_option(work, gt_arena_format(work->arena, "-I%s/../../cuda_cccl/include", toolkit));
    }
}

/* One of the compiler's outputs, with a NUL after it; NULL if it has none. */
static const char *output(const job *work, int (*measure)(gt_nvrtc_program *, size_t *),
                          int (*fetch)(gt_nvrtc_program *, char *))
{
    size_t bytes = 0;
    if (measure(work->program, &bytes) != 0 || bytes <= 1)
        return NULL;
    char *data = GT_NEW(work->arena, char, bytes + 1);
    return fetch(work->program, data) == 0 ? data : NULL;
}

static const char *probe_name(gt_arena *arena, const char *kernel)
{
    return gt_arena_format(arena, PROBE "<decltype(%s)>", kernel);
}

static void discard(job *work)
{
    if (work->program != NULL)
        work->nvrtc.destroy(&work->program);
    work->program = NULL;
}

static bool attempt(job *work)
{
    const gt_nvrtc *nvrtc = &work->nvrtc;
    const gt_cuda_headers headers = gt_cuda_standard_headers(work->arena);
    discard(work);
    int status = nvrtc->create(&work->program, work->source, "gputune.cu", headers.count,
                               headers.texts, headers.names);
    for (size_t i = 0; i < work->name_count && status == 0; i++) {
        status = nvrtc->add_name(work->program, work->names[i]);
        if (status == 0)
            status = nvrtc->add_name(work->program, probe_name(work->arena, work->names[i]));
    }
    if (status == 0)
        status = nvrtc->compile(work->program, (int)work->option_count, work->options);
    const char *log = output(work, nvrtc->log_bytes, nvrtc->log);
    work->log = log != NULL ? log : nvrtc->error_text(status);
    return status == 0;
}

static bool only_names_failed(const char *log)
{
    static const char mark[] = "error: ";
    for (const char *at = strstr(log, mark); at != NULL; at = strstr(at + 1, mark)) {
        const char *line = at;
        while (line > log && line[-1] != '\n')
            line--;
        if (strncmp(line, NAMES_FILE, strlen(NAMES_FILE)) != 0)
            return false;
    }
    return strstr(log, NAMES_FILE) != NULL;
}

/* A name that is no kernel here is not the source's fault: it may be another file's, or misspelt,
 * which is said when it is asked for. So compile with the others. */
static bool compile_names(job *work, const gt_build *build)
{
    work->names = GT_NEW(work->arena, const char *, build->name_count);
    for (size_t i = 0; i < build->name_count; i++) {
        if (strncmp(build->names[i], "_Z", 2) != 0) /* a symbol needs no looking up */
            work->names[work->name_count++] = build->names[i];
    }
    if (attempt(work))
        return true;
    if (!only_names_failed(work->log))
        return false;
    const size_t count = work->name_count;
    work->name_count = 0;
    bool built = false;
    for (size_t i = 0; i < count && count > 1; i++) {
        work->names[work->name_count++] = work->names[i];
        built = attempt(work);
        if (!built)
            work->name_count--;
    }
    return built || attempt(work);
}

static const char *lowered(const job *work, const char *expression)
{
    const char *symbol = NULL;
    return work->nvrtc.lowered_name(work->program, expression, &symbol) == 0 ? symbol : "";
}

static void add_named_entry(const job *work, const gt_cuda_code *all, const char *name,
                            gt_cuda_code *code)
{
    for (size_t i = 0; i < all->entry_count; i++) {
        gt_cuda_entry entry = all->entries[i];
        if (strcmp(entry.symbol, lowered(work, name)) != 0)
            continue;
        entry.name = gt_arena_copy(work->arena, name);
        const char *probe =
            gt_cuda_demangle(work->arena, lowered(work, probe_name(work->arena, name)));
        if (probe != NULL) /* less the probe's own brackets */
            gt_cuda_read_types(work->arena, gt_arena_slice(work->arena, probe, strlen(probe) - 2),
                               &entry.signature);
        *GT_PUSH(work->arena, code->entries, code->entry_count) = entry;
    }
}

static bool collect(const job *work, gt_cuda_code *code, gt_error *error)
{
    const char *ptx = output(work, work->nvrtc.ptx_bytes, work->nvrtc.ptx);
    const char *cubin = output(work, work->nvrtc.cubin_bytes, work->nvrtc.cubin);
    if (ptx == NULL)
        return GT_FAIL(error, GT_ERROR_BUILD, "error: NVRTC makes no PTX with these options");
    code->image = cubin != NULL ? cubin : ptx;
    (cubin != NULL ? work->nvrtc.cubin_bytes : work->nvrtc.ptx_bytes)(work->program,
                                                                      &code->image_bytes);
    gt_cuda_code all = {0};
    gt_ptx_read(work->arena, ptx, &all);
    for (size_t i = 0; i < work->name_count; i++)
        add_named_entry(work, &all, work->names[i], code);
    for (size_t i = 0; i < all.entry_count; i++) {
        bool listed = strstr(all.entries[i].symbol, PROBE) != NULL;
        for (size_t k = 0; k < code->entry_count; k++)
            listed = listed || strcmp(code->entries[k].symbol, all.entries[i].symbol) == 0;
        if (listed)
            continue;
        gt_cuda_read_symbol(work->arena, &all.entries[i]);
        *GT_PUSH(work->arena, code->entries, code->entry_count) = all.entries[i];
    }
    return true;
}

bool gt_cuda_compile(gt_arena *arena, const gt_build *build, const char *const *paths, size_t count,
                     gt_cuda_target target, gt_cuda_code *code, gt_error *error)
{
    job work = {.arena = arena};
    gt_text source = {.arena = arena};
    gt_text_add(&source, PROBE_SOURCE);
    for (size_t i = 0; i < count; i++) {
        if (!add_source(arena, paths[i], &source, error))
            return false;
    }
    if (!gt_nvrtc_open(arena, target.driver_major, target.architecture, &work.nvrtc, error))
        return false;
    work.source = gt_text_string(&source);
    add_options(&work, build, target.architecture);
    *code = (gt_cuda_code){.path = gt_arena_copy(arena, paths[0])};
    const bool compiled = compile_names(&work, build)
                              ? collect(&work, code, error)
                              : GT_FAIL(error, GT_ERROR_BUILD, "%s", work.log);
    discard(&work);
    return compiled;
}
