/* A workload that launches each kernel of a source file once. */
#include <inttypes.h>
#include <string.h>

#include "base/encoding.h"
#include "base/units.h"
#include "model/knob.h"
#include "workload/draft/draft.h"
#include "workload/draft/usage.h"
#include "workload/draft/write.h"

/* Names that mean something else in a workload, beside those of the knobs. */
#define RESERVED "elements width height true false null True False Null TRUE FALSE NULL"

enum {
    MOST_SOURCE_BYTES = 1 << 20
};

typedef struct buffer {
    const char *name;
    const char *formal; /* the kernel's name for it */
    const char *shape;  /* its type and size */
} buffer;

typedef struct draft {
    gt_arena *arena;
    bool cuda;
    buffer *buffers;
    size_t buffer_count;
    gt_text buffer_lines;
    gt_text step_lines;
    bool has_lists; /* and so needs `elements` */
    bool has_grids; /* and so needs `width` and `height` */
    bool elementwise;
} draft;

static bool is_taken(const draft *out, const char *name)
{
    for (size_t i = 0; i < out->buffer_count; i++) {
        if (strcmp(out->buffers[i].name, name) == 0)
            return true;
    }
    return gt_word_among(name, RESERVED) || gt_knob_find(name) != NULL;
}

static const char *image_type(gt_tokens body)
{
    if (gt_tokens_have(body, "read_imageui write_imageui"))
        return "uint";
    return gt_tokens_have(body, "read_imagei write_imagei") ? "int" : "float";
}

static const char *buffer_shape(const draft *out, const gt_usage *usage, const gt_formal *formal,
                                const char *role)
{
    if (formal->kind == GT_FORMAL_IMAGE)
        return gt_arena_format(out->arena,
                               "type: %s, image: {width: width, height: height, channels: 4}",
                               image_type(usage->kernel->body));
    const bool whole = usage->uses_images || strcmp(role, "constant") == 0;
    return gt_arena_format(out->arena, "type: %s, %s: %s%s",
                           formal->known ? gt_type_name(out->arena, formal->type) : "float",
                           whole ? "count" : "per_item", formal->known ? "" : "16 * ",
                           usage->dimensions > 1 ? "width * height" : "elements");
}

/* Where threads don't keep to their own elements, an output may be written only in part, and an
 * integer may be used as an index. */
static const char *buffer_init(const gt_usage *usage, const gt_formal *formal, const char *role)
{
    if (strcmp(role, "output") == 0)
        return usage->elementwise ? "" : ", init: 0";
    const bool integers = formal->known && !gt_scalar_is_real(formal->type.scalar);
    return integers && !usage->elementwise ? ", init: {random: [0, 100]}" : "";
}

/* A kernel reads what an earlier one knew by the same name. Anything else gets a new buffer. */
static const char *add_buffer(draft *out, const gt_usage *usage, const gt_formal *formal)
{
    const char *role = gt_usage_role(usage, formal);
    buffer added = {formal->name, formal->name, buffer_shape(out, usage, formal, role)};
    for (size_t i = out->buffer_count; i-- > 0 && gt_word_among(role, "input constant");) {
        const buffer *earlier = &out->buffers[i];
        if (strcmp(earlier->formal, formal->name) == 0 && strcmp(earlier->shape, added.shape) == 0)
            return earlier->name;
    }
    while (is_taken(out, added.name))
        added.name = gt_arena_format(out->arena, "%s_%s", usage->kernel->bare_name, added.name);
    *GT_PUSH(out->arena, out->buffers, out->buffer_count) = added;
    gt_text_format(&out->buffer_lines, "  %s: {role: %s, %s%s}  # guessed: role and size",
                   added.name, role, added.shape, buffer_init(usage, formal, role));
    if (!formal->known && formal->kind == GT_FORMAL_POINTER)
        gt_text_format(&out->buffer_lines, ", and 16 floats for each %s", formal->spelling);
    gt_text_add(&out->buffer_lines, formal->kind == GT_FORMAL_IMAGE ? ", and format\n" : "\n");
    return added.name;
}

/* How many threads a dimension has. A batch's items lie along the last. */
static const char *extent(const gt_usage *usage, uint32_t dimension)
{
    if (usage->dimensions == 1)
        return "batch * elements";
    const bool stacked = usage->dimensions == 2 && !usage->uses_images;
    if (dimension < 2)
        return dimension == 0 ? "width" : stacked ? "batch * height" : "height";
    return usage->uses_images ? "1" : "batch";
}

