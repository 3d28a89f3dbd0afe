/* Builds the program that a setting's defines call for, or finds it built. */
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"
#include "engines/pipeline/serial.h"
#include "engines/pipeline/session.h"
#include "workload/inputs.h"

static bool gather_defines(gt_arena *arena, const gt_pipeline *pipeline, const gt_scope *scope,
                           gt_build *build, gt_error *error)
{
    const gt_kernels *kernels = &pipeline->workload->kernels;
    for (size_t i = 0; i < kernels->define_count; i++) {
        const char *text = NULL;
        if (!gt_define_text(arena, &kernels->defines[i], scope, &text, error))
            return false;
        if (text != NULL)
            *GT_PUSH(arena, build->defines, build->define_count) = text;
    }
    return true;
}

/* In doubt it says yes, which only costs a hit in the driver's cache. */
static bool text_includes(gt_bytes text)
{
    static const char *const words[] = {"include", "import", "embed"};
    const char *end = text.data + text.length;
    for (size_t i = 0; i < GT_COUNT(words); i++) {
        for (const char *at = text.data;
             (at = memmem(at, (size_t)(end - at), words[i], strlen(words[i]))) != NULL; at++) {
            const char *before = at;
            while (before > text.data && (before[-1] == ' ' || before[-1] == '\t'))
                before--;
            if (before > text.data && strchr("#:=/_\n", before[-1]) != NULL)
                return true;
        }
    }
    return false;
}

static bool is_folder_option(const char *option)
{
    return strncmp(option, "-I", 2) == 0;
}

static bool includes_files(gt_arena *arena, const gt_kernels *kernels)
{
    bool found = false;
    for (size_t i = 0; !found && i < kernels->option_count; i++) {
        const char *option = kernels->options[i];
        found = !is_folder_option(option) &&
                (strstr(option, "-include") != NULL || strstr(option, "-imacros") != NULL);
    }
    for (size_t i = 0; !found && i < kernels->source_count; i++) {
        gt_bytes text = {0};
        gt_error ignored;
        found = !gt_file_read_text(arena, kernels->sources[i], GT_LARGEST_SOURCE_BYTES, &text,
                                   &ignored) ||
                text_includes(text);
    }
    return found;
}

/* Some drivers' caches don't notice that an included file has changed, so the digest is defined.
 * Where nothing is included, it and the folders would only keep an edited or moved workload from
 * finding its program there. */
static void suit_driver_cache(gt_arena *arena, const gt_pipeline *pipeline, gt_build *build)
{
    const gt_kernels *given = build->kernels;
    if (includes_files(arena, given)) {
        gt_headers headers;
        gt_workload_headers(arena, pipeline->workload, &headers, &(gt_error){0});
        *GT_PUSH(arena, build->defines, build->define_count) =
            gt_arena_format(arena, "GPUTUNE_DIGEST=\"%s%s\"", pipeline->spec.digest,
                            headers.digest != NULL ? headers.digest : "");
        return;
    }
    gt_kernels *kernels = GT_NEW(arena, gt_kernels, 1);
    *kernels = *given;
    kernels->options = NULL;
    kernels->option_count = 0;
    for (size_t i = 0; i < given->option_count; i++) {
        if (!is_folder_option(given->options[i]))
            *GT_PUSH(arena, kernels->options, kernels->option_count) = given->options[i];
    }
    build->kernels = kernels;
}

static void gather_names(gt_arena *arena, const gt_steps *steps, gt_build *build)
{
    for (size_t i = 0; i < steps->count; i++) {
        const gt_step *step = &steps->items[i];
        gather_names(arena, &step->body, build);
        bool known = step->kind != GT_STEP_KERNEL;
        for (size_t j = 0; j < build->name_count && !known; j++)
            known = strcmp(build->names[j], step->kernel) == 0;
        if (!known)
            *GT_PUSH(arena, build->names, build->name_count) = step->kernel;
    }
}

static bool check_images(const gt_pipeline *pipeline, const gt_build *build, const gt_step *step,
                         gt_built *built, gt_error *error)
{
    for (size_t i = 0; i < step->argument_count; i++) {
        const gt_argument *argument = &step->arguments[i];
        const gt_buffer *buffer = &pipeline->workload->buffers[argument->buffer];
        if (argument->kind != GT_ARGUMENT_BUFFER || !buffer->image ||
            pipeline->ops->check_image(built->program, build, step->kernel, i,
                                       buffer->normalized ? GT_FLOAT : buffer->type.scalar, error))
            continue;
        if (error->kind == GT_ERROR_INPUT)
            gt_error_at(error, argument->position, "'%s' is an image of %s%s, and %s", buffer->name,
                        buffer->normalized ? "normalized " : "",
                        gt_type_name(&built->arena, buffer->type),
                        gt_arena_copy(&built->arena, error->message));
        return false;
    }
    return true;
}

