#include "workload/draft/kernels.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "workload/draft/buffers.h"
#include "workload/draft/write.h"

enum {
    MOST_ELEMENTS = 1 << 19, /* of a buffer or a launch, unless no sizes make it that small */
    MOST_BUFFERS = 1000,     /* the keys of one map in a workload */
    LONGEST_SIDE = 1024,
    SHORTEST_SIDE = 16,
};

typedef struct step {
    gt_draft_launch launch;
    const char **buffers; /* for each parameter, its buffer's name or NULL */
} step;

typedef struct writer {
    gt_arena *arena;
    const gt_sources *sources;
    gt_sizes *sizes;
    gt_draft_buffers buffers;
    step *steps;
    size_t step_count;
    gt_text text;
} writer;

static void add_step(writer *out, const gt_signature *kernel)
{
    step *added = &out->steps[out->step_count++];
    added->launch = gt_draft_launch_of(out->sizes, kernel);
    added->buffers = GT_NEW(out->arena, const char *, kernel->formals.count);
    for (size_t i = 0; i < kernel->formals.count; i++) {
        const gt_formal_kind kind = kernel->formals.items[i].kind;
        if (kind == GT_FORMAL_POINTER || kind == GT_FORMAL_IMAGE)
            added->buffers[i] = gt_draft_buffers_take(&out->buffers, out->sizes, &added->launch, i);
    }
}

/* Whether all grows in step with the batch, or not at all. Images and local memory can't grow. */
static bool scales_with_batch(const writer *out)
{
    bool scales = true;
    for (size_t i = 0; i < out->step_count; i++) {
        const gt_draft_launch *launch = &out->steps[i].launch;
        const gt_formals formals = launch->usage.kernel->formals;
        gt_polynomial threads = gt_draft_threads(launch);
        scales &= gt_reach_batch_power(out->sizes, &(gt_reach){&threads, 1}) <=
                  !launch->usage.uses_images;
        for (size_t k = 0; k < formals.count; k++)
            scales &= gt_reach_batch_power(out->sizes, &launch->reaches[k]) <=
                      (formals.items[k].kind != GT_FORMAL_LOCAL);
    }
    return scales;
}

static bool is_small_enough(const writer *out)
{
    bool small = true;
    for (size_t i = 0; i < out->buffers.count; i++)
        small &= gt_reach_value(out->sizes, &out->buffers.items[i].reach) <= MOST_ELEMENTS;
    for (size_t i = 0; i < out->step_count; i++) {
        gt_polynomial threads = gt_draft_threads(&out->steps[i].launch);
        small &= gt_reach_value(out->sizes, &(gt_reach){&threads, 1}) <= MOST_ELEMENTS;
    }
    return small;
}

/* A batch's items lie along a launch's last dimension. */
static void choose_sizes(const writer *out, bool single_item)
{
    bool tried[GT_MOST_SIZES] = {false};
    for (size_t i = 0; i < out->step_count && !single_item; i++) {
        const gt_draft_launch *launch = &out->steps[i].launch;
        const gt_product *last = &launch->global[launch->usage.dimensions - 1].products[0];
        const int size = last->count > 0 ? last->factors[last->count - 1] : 0;
        if (size > 0 && !tried[size]) {
            out->sizes->items[size].batched = true;
            out->sizes->items[size].batched = scales_with_batch(out);
        }
        tried[size] = true;
    }
    out->sizes->side = LONGEST_SIDE;
    while (out->sizes->side > SHORTEST_SIDE && !is_small_enough(out))
        out->sizes->side /= 4;
}

static const char *whole_batch(const writer *out, gt_polynomial product)
{
    const gt_reach reach = {&product, 1};
    return gt_arena_format(out->arena, "%s%s",
                           gt_reach_batch_power(out->sizes, &reach) > 0 ? "batch * " : "",
                           gt_reach_text(out->sizes, &reach, 1));
}

static const char *number(const writer *out, const gt_formal *formal, bool typed)
{
    const gt_type type = formal->known ? formal->type : (gt_type){GT_INT, 1};
    const int size = gt_formal_size(out->sizes, formal);
    const char *value = gt_scalar_is_real(type.scalar) ? "0.5" : "4";
    if (size > 0 &&
        (out->sizes->items[size].constant != NULL || gt_size_is_large(&out->sizes->items[size])))
        value = whole_batch(out, gt_polynomial_size(size));
    value = strcmp(formal->spelling, "bool") == 0 ? "1" : value;
    const size_t count = type.lanes > 1 ? type.lanes : formal->length;
    if (!typed && formal->known && !formal->renamed && count == 1)
        return value;
    gt_text values = {.arena = out->arena};
    for (size_t i = 0; i < count; i++)
        gt_text_format(&values, "%s%s", i > 0 ? ", " : "", value);
    return gt_arena_format(out->arena, count > 1 ? "{%s: [%s]}" : "{%s: %s}",
                           gt_type_name(out->arena, type), gt_text_string(&values));
}