static int64_t group_size(const gt_usage *usage, uint32_t dimension)
{
    int64_t size = 0;
    if (gt_parse_integer(gt_token(usage->kernel->group_size, (size_t)2 * dimension), &size) &&
        size > 0 && size <= 4096)
        return size;
    return usage->dimensions == 1 ? 256 : dimension < 2 ? 16 : 1;
}

static int64_t group_threads(const gt_usage *usage)
{
    int64_t threads = 1;
    for (uint32_t dimension = 0; dimension < usage->dimensions; dimension++)
        threads *= group_size(usage, dimension);
    return threads;
}

static const char *number(const draft *out, const gt_usage *usage, const gt_formal *formal,
                          bool typed)
{
    const gt_type type = formal->known ? formal->type : (gt_type){GT_INT, 1};
    const bool real = gt_scalar_is_real(type.scalar);
    const int dimension = real ? -1 : gt_usage_extent(usage, formal);
    const char *value = dimension >= 0 ? extent(usage, (uint32_t)dimension) : real ? "0.5" : "4";
    value = strcmp(formal->spelling, "bool") == 0 ? "1" : value;
    if (!typed && formal->known && !formal->renamed && type.lanes == 1)
        return value;
    gt_text lanes = {.arena = out->arena};
    for (uint8_t lane = 0; lane < type.lanes; lane++)
        gt_text_format(&lanes, "%s%s", lane > 0 ? ", " : "", value);
    return gt_arena_format(out->arena, type.lanes > 1 ? "{%s: [%s]}" : "{%s: %s}",
                           gt_type_name(out->arena, type), gt_text_string(&lanes));
}

static const char *argument(draft *out, const gt_usage *usage, const gt_formal *formal)
{
    if (formal->kind == GT_FORMAL_POINTER || formal->kind == GT_FORMAL_IMAGE)
        return add_buffer(out, usage, formal);
    if (formal->kind == GT_FORMAL_SAMPLER)
        return "{sampler: {addressing: clamp_to_edge}}";
    if (formal->kind == GT_FORMAL_LOCAL) {
        const size_t bytes = formal->known ? gt_scalar_bytes(formal->type.scalar) *
                                                 gt_type_stored_lanes(formal->type, false)
                                           : 64;
        return gt_arena_format(out->arena, "{local: %zu * %" PRId64 "}", bytes,
                               group_threads(usage));
    }
    if (formal->fields.count == 0)
        return number(out, usage, formal, false);
    gt_text fields = {.arena = out->arena};
    for (size_t i = 0; i < formal->fields.count; i++)
        gt_text_format(&fields, "%s%s", i > 0 ? ", " : "",
                       number(out, usage, &formal->fields.items[i], true));
    return gt_arena_format(out->arena, "{struct: [%s]}", gt_text_string(&fields));
}

static void add_sizes(draft *out, const gt_usage *usage)
{
    gt_text global = {.arena = out->arena};
    gt_text local = {.arena = out->arena};
    for (uint32_t i = 0; i < usage->dimensions; i++) {
        gt_text_format(&global, "%s%s", i > 0 ? ", " : "", extent(usage, i));
        gt_text_format(&local, "%s%" PRId64, i > 0 ? ", " : "", group_size(usage, i));
    }
    gt_text *lines = &out->step_lines;
    gt_text_format(lines, "    global: [%s]  # guessed: one thread an element\n",
                   gt_text_string(&global));
    if (out->cuda || usage->uses_groups || usage->kernel->group_size.count > 0)
        gt_text_format(lines, "    local: [%s]  # guessed: threads a group\n",
                       gt_text_string(&local));
    if (out->cuda && gt_tokens_have(usage->kernel->body, "extern"))
        gt_text_format(lines, "    shared: 8 * %" PRId64 "  # guessed: bytes a group\n",
                       group_threads(usage));
}

static void add_step(draft *out, const gt_signature *kernel)
{
    const gt_usage usage = gt_usage_of(out->arena, kernel);
    out->has_lists |= usage.dimensions == 1;
    out->has_grids |= usage.dimensions > 1;
    out->elementwise &= usage.elementwise;
    gt_text_format(&out->step_lines, "  - kernel: %s%s\n    args:%s\n",
                   gt_draft_quote(out->arena, kernel->name),
                   kernel->is_template ? "  # guessed: the template's arguments" : "",
                   kernel->formals.count == 0 ? " []" : "");
    for (size_t i = 0; i < kernel->formals.count; i++) {
        const gt_formal *formal = &kernel->formals.items[i];
        const bool is_buffer = formal->kind == GT_FORMAL_POINTER || formal->kind == GT_FORMAL_IMAGE;
        out->elementwise &= formal->known || !is_buffer;
        gt_text_format(&out->step_lines, "      - %s", argument(out, &usage, formal));
        if (!is_buffer)
            gt_text_format(&out->step_lines, "  # guessed: %s %s", formal->spelling, formal->name);
        gt_text_add(&out->step_lines, "\n");
    }
    add_sizes(out, &usage);
}

