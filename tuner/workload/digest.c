/* Hashes what a workload means. Where order means nothing, as in a map, the hashes are summed. */
#include "workload/digest.h"

#include <inttypes.h>

#include "workload/names.h"
#include "workload/scalar.h"

static uint64_t hash_real(uint64_t hash, double real)
{
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return gt_hash_number(hash, isnan(real) ? UINT64_MAX : bits);
}

static uint64_t hash_value(uint64_t hash, gt_value value)
{
    hash = gt_hash_number(hash, value.kind);
    if (value.kind == GT_VALUE_STRING)
        return gt_hash_text(hash, value.string);
    return value.kind == GT_VALUE_REAL ? hash_real(hash, value.real)
                                       : gt_hash_number(hash, (uint64_t)value.integer);
}

static uint64_t hash_term(uint64_t hash, const gt_names *names, const gt_term *term)
{
    hash = gt_hash_text(hash, gt_operations[term->op].spelling);
    if (term->op == GT_OP_LITERAL)
        return hash_value(hash, term->literal);
    if (term->op == GT_OP_SLOT)
        return gt_hash_text(hash, names->items[term->slot].text);
    hash = gt_hash_number(hash, gt_operations[term->op].operands);
    for (size_t i = 0; i < gt_operations[term->op].operands; i++)
        hash = hash_term(hash, names, term->operands[i]);
    return hash;
}

static uint64_t hash_expr(uint64_t hash, const gt_expr *expr)
{
    return expr != NULL ? hash_term(hash, expr->names, expr->root) : gt_hash_number(hash, 0);
}

static uint64_t hash_exprs(uint64_t hash, const gt_expr *const *exprs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = hash_expr(hash, exprs[i]);
    return hash;
}

static uint64_t hash_numbers(uint64_t hash, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = gt_hash_number(hash, numbers[i]);
    return hash;
}

static uint64_t hash_argument(uint64_t hash, const gt_workload *workload, const gt_argument *a)
{
    const uint64_t numbers[] = {a->kind, a->field_count, a->sampler.normalized, a->sampler.linear,
                                a->sampler.addressing};
    hash = hash_expr(hash_expr(hash_numbers(hash, numbers, GT_COUNT(numbers)), a->item), a->value);
    if (a->kind == GT_ARGUMENT_BUFFER)
        hash = gt_hash_text(hash, workload->buffers[a->buffer].name);
    for (size_t i = 0; i < a->field_count; i++) {
        const gt_field *field = &a->fields[i];
        hash = gt_hash_number(gt_hash_number(hash, field->type.scalar), field->type.lanes);
        hash = hash_exprs(hash, field->lanes, field->type.lanes);
    }
    return hash;
}

static uint64_t hash_steps(uint64_t hash, const gt_workload *workload, const gt_steps *steps)
{
    hash = gt_hash_number(hash, steps->count);
    for (size_t i = 0; i < steps->count; i++) {
        const gt_step *step = &steps->items[i];
        const gt_expr *const exprs[] = {step->condition, step->shared, step->value};
        hash = gt_hash_text(gt_hash_number(hash, step->kind), step->kernel);
        hash = hash_exprs(hash_exprs(hash, exprs, GT_COUNT(exprs)), step->global, 3);
        hash = hash_exprs(hash_exprs(hash, step->local, 3), step->offset, 3);
        for (size_t k = 0; k < step->argument_count; k++)
            hash = hash_argument(hash, workload, &step->arguments[k]);
        if (step->kind == GT_STEP_FILL || step->kind == GT_STEP_SWAP || step->has_until)
            hash = gt_hash_text(hash, workload->buffers[step->buffer].name);
        if (step->kind == GT_STEP_SWAP)
            hash = gt_hash_text(hash, workload->buffers[step->other].name);
        if (step->kind == GT_STEP_REPEAT)
            hash = gt_hash_text(hash, workload->names->items[step->index_slot].text);
        hash = hash_steps(hash, workload, &step->body);
    }
    return hash;
}

