/* A program is one module for all its CUDA C++, and one for each .ptx or .cubin file. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

#include "base/text.h"
#include "engines/cuda/objects.h"

enum {
    MOST_LISTED_KERNELS = 8
};

typedef struct unit {
    gt_cuda_code code;
    gt_cu_module *module;
} unit;

struct gt_program {
    gt_arena arena;
    gt_device *device;
    unit *units;
    size_t unit_count;
};

static bool load_module(const gt_device *device, const gt_cuda_code *code, gt_cu_module **module,
                        gt_error *error)
{
    char log[GT_ERROR_BYTES] = "";
    gt_cu_jit_option options[] = {GT_CU_JIT_ERROR_LOG, GT_CU_JIT_ERROR_LOG_BYTES};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size in a pointer's place */
    void *values[] = {log, (void *)(sizeof log - 1)};
    gt_cu_module *loaded = NULL;
    const gt_cu_status status =
        device->cu.module_load(&loaded, code->image, GT_COUNT(options), options, values);
    if (gt_cu_check(&device->cu, status, "loading it", error)) {
        *module = loaded;
        return true;
    }
    gt_error_prepend(error, "%s: error: ", code->path);
    if (status == GT_CU_NO_BINARY_FOR_GPU)
        gt_error_append(error, ". This one needs code for sm_%d", device->target.architecture);
    if (log[0] != '\0')
        gt_error_append(error, "\n%s", log);
    if (status == GT_CU_INVALID_IMAGE || status == GT_CU_NO_BINARY_FOR_GPU ||
        status == GT_CU_INVALID_PTX || status == GT_CU_UNSUPPORTED_PTX_VERSION ||
        status == GT_CU_INVALID_SOURCE)
        error->kind = GT_ERROR_BUILD;
    return false;
}

static bool get_function(const gt_device *device, gt_cu_module *module, const char *symbol,
                         gt_cu_function **function, gt_error *error)
{
    return gt_cu_check(&device->cu, device->cu.function_get(function, module, symbol),
                       "loading a kernel", error);
}

/* The driver ends the list by calling the next index invalid. */
static bool ask_sizes(gt_program *program, gt_cu_module *module, gt_cuda_entry *entry,
                      gt_error *error)
{
    const gt_cu_driver *cu = &program->device->cu;
    gt_signature *signature = &entry->signature;
    gt_cu_function *function = NULL;
    if (!get_function(program->device, module, entry->symbol, &function, error))
        return false;
    gt_cu_status status = GT_CU_SUCCESS;
    size_t offset = 0;
    size_t bytes = 0;
    while ((status = cu->function_parameter(function, signature->count, &offset, &bytes)) ==
           GT_CU_SUCCESS)
        *GT_PUSH(&program->arena, signature->parameters, signature->count) =
            gt_cuda_parameter_of_size(bytes);
    signature->known = status == GT_CU_INVALID_VALUE;
    return true;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}

static bool add_compiled_file(gt_program *program, const char *path, gt_error *error)
{
    gt_arena *arena = &program->arena;
    gt_bytes content;
    if (!gt_file_read(arena, path, GT_CUDA_MAX_FILE_BYTES, &content, error))
        return false;
    unit *added = GT_PUSH(arena, program->units, program->unit_count);
    added->code = (gt_cuda_code){
        .path = gt_arena_copy(arena, path), .image = content.data, .image_bytes = content.length};
    if (has_extension(path, ".ptx"))
        gt_ptx_read(arena, content.data, &added->code);
    else if (!gt_cubin_read(arena, content, &added->code))
        return GT_FAIL(error, GT_ERROR_BUILD,
                       "%s: error: it is no cubin, or is cut short; `nvcc -cubin` makes one", path);
    if (!load_module(program->device, &added->code, &added->module, error))
        return false;
    for (size_t i = 0; i < added->code.entry_count; i++) {
        gt_cuda_entry *entry = &added->code.entries[i];
        if (!entry->signature.known && program->device->cu.function_parameter != NULL &&
            !ask_sizes(program, added->module, entry, error))
            return false;
        gt_cuda_read_symbol(arena, entry);
    }
    return true;
}

static bool add_sources(gt_program *program, const gt_build *build, gt_error *error)
{
    gt_arena *arena = &program->arena;
    const char **texts = NULL;
    size_t text_count = 0;
    for (size_t i = 0; i < build->kernels->source_count; i++) {
        const char *path = build->kernels->sources[i];
        if (!has_extension(path, ".ptx") && !has_extension(path, ".cubin"))
            *GT_PUSH(arena, texts, text_count) = path;
        else if (!add_compiled_file(program, path, error))
            return false;
    }
    if (text_count == 0)
        return true;
    unit *added = GT_PUSH(arena, program->units, program->unit_count);
    return gt_cuda_compile(arena, build, texts, text_count, program->device->target, &added->code,
                           error) &&
           load_module(program->device, &added->code, &added->module, error);
}

gt_program *gt_cuda_program_new(gt_device *device, const gt_build *build, gt_error *error)
{
    gt_program *program = gt_cuda_object_new(sizeof *program, error);
    if (program == NULL)
        return NULL;
    program->device = device;
    if (add_sources(program, build, error))
        return program;
    gt_cuda_program_free(program);
    return NULL;
}

bool gt_cuda_program_save(gt_program *program, gt_text *serial, gt_error *error)
{
    (void)error;
    for (size_t i = 0; i < program->unit_count; i++)
        gt_cuda_code_put(serial, &program->units[i].code);
    return true;
}