static bool read_signatures(const gt_pipeline *pipeline, const gt_build *build,
                            const gt_steps *steps, gt_built *built, gt_error *error)
{
    for (size_t i = 0; i < steps->count; i++) {
        const gt_step *step = &steps->items[i];
        if (!read_signatures(pipeline, build, &step->body, built, error))
            return false;
        if (step->kind != GT_STEP_KERNEL)
            continue;
        gt_signature *signature = &built->signatures[step->id];
        if (!pipeline->ops->signature(built->program, step->kernel, &built->arena, signature,
                                      error)) {
            if (error->kind == GT_ERROR_INPUT)
                gt_error_at(error, step->position, "%s",
                            gt_arena_copy(&built->arena, error->message));
            return false;
        }
        if (!gt_signature_check(pipeline->workload, step, signature, &built->arena, error) ||
            !check_images(pipeline, build, step, built, error))
            return false;
    }
    return true;
}

bool gt_built_save(const gt_pipeline *pipeline, const gt_built *built, gt_text *serial,
                   gt_error *error)
{
    for (size_t i = 0; i < pipeline->workload->step_count; i++)
        gt_serial_put_signature(serial, &built->signatures[i]);
    return pipeline->ops->program_save(built->program, serial, error);
}

bool gt_built_hash_code(const gt_pipeline *pipeline, const gt_built *built, uint64_t *hash,
                        gt_error *error)
{
    gt_arena arena = {0};
    gt_build build = {0};
    gather_names(&arena, &pipeline->workload->steps, &build);
    pipeline->spec.on_build(true); /* PoCL compiles much of it only now */
    const bool ok =
        pipeline->ops->program_hash(built->program, build.names, build.name_count, hash, error);
    pipeline->spec.on_build(false);
    gt_arena_release(&arena);
    return ok;
}

static bool make_program(const gt_pipeline *pipeline, const gt_build *build, gt_built *built,
                         gt_error *error)
{
    const gt_workload *workload = pipeline->workload;
    gt_bytes saved = pipeline->saved;
    built->signatures = GT_NEW(&built->arena, gt_signature, workload->step_count);
    if (saved.data == NULL) {
        built->program = pipeline->ops->program_new(pipeline->device, build, error);
        return built->program != NULL &&
               read_signatures(pipeline, build, &workload->steps, built, error);
    }
    for (size_t i = 0; i < workload->step_count; i++)
        built->signatures[i] = gt_serial_take_signature(&built->arena, &saved);
    built->program = pipeline->ops->program_load(pipeline->device, build, saved, error);
    return built->program != NULL;
}

void gt_built_release(const gt_device_ops *ops, gt_built *built)
{
    ops->program_free(built->program);
    gt_arena_release(&built->arena);
    *built = (gt_built){0};
}

/* The entry with that key, or else the one unused for longest. */
static gt_built *find_entry(gt_pipeline *pipeline, const char *key)
{
    gt_built *oldest = &pipeline->programs[0];
    for (size_t i = 0; i < GT_PROGRAMS_KEPT; i++) {
        gt_built *built = &pipeline->programs[i];
        if (gt_text_equal(built->key, key))
            return built;
        oldest = built->last_use < oldest->last_use ? built : oldest;
    }
    return oldest;
}

static const gt_built *get_program(gt_pipeline *pipeline, gt_arena *arena, const gt_scope *scope,
                                   gt_error *error)
{
    const gt_workload *workload = pipeline->workload;
    gt_build build = {.kernels = &workload->kernels};
    if (!gather_defines(arena, pipeline, scope, &build, error))
        return NULL;
    gt_text key = {.arena = arena};
    for (size_t i = 0; i < build.define_count; i++)
        gt_text_format(&key, "%s\n", build.defines[i]);
    gt_built *built = find_entry(pipeline, gt_text_string(&key));
    if (!gt_text_equal(built->key, gt_text_string(&key))) {
        gt_built_release(pipeline->ops, built);
        gather_names(arena, &workload->steps, &build);
        suit_driver_cache(arena, pipeline, &build);
        pipeline->spec.on_build(true);
        const bool made = make_program(pipeline, &build, built, error);
        pipeline->spec.on_build(false);
        if (!made)
            return NULL;
        built->key = gt_arena_copy(&built->arena, gt_text_string(&key));
    }
    built->last_use = ++pipeline->uses;
    return built;
}

const gt_built *gt_program_get(gt_pipeline *pipeline, const gt_scope *scope, gt_error *error)
{
    gt_arena arena = {0};
    const gt_built *built = get_program(pipeline, &arena, scope, error);
    gt_arena_release(&arena);
    return built;
}