static bool hash_data(const gt_data *data, uint64_t *hash, gt_error *error)
{
    const gt_expr *const exprs[] = {data->value, data->low, data->high};
    *hash = hash_exprs(gt_hash_number(*hash, data->kind), exprs, GT_COUNT(exprs));
    return data->kind != GT_DATA_FILE || gt_hash_file(data->path, hash, error);
}

static bool hash_buffer(const gt_buffer *b, uint64_t *hash, gt_error *error)
{
    const gt_verify *verify = &b->verify;
    const uint64_t numbers[] = {b->role,        b->type.scalar,        b->type.lanes,
                                b->per_item,    b->channels,           verify->enabled,
                                verify->by_sum, verify->across_batches};
    const gt_expr *const exprs[] = {b->size, b->width, b->height};
    *hash = hash_numbers(gt_hash_text(0, b->name), numbers, GT_COUNT(numbers));
    *hash = hash_exprs(*hash, exprs, GT_COUNT(exprs));
    if (b->depth != NULL || b->normalized || b->bgra)
        *hash = hash_expr(gt_hash_number(gt_hash_number(*hash, b->normalized), b->bgra), b->depth);
    *hash = hash_real(hash_real(*hash, verify->rtol), verify->atol);
    return hash_data(&b->init, hash, error) && hash_data(&verify->expect, hash, error);
}

/* It adds nothing where it is left out. */
static bool hash_load(const gt_load *load, uint64_t *hash, gt_error *error)
{
    if (gt_load_is_given(load))
        *hash = hash_real(gt_hash_text(*hash, gt_arrival_kind_name(load->arrivals)),
                          gt_round_digits(load->rate, 12));
    return load->path == NULL || gt_hash_file(load->path, hash, error);
}

/* An include folder counts only through the headers that it supplies. */
static bool hash_pipeline(const gt_workload *workload, uint64_t *hash, gt_error *error)
{
    const gt_kernels *kernels = &workload->kernels;
    for (size_t i = 0; i < kernels->option_count; i++) {
        if (strncmp(kernels->options[i], "-I", 2) != 0)
            *hash = gt_hash_text(*hash, kernels->options[i]);
    }
    for (size_t i = 0; i < kernels->program_count; i++) {
        const gt_kernels *program = &kernels->programs[i];
        *hash = gt_hash_number(gt_hash_text(*hash, program->name), program->source_count);
        for (size_t k = 0; k < program->option_count; k++)
            *hash = strncmp(program->options[k], "-I", 2) != 0 ? gt_hash_number(*hash, i) : *hash;
    }
    uint64_t defines = 0;
    for (size_t i = 0; i < kernels->define_count; i++) {
        const gt_define *define = &kernels->defines[i];
        defines += hash_expr(gt_hash_text(define->single, define->name), define->value);
    }
    uint64_t buffers = 0;
    for (size_t i = 0; i < workload->buffer_count; i++) {
        uint64_t buffer = 0;
        if (!hash_buffer(&workload->buffers[i], &buffer, error))
            return false;
        buffers += buffer;
    }
    const uint64_t numbers[] = {defines, buffers, workload->touch_all,
                                (uint64_t)workload->host_work_ns, kernels->source_count};
    *hash = hash_steps(hash_numbers(*hash, numbers, GT_COUNT(numbers)), workload, &workload->steps);
    if (workload->blocking != gt_usual_blocking(workload->host_work_ns))
        *hash = hash_numbers(*hash, &(uint64_t){workload->blocking}, 1);
    return hash_load(&workload->load, hash, error) && gt_hash_sources(kernels, hash, error);
}

static uint64_t hash_template(uint64_t hash, const gt_template *piece)
{
    for (; piece != NULL; piece = piece->next)
        hash = hash_expr(gt_hash_text(hash, piece->text), piece->placeholder);
    return hash;
}

static uint64_t hash_server(uint64_t hash, const gt_command_server *server)
{
    for (size_t i = 0; i < server->word_count; i++)
        hash = hash_template(gt_hash_text(hash, "server"), server->words[i]);
    return gt_hash_text(gt_hash_text(gt_hash_number(hash, server->port), server->http_path),
                        server->regex);
}