bool gt_cuda_program_hash(gt_program *program, const char *const *names, size_t count,
                          uint64_t *hash, gt_error *error)
{
    (void)names;
    (void)count;
    (void)error;
    *hash = 0;
    for (const unit *one = program->units; one < program->units + program->unit_count; one++)
        *hash = XXH3_64bits_withSeed(one->code.image, one->code.image_bytes, *hash);
    return true;
}

gt_program *gt_cuda_program_load(gt_device *device, const gt_build *build, gt_bytes serial,
                                 gt_error *error)
{
    (void)build;
    gt_program *program = gt_cuda_object_new(sizeof *program, error);
    if (program == NULL)
        return NULL;
    program->device = device;
    while (serial.length > 0) {
        unit *added = GT_PUSH(&program->arena, program->units, program->unit_count);
        added->code = gt_cuda_code_take(&program->arena, &serial);
        if (!load_module(device, &added->code, &added->module, error)) {
            gt_cuda_program_free(program);
            return NULL;
        }
    }
    return program;
}

void gt_cuda_program_free(gt_program *program)
{
    if (program == NULL)
        return;
    for (size_t i = 0; i < program->unit_count; i++) {
        if (program->units[i].module != NULL)
            program->device->cu.module_unload(program->units[i].module);
    }
    gt_arena_release(&program->arena);
    free(program);
}

static bool equal_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

static void explain_absence(gt_program *program, const char *name, gt_error *error)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t u = 0; u < program->unit_count; u++) {
        const gt_cuda_code *code = &program->units[u].code;
        for (size_t i = 0; i < code->entry_count; i++)
            *GT_PUSH(&program->arena, names, count) = code->entries[i].name;
    }
    gt_error_set(error, GT_ERROR_INPUT, "there is no kernel `%s`", name);
    const char *nearest = gt_text_nearest(name, names, count);
    if (nearest != NULL) {
        gt_error_append(error, "; did you mean `%s`?", nearest);
        return;
    }
    for (size_t i = 0; i < count && i < MOST_LISTED_KERNELS; i++)
        gt_error_append(error, "%s`%s`", i == 0 ? "; the sources have " : ", ", names[i]);
    gt_error_append(error, "%s. Name a template with its arguments, as in `scale<float>`",
                    count > MOST_LISTED_KERNELS ? " and more" : "");
}

static const gt_cuda_entry *find_entry(gt_program *program, const char *name, gt_cu_module **module,
                                       gt_error *error)
{
    const gt_cuda_entry *found = NULL;
    for (size_t u = 0; u < program->unit_count; u++) {
        const gt_cuda_code *code = &program->units[u].code;
        for (size_t i = 0; i < code->entry_count; i++) {
            const gt_cuda_entry *entry = &code->entries[i];
            if (strcmp(entry->symbol, name) != 0 && !equal_but_for_spaces(entry->name, name))
                continue;
            if (found != NULL && strcmp(found->symbol, entry->symbol) != 0) {
                gt_error_set(error, GT_ERROR_INPUT,
                             "`%s` is overloaded: name one by its symbol, such as %s or %s", name,
                             found->symbol, entry->symbol);
                return NULL;
            }
            if (found != NULL && *module != program->units[u].module) {
                gt_error_set(error, GT_ERROR_INPUT, "two of the sources have a kernel `%s`", name);
                return NULL;
            }
            found = entry;
            *module = program->units[u].module;
        }
    }
    if (found == NULL)
        explain_absence(program, name, error);
    return found;
}

bool gt_cuda_signature(gt_program *program, const char *name, gt_arena *arena,
                       gt_signature *signature, gt_error *error)
{
    gt_cu_module *module = NULL;
    const gt_cuda_entry *entry = find_entry(program, name, &module, error);
    if (entry == NULL)
        return false;
    *signature = entry->signature;
    signature->parameters = GT_NEW(arena, gt_parameter, signature->count);
    for (size_t i = 0; i < signature->count; i++) {
        gt_parameter *parameter = &signature->parameters[i];
        *parameter = entry->signature.parameters[i];
        parameter->type_name = gt_arena_copy(arena, parameter->type_name);
    }
    return true;
}

gt_kernel *gt_cuda_kernel_new(gt_program *program, const char *name, gt_error *error)
{
    gt_cu_module *module = NULL;
    gt_cu_function *function = NULL;
    const gt_cuda_entry *entry = find_entry(program, name, &module, error);
    if (entry == NULL || !get_function(program->device, module, entry->symbol, &function, error))
        return NULL;
    return gt_cuda_kernel_of(program->device, function, entry, error);
}

gt_kernel *gt_cuda_empty_kernel_new(gt_device *device, gt_error *error)
{
    /* Old PTX, which every driver compiles for every device, with no NVRTC. */
    static const gt_cuda_code code = {
        .path = "the empty kernel",
        .image = ".version 6.0\n.target sm_50\n.address_size 64\n"
                 ".visible .entry empty()\n{\n ret;\n}\n",
    };
    static const gt_cuda_entry entry = {"empty", "empty", {.known = true}};
    gt_cu_function *function = NULL;
    if ((device->empty_module == NULL &&
         !load_module(device, &code, &device->empty_module, error)) ||
        !get_function(device, device->empty_module, entry.symbol, &function, error))
        return NULL;
    return gt_cuda_kernel_of(device, function, &entry, error);
}