static void add_padding(gt_text *fields, size_t from, size_t to, size_t alignment)
{
    if (to - from < alignment) /* the workload's own rule leaves that much */
        return;
    gt_text_add(fields, ", {uchar: [0");
    while (++from < to)
        gt_text_add(fields, ", 0");
    gt_text_add(fields, "]}");
}

static const char *struct_value(const writer *out, const gt_formal *formal)
{
    gt_text fields = {.arena = out->arena};
    size_t end = 0;
    size_t alignment = 1;
    for (size_t i = 0; i < formal->fields.count; i++) {
        const gt_formal *field = &formal->fields.items[i];
        add_padding(&fields, end, field->offset, field->alignment);
        for (size_t k = 0; k < (field->type.lanes > 1 ? field->length : 1); k++)
            gt_text_format(&fields, "%s%s", i + k > 0 ? ", " : "", number(out, field, true));
        end = field->offset + field->bytes * field->length;
        alignment = field->alignment > alignment ? field->alignment : alignment;
    }
    add_padding(&fields, end, formal->bytes, alignment);
    return gt_arena_format(out->arena, "{struct: [%s]}", gt_text_string(&fields));
}

static const char *value_argument(const writer *out, const gt_formal *formal, const gt_reach *reach)
{
    if (formal->kind == GT_FORMAL_SAMPLER)
        return "{sampler: {addressing: clamp_to_edge}}";
    if (formal->kind == GT_FORMAL_LOCAL)
        return gt_arena_format(
            out->arena, "{local: %s}",
            gt_reach_text(out->sizes, reach, formal->bytes > 0 ? formal->bytes : 64));
    return formal->fields.count > 0 ? struct_value(out, formal) : number(out, formal, false);
}

static void write_launch(const writer *out, const gt_draft_launch *launch, gt_text *lines)
{
    gt_text global = {.arena = out->arena};
    gt_text local = {.arena = out->arena};
    for (uint32_t i = 0; i < launch->usage.dimensions; i++) {
        gt_text_format(&global, "%s%s", i > 0 ? ", " : "", whole_batch(out, launch->global[i]));
        gt_text_format(&local, "%s%zu", i > 0 ? ", " : "", launch->local[i]);
    }
    gt_text_format(lines, "    global: [%s]  # guessed: one thread an element\n",
                   gt_text_string(&global));
    if (launch->usage.uses_groups)
        gt_text_format(lines, "    local: [%s]  # guessed: threads a group\n",
                       gt_text_string(&local));
    if (out->sources->cuda && gt_tokens_have(launch->usage.kernel->body, "extern"))
        gt_text_format(lines, "    shared: 8 * %zu  # guessed: bytes a group\n",
                       launch->local[0] * launch->local[1] * launch->local[2]);
}

static void write_step(const writer *out, const step *self, gt_text *lines)
{
    const gt_signature *kernel = self->launch.usage.kernel;
    gt_text_format(lines, "  - kernel: %s%s\n    args:%s\n",
                   gt_draft_quote(out->arena, kernel->name),
                   kernel->is_template ? "  # guessed: the template's arguments" : "",
                   kernel->formals.count == 0 ? " []" : "");
    for (size_t i = 0; i < kernel->formals.count; i++) {
        const gt_formal *formal = &kernel->formals.items[i];
        if (self->buffers[i] != NULL)
            gt_text_format(lines, "      - %s\n", self->buffers[i]);
        else
            gt_text_format(lines, "      - %s  # guessed: %s %s\n",
                           value_argument(out, formal, &self->launch.reaches[i]), formal->spelling,
                           formal->name);
    }
    write_launch(out, &self->launch, lines);
}

/* As a list, or without brackets if there is one. */
static bool write_paths(writer *out, gt_tokens paths, const char *flag, const char *folder,
                        gt_error *error)
{
    const bool listed = paths.count > 1 || flag[0] != '\0';
    for (size_t i = 0; i < paths.count; i++) {
        if (access(paths.items[i], F_OK) != 0)
            return gt_file_fail("find", paths.items[i], errno, error);
        const char *path = gt_draft_path_from(out->arena, folder, paths.items[i], error);
        if (path == NULL || !gt_draft_check_text(out->arena, path, error))
            return false;
        gt_text_format(&out->text, "%s%s",
                       i > 0    ? ", "
                       : listed ? "["
                                : "",
                       gt_draft_quote(out->arena, gt_arena_format(out->arena, "%s%s", flag,
                                                                  path[0] != '\0' ? path : ".")));
    }
    gt_text_add(&out->text, listed ? "]\n" : "\n");
    return true;
}