static const char *assemble(const draft *out, const char *source, size_t step_count)
{
    gt_text text = {.arena = out->arena};
    gt_text_format(&text, GT_DRAFT_HEADING "%s:\n  source: %s\n\nconstants:\n",
                   out->cuda ? "cuda" : "opencl", gt_draft_quote(out->arena, source));
    if (out->has_lists)
        gt_text_add(&text,
                    "  elements: 1024  # guessed: the size of one item, your unit of work\n");
    if (out->has_grids)
        gt_text_add(&text, "  width: 256  # guessed: the size of one item, your unit of work\n"
                           "  height: 256  # guessed\n");
    if (out->buffer_count > 0)
        gt_text_format(&text,
                       "\n# An input is uploaded for each request, an output downloaded, and an "
                       "inout both.\n# A constant is uploaded once, and scratch stays on the "
                       "device.\nbuffers:\n%s",
                       gt_text_string(&out->buffer_lines));
    gt_text_format(&text, "\n# What one request runs. A request holds 'batch' items.\nsteps:%s\n%s",
                   step_count > 1 ? "  # guessed: every kernel once, in the file's order" : "",
                   gt_text_string(&out->step_lines));
    if (!out->elementwise)
        gt_text_add(&text,
                    "\nverify:\n  across_batches: false  # guessed: an item's result depends "
                    "on its place in the batch\n");
    gt_text_add(&text, "\n# What your program does today, so that gains are stated against it:\n"
                       "# baseline: {batch: 1, transfer: pageable}\n"
                       "# goal: {maximize: throughput, limits: {latency_p99: 5ms}}\n");
    return gt_text_string(&text);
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

static bool add_steps(draft *out, const char *path, const char *wanted, size_t *step_count,
                      gt_error *error)
{
    gt_bytes source;
    if (!gt_file_read_text(out->arena, path, MOST_SOURCE_BYTES, &source, error))
        return false;
    size_t count = 0;
    const gt_signature *kernels = gt_signatures_find(out->arena, source.data, out->cuda, &count);
    if (count > GT_MOST_KERNELS)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is over the limit of %d kernels", path,
                       GT_MOST_KERNELS);
    gt_text names = {.arena = out->arena};
    for (size_t i = 0; i < count; i++) {
        gt_text_add_listed(&names, kernels[i].name, i, count, "and");
        if (wanted == NULL || gt_text_equal(wanted, kernels[i].bare_name) ||
            gt_text_equal(wanted, kernels[i].name)) {
            if (!check_subscripts(path, &kernels[i], error))
                return false;
            add_step(out, &kernels[i]);
            ++*step_count;
        }
    }
    if (count == 0)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "found no kernel in %s: no function there is marked %s. Headers and macros "
                       "with arguments are not followed.",
                       path, out->cuda ? "__global__" : "__kernel");
    return *step_count > 0 || GT_FAIL(error, GT_ERROR_INPUT, "%s has no kernel '%s'. It has %s.",
                                      path, wanted, gt_text_string(&names));
}

const char *gt_draft_kernels(gt_arena *arena, const char *path, const char *kernel,
                             const char *folder, gt_error *error)
{
    const char *dot = strrchr(gt_path_name(path), '.');
    if (dot == NULL || (strcasecmp(dot, ".cl") != 0 && strcasecmp(dot, ".cu") != 0)) {
        gt_error_set(error, GT_ERROR_INPUT,
                     "%s is no .cl or .cu file. For a program, write 'gputune init -- COMMAND...'.",
                     path);
        return NULL;
    }
    draft out = {.arena = arena,
                 .cuda = strcasecmp(dot, ".cu") == 0,
                 .buffer_lines = {.arena = arena},
                 .step_lines = {.arena = arena},
                 .elementwise = true};
    size_t step_count = 0;
    if (!add_steps(&out, path, kernel, &step_count, error))
        return NULL;
    const char *source = gt_draft_path_from(arena, folder, path, error);
    if (source == NULL || !gt_draft_check_text(arena, source, error))
        return NULL;
    return assemble(&out, source, step_count);
}
