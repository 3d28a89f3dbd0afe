/* A workload, with its expressions and templates evaluated as a trial would. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "workload/workload.h"

enum {
    LARGEST_ITEM_BYTES = 4096
};

static bool is_here(const char *path)
{
    return path == NULL || strchr(path, '/') == NULL;
}

static void generate(const gt_workload *workload, const gt_buffer *buffer, const gt_data *data,
                     const gt_scope *scope)
{
    gt_error error;
    gt_extent extent;
    if (!gt_buffer_extent(workload, buffer, scope, &extent, &error) || data->kind == GT_DATA_NONE ||
        extent.item_bytes > LARGEST_ITEM_BYTES || !is_here(data->path))
        return;
    void *item = malloc(extent.item_bytes);
    gt_data_generate(workload, buffer, data, scope, extent.items - 1, 1, item, &error);
    free(item);
}

static void evaluate_steps(const gt_workload *workload, const gt_steps *steps,
                           const gt_scope *scope)
{
    for (const gt_step *step = steps->items; step != NULL && step < steps->items + steps->count;
         step++) {
        const gt_expr *const all[] = {step->condition, step->global[0], step->local[0],
                                      step->value};
        gt_error error;
        int64_t count = 0;
        for (size_t i = 0; i < GT_COUNT(all); i++) {
            if (all[i] != NULL)
                gt_expr_count(all[i], scope, 0, &count, &error);
        }
        for (size_t i = 0; i < step->argument_count; i++) {
            uint8_t bytes[GT_MAX_ARGUMENT_BYTES];
            size_t length = 0;
            if (step->arguments[i].field_count > 0)
                gt_argument_pack(&step->arguments[i], workload->engine, scope, bytes, &length,
                                 &error);
        }
        evaluate_steps(workload, &step->body, scope);
    }
}

static void evaluate(gt_arena *arena, const gt_workload *workload, const gt_setting *setting)
{
    gt_error error;
    gt_scope scope = gt_scope_new(arena, workload);
    const gt_expr *broken = NULL;
    if (!gt_scope_bind(&scope, workload, setting, &broken, &error) || broken != NULL)
        return;
    for (size_t i = 0; i < workload->buffer_count; i++) {
        const gt_buffer *buffer = &workload->buffers[i];
        generate(workload, buffer, &buffer->init, &scope);
        generate(workload, buffer, &buffer->verify.expect, &scope);
    }
    evaluate_steps(workload, &workload->steps, &scope);
    bool dropped = false;
    for (size_t i = 0; i < workload->command.word_count; i++)
        gt_template_fill(arena, workload->command.words[i], &scope, &dropped, &error);
}

static void take_last_values(gt_setting *setting, const gt_axis *axes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gt_setting_put(setting, axes[i].name, axes[i].values.items[axes[i].values.count - 1]);
}

/* The digest reads whole files, so only those of the current folder are let in. */
static bool names_only_files_here(const gt_workload *workload)
{
    bool here = workload->command.file_count == 0;
    for (size_t i = 0; i < workload->kernels.source_count; i++)
        here = here && is_here(workload->kernels.sources[i]);
    for (size_t i = 0; i < workload->buffer_count; i++)
        here = here && is_here(workload->buffers[i].init.path) &&
               is_here(workload->buffers[i].verify.expect.path);
    return here;
}

void fuzz(gt_arena *arena, gt_bytes input)
{
    gt_error error;
    put_file("input.yaml", input);
    const gt_workload *workload = gt_workload_load(arena, "input.yaml", &error);
    if (workload == NULL) {
        require_refusal(&error);
        return;
    }
    gt_setting setting = workload->baseline;
    take_last_values(&setting, workload->parameters, workload->parameter_count);
    take_last_values(&setting, workload->sweep, workload->sweep_count);
    evaluate(arena, workload, &setting);
    gt_axis axis;
    gt_workload_parse_set(arena, workload, workload->name, &axis, &error);
    if (names_only_files_here(workload))
        gt_workload_digest(arena, workload, &error);
}