static bool write_define(writer *out, const char *define, bool guessed, gt_error *error)
{
    const size_t length = strcspn(define, "=");
    const char *value = define[length] == '=' ? define + length + 1 : "true";
    const bool plain = define[length] != '=' ||
                       (value[0] >= '1' && value[0] <= '9' && strlen(value) < 16 &&
                        value[strspn(value, "0123456789")] == '\0') ||
                       strcmp(value, "0") == 0;
    const char *mark = strchr(value, '\'') != NULL ? "\"" : "'";
    const char *text = plain ? value : gt_arena_format(out->arena, "%s%s%s", mark, value, mark);
    gt_text_format(&out->text, "    %s: %s%s\n",
                   gt_draft_quote(out->arena, gt_arena_slice(out->arena, define, length)),
                   plain ? text : gt_draft_quote(out->arena, text),
                   guessed ? "  # guessed: the source doesn't define it" : "");
    return gt_draft_check_text(out->arena, define, error);
}

static bool write_sources(writer *out, const char *folder, gt_error *error)
{
    const gt_sources *sources = out->sources;
    gt_text_format(&out->text,
                   GT_DRAFT_HEADING "%s:\n  source: ", sources->cuda ? "cuda" : "opencl");
    bool ok = write_paths(out, sources->files, "", folder, error);
    if (ok && sources->include_folders.count > 0) {
        gt_text_add(&out->text, "  options: ");
        ok = write_paths(out, sources->include_folders, "-I", folder, error);
    }
    gt_text_add(&out->text, sources->defines.count > 0 ? "  defines:\n" : "");
    for (size_t i = 0; ok && i < sources->defines.count; i++)
        ok = write_define(out, sources->defines.items[i],
                          i + sources->guessed_defines >= sources->defines.count, error);
    return ok;
}

static void write_constants(writer *out)
{
    const char *heading = "\nconstants:\n";
    for (int i = GT_SIZE_FIRST_NAMED; i < GT_SIZE_FIRST_NAMED + out->sizes->named; i++) {
        const gt_size *size = &out->sizes->items[i];
        if (size->constant == NULL)
            continue;
        gt_text_format(&out->text, "%s  %s: %zu  # guessed%s\n", heading, size->constant,
                       gt_size_value(out->sizes, i),
                       size->batched ? ": the size of one item, your unit of work" : "");
        heading = "";
    }
}

static void write_work(writer *out)
{
    gt_text buffers = {.arena = out->arena};
    gt_text steps = {.arena = out->arena};
    bool elementwise = true;
    for (size_t i = 0; i < out->buffers.count; i++) {
        const gt_draft_buffer *buffer = &out->buffers.items[i];
        gt_draft_buffer_write(buffer, out->sizes, &buffers);
        elementwise &= buffer->formal->known;
    }
    for (size_t pass = 0; pass < 2; pass++) { /* the first names the sizes that only steps use */
        steps = (gt_text){.arena = out->arena};
        for (size_t i = 0; i < out->step_count; i++) {
            write_step(out, &out->steps[i], &steps);
            elementwise &= out->steps[i].launch.usage.elementwise;
        }
    }
    write_constants(out);
    if (out->buffers.count > 0)
        gt_text_format(&out->text,
                       "\n# An input is uploaded for each request, an output downloaded, and an "
                       "inout both.\n# A constant is uploaded once, and scratch stays on the "
                       "device.\nbuffers:\n%s",
                       gt_text_string(&buffers));
    gt_text_format(&out->text,
                   "\n# What one request runs. A request holds 'batch' items.\nsteps:%s\n%s",
                   out->step_count > 1 ? "  # guessed: each kernel once, in this order" : "",
                   gt_text_string(&steps));
    if (!elementwise)
        gt_text_add(&out->text,
                    "\nverify:\n  across_batches: false  # guessed: an item's result depends "
                    "on its place in the batch\n");
    gt_text_add(&out->text,
                "\n# What your program does today, so that gains are stated against it:\n"
                "# baseline: {batch: 1, transfer: pageable}\n"
                "# goal: {maximize: throughput, limits: {latency_p99: 5ms}}\n");
}