/* Each adds nothing where it is left out. */
static uint64_t hash_optional_keys(uint64_t hash, const gt_command *command)
{
    hash = command->server != NULL ? hash_server(hash, command->server) : hash;
    hash = command->watch ? gt_hash_text(hash, "watch") : hash;
    for (size_t i = 0; i < command->prepare_count; i++)
        hash = hash_template(gt_hash_text(hash, "prepare"), command->prepare[i]);
    for (size_t code = 0; command->ok_exits != NULL && code < GT_EXIT_CODES; code++)
        hash = command->ok_exits[code] ? gt_hash_number(gt_hash_text(hash, "ok_exit"), code) : hash;
    for (size_t i = 0; i < command->output_count; i++) {
        const gt_command_output *output = &command->outputs[i];
        hash = hash_template(gt_hash_text(hash, output->regex), output->file);
        hash = hash_real(hash_real(hash, output->rtol), output->atol);
        hash = gt_hash_number(hash, output->typed ? output->scalar : GT_SCALAR_COUNT);
    }
    return hash;
}

static bool hash_command(const gt_command *command, uint64_t *hash, gt_error *error)
{
    uint64_t variables = 0;
    uint64_t metrics = 0;
    for (size_t i = 0; i < command->word_count; i++)
        *hash = hash_template(*hash, command->words[i]);
    for (size_t i = 0; i < command->variable_count; i++) {
        const gt_command_variable *variable = &command->variables[i];
        variables += hash_template(gt_hash_text(0, variable->name), variable->value);
    }
    for (size_t i = 0; i < command->metric_count; i++) {
        const gt_command_metric *metric = &command->metrics[i];
        const uint64_t unit = hash_real(gt_hash_text(metric->unit, metric->name), metric->scale);
        const uint64_t read = gt_hash_text(gt_hash_text(unit, metric->regex), metric->json_path);
        metrics += metric->factor != NULL ? hash_expr(read, metric->factor) : read;
    }
    *hash = hash_expr(gt_hash_number(gt_hash_number(*hash, variables), metrics), command->items);
    *hash = hash_optional_keys(*hash, command);
    for (size_t i = 0; i < command->file_count; i++) {
        if (!gt_hash_file(command->files[i], hash, error))
            return false;
    }
    return true;
}

static uint64_t hash_axes(const gt_axis *axes, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = gt_hash_text(0, axes[i].name);
        for (size_t k = 0; k < axes[i].values.count; k++)
            hash = hash_value(hash, axes[i].values.items[k]);
        sum += hash;
    }
    return sum;
}

/* What is searched, and to what end. */
static uint64_t hash_problem(const gt_workload *workload)
{
    const gt_names *names = workload->names;
    const gt_goal *goal = &workload->goal;
    uint64_t constants = 0;
    uint64_t rules = 0;
    uint64_t limits = 0;
    uint64_t baseline = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (names->items[i].kind == GT_NAME_CONSTANT)
            constants += hash_expr(gt_hash_text(0, names->items[i].text), names->items[i].value);
    }
    for (size_t i = 0; i < names->rule_count; i++)
        rules += hash_expr(0, names->rules[i]);
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        limits +=
            hash_real(gt_hash_text(limit->bound, limit->name), gt_round_digits(limit->value, 12));
    }
    for (size_t i = 0; i < workload->baseline.count; i++) {
        const gt_choice *choice = &workload->baseline.choices[i];
        baseline += hash_value(gt_hash_text(0, choice->name), choice->value);
    }
    const uint64_t numbers[] = {workload->engine,
                                constants,
                                rules,
                                limits,
                                baseline,
                                goal->maximize,
                                hash_axes(workload->parameters, workload->parameter_count),
                                hash_axes(workload->sweep, workload->sweep_count)};
    return hash_numbers(gt_hash_text(0, goal->metric), numbers, GT_COUNT(numbers));
}

const char *gt_workload_digest(gt_arena *arena, const gt_workload *workload, gt_error *error)
{
    uint64_t hash = hash_problem(workload);
    const bool ok = workload->engine == GT_ENGINE_COMMAND
                        ? hash_command(&workload->command, &hash, error)
                        : hash_pipeline(workload, &hash, error);
    return ok ? gt_arena_format(arena, "%016" PRIx64, hash) : NULL;
}