/* Each subscript is followed to its end, which takes quadratic time where they don't close. */
static bool check_subscripts(const char *path, const gt_signature *kernel, gt_error *error)
{
    const size_t most = 64;
    size_t depth = 0;
    for (size_t at = 0; at < kernel->body.count && depth <= most; at++) {
        depth += gt_token_is(kernel->body, at, "[");
        depth -= depth > 0 && gt_token_is(kernel->body, at, "]");
    }
    return depth <= most || GT_FAIL(error, GT_ERROR_INPUT,
                                    "%s: the subscripts in %s are over the limit of %zu levels",
                                    path, kernel->name, most);
}

static const char *obstacle_of(gt_arena *arena, const gt_signature *kernel)
{
    const size_t most_struct_bytes = 1024;
    for (size_t i = 0; i < kernel->formals.count; i++) {
        const gt_formal *formal = &kernel->formals.items[i];
        const bool large =
            formal->kind == GT_FORMAL_VALUE && formal->bytes * formal->length > most_struct_bytes;
        if (formal->obstacle != NULL || large)
            return gt_arena_format(
                arena, "%s is left out: its parameter %s (%s) %s.", kernel->name, formal->name,
                formal->spelling, large ? "is larger than a workload's structs" : formal->obstacle);
    }
    return NULL;
}

static bool take_kernel(writer *out, gt_draft *draft, const gt_signature *kernel, gt_error *error)
{
    if (!check_subscripts(out->sources->files.items[0], kernel, error))
        return false;
    const char *obstacle = obstacle_of(out->arena, kernel);
    gt_tokens_add(out->arena, obstacle != NULL ? &draft->obstacles : &draft->kernels,
                  obstacle != NULL ? obstacle : kernel->name);
    if (obstacle == NULL)
        add_step(out, kernel);
    return out->buffers.count <= MOST_BUFFERS ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "the kernels are over the limit of %d buffers. Choose among them with --kernel.",
                   MOST_BUFFERS);
}

static const gt_signature *find_kernel(const writer *out, const gt_signature *kernels, size_t count,
                                       const char *wanted, gt_error *error)
{
    gt_text names = {.arena = out->arena};
    for (size_t i = 0; i < count; i++) {
        if (strcmp(wanted, kernels[i].name) == 0 || strcmp(wanted, kernels[i].bare_name) == 0)
            return &kernels[i];
    }
    for (size_t i = 0; i < count; i++)
        gt_text_add_listed(&names, kernels[i].name, i, count, "and");
    gt_error_set(error, GT_ERROR_INPUT, "%s has no kernel '%s'. It has %s.",
                 gt_tokens_listed(out->arena, out->sources->files), wanted, gt_text_string(&names));
    return NULL;
}

static bool add_steps(writer *out, gt_draft *draft, gt_tokens wanted, gt_error *error)
{
    const gt_sources *sources = out->sources;
    const char *files = gt_tokens_listed(out->arena, sources->files);
    size_t count = 0;
    const gt_signature *kernels =
        gt_signatures_find(out->arena, sources->text, sources->cuda, &count);
    if (count > GT_MOST_KERNELS)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is over the limit of %d kernels", files,
                       GT_MOST_KERNELS);
    if (count == 0)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "found no kernel in %s. For a program, write 'gputune init -- COMMAND...'.",
                       files);
    const size_t most = wanted.count > 0 ? wanted.count : count;
    out->steps = GT_NEW(out->arena, step, most);
    for (size_t i = 0; i < most; i++) {
        const gt_signature *kernel = wanted.count > 0
                                         ? find_kernel(out, kernels, count, wanted.items[i], error)
                                         : &kernels[i];
        if (kernel == NULL || !take_kernel(out, draft, kernel, error))
            return false;
    }
    return out->step_count > 0 ||
           GT_FAIL(error, GT_ERROR_INPUT, "no kernel is left. %s", gt_token(draft->obstacles, 0));
}

bool gt_draft_kernels(gt_draft *draft, gt_arena *arena, const gt_sources *sources,
                      gt_draft_wish wish, const char *folder, gt_error *error)
{
    writer out = {arena, sources, GT_NEW(arena, gt_sizes, 1), .text = {.arena = arena}};
    out.sizes->arena = arena;
    *draft = (gt_draft){0};
    if (!add_steps(&out, draft, wish.kernels, error) || !write_sources(&out, folder, error))
        return false;
    choose_sizes(&out, wish.single_item);
    write_work(&out);
    for (size_t i = 0; i < out.buffers.count; i++) {
        if (out.buffers.items[i].unfollowed)
            gt_tokens_add(arena, &draft->unfollowed, out.buffers.items[i].name);
    }
    draft->text = gt_text_string(&out.text);
    return true;
}
