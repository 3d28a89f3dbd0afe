#include "workload/draft/signature.h"

#include <string.h>

#include "base/text.h"
#include "workload/draft/subscripts.h"

#define QUALIFIERS                                                                                 \
    "const volatile restrict __restrict __restrict__ __grid_constant__ struct union signed "       \
    "unsigned global __global local __local constant __constant private __private read_only "      \
    "__read_only write_only __write_only read_write __read_write"
#define ATTRIBUTES "__attribute__ __launch_bounds__ __cluster_dims__ __maxnreg__ __align__ alignas"

enum {
    MOST_ALIASES = 1024,
    MOST_FORMALS = 256,
    MOST_STRUCT_BYTES = 1 << 24,
};

typedef struct reader {
    gt_arena *arena;
    bool cuda;
    gt_formals aliases;      /* typedefs, structs and a template's types, each under its new name */
    const char **namespaces; /* one for each open brace: "ops::", or "" */
    size_t depth;
} reader;

static gt_tokens without_attributes(gt_arena *arena, gt_tokens tokens)
{
    gt_tokens kept = {0};
    for (size_t at = 0; at < tokens.count; at++) {
        if (gt_token_is(tokens, at, ATTRIBUTES))
            at += gt_tokens_inside(tokens, at + 1).count + 2;
        else
            *GT_PUSH(arena, kept.items, kept.count) = tokens.items[at];
    }
    return kept;
}

/* The workload's name for a type of C or CUDA. */
static const char *plain_type_name(const char *word)
{
    static const char *const names[][2] = {
        {"char", "int8_t"},
        {"uchar", "uint8_t bool"},
        {"short", "int16_t"},
        {"ushort", "uint16_t"},
        {"int", "int32_t enum"},
        {"uint", "uint32_t"},
        {"long", "int64_t ptrdiff_t ssize_t"},
        {"ulong", "uint64_t size_t"},
        {"half", "__half"},
        {"half2", "__half2"},
        {"float2", "cuComplex cuFloatComplex"},
        {"double2", "cuDoubleComplex"},
    };
    for (size_t i = 0; i < GT_COUNT(names); i++) {
        if (gt_word_among(word, names[i][1]))
            return names[i][0];
    }
    return word;
}

static void set_type(const reader *file, gt_formal *formal, gt_type type)
{
    const size_t scalar = gt_scalar_bytes(type.scalar);
    formal->known = true;
    formal->type = type;
    formal->bytes = scalar * gt_type_stored_lanes(type, file->cuda);
    formal->alignment = !file->cuda          ? formal->bytes
                        : type.lanes == 3    ? scalar
                        : formal->bytes > 16 ? 16
                                             : formal->bytes;
}

static gt_formal read_type(const reader *file, gt_tokens words)
{
    gt_formal formal = {.spelling = "int", .length = 1};
    for (size_t at = 0; at < words.count && strcmp(formal.spelling, "enum") != 0; at++) {
        if (gt_token_is_name(words, at) && !gt_token_is(words, at, QUALIFIERS " int"))
            formal.spelling = words.items[at];
    }
    const char *sign = gt_tokens_have(words, "unsigned") ? "u" : "";
    gt_type type;
    if (gt_type_parse(gt_arena_format(file->arena, "%s%s", sign, plain_type_name(formal.spelling)),
                      &type)) {
        set_type(file, &formal, type);
        formal.renamed = strcmp(formal.spelling, "enum") == 0;
        return formal;
    }
    for (size_t i = file->aliases.count; i-- > 0;) {
        gt_formal alias = file->aliases.items[i];
        if (strcmp(alias.name, formal.spelling) == 0) {
            alias.spelling = formal.spelling;
            alias.renamed = true;
            return alias;
        }
    }
    return formal;
}

/* `subscripts` are the brackets after an array's name. 0 if they aren't plain sums. */
static size_t read_length(gt_tokens subscripts, size_t length)
{
    for (size_t at = 0; at < subscripts.count; at += gt_tokens_inside(subscripts, at).count + 2) {
        length *= gt_constant_of(gt_tokens_inside(subscripts, at));
        length = length <= MOST_STRUCT_BYTES ? length : 0;
    }
    return length;
}

static void read_kind(gt_tokens words, gt_formal *formal)
{
    if (gt_tokens_have(words, "*")) {
        const bool nested =
            formal->kind != GT_FORMAL_VALUE ||
            gt_tokens_find(words, gt_tokens_find(words, 0, "*") + 1, "*") < words.count;
        formal->obstacle = nested ? "holds pointers" : formal->obstacle;
        formal->kind = GT_FORMAL_POINTER;
    }
    if (formal->kind == GT_FORMAL_POINTER && gt_tokens_have(words, "local __local"))
        formal->kind = GT_FORMAL_LOCAL;
    if (gt_tokens_have(words, "sampler_t"))
        formal->kind = GT_FORMAL_SAMPLER;
    if (gt_tokens_have(words, "image2d_t image3d_t")) {
        formal->kind = GT_FORMAL_IMAGE;
        formal->has_depth = gt_tokens_have(words, "image3d_t");
        formal->read_only =
            !formal->write_only && !gt_tokens_have(words, "read_write __read_write");
    }
    if (gt_tokens_have(words, "image1d_t image1d_buffer_t image1d_array_t image2d_array_t "
                              "image2d_depth_t"))
        formal->obstacle = "is no plain 2D or 3D image";
    if (gt_tokens_have(words, "pipe queue_t cudaTextureObject_t cudaSurfaceObject_t &"))
        formal->obstacle = "is an object that a workload can't make";
}

static gt_formal read_declaration(const reader *file, gt_tokens tokens)
{
    tokens = without_attributes(file->arena, gt_tokens_take(&tokens, "="));
    const size_t end = gt_tokens_find(tokens, 0, "[");
    const bool named = end > 1 && gt_token_is_name(tokens, end - 1);
    const gt_tokens words = gt_tokens_slice(tokens, 0, end - named);
    const gt_tokens pointee = gt_tokens_slice(words, 0, gt_tokens_find(words, 0, "*"));
    gt_formal formal = read_type(file, pointee);
    formal.name = named ? gt_token(tokens, end - 1) : "unnamed";
    formal.constant_memory |= gt_tokens_have(words, "constant __constant");
    formal.write_only |= gt_tokens_have(words, "write_only __write_only");
    formal.read_only |= formal.constant_memory || gt_tokens_have(pointee, "const");
    formal.length = read_length(gt_tokens_slice(tokens, end, tokens.count), formal.length);
    read_kind(words, &formal);
    return formal;
}

/* An array is passed as a pointer. */
static gt_formal read_parameter(const reader *file, gt_tokens tokens)
{
    gt_formal formal = read_declaration(file, tokens);
    if (gt_tokens_have(tokens, "["))
        formal.kind = gt_tokens_have(tokens, "local __local") ? GT_FORMAL_LOCAL : GT_FORMAL_POINTER;
    return formal;
}

static void add_formal(gt_arena *arena, gt_formals *formals, gt_formal formal, size_t most)
{
    if (formals->count < most)
        *GT_PUSH(arena, formals->items, formals->count) = formal;
}

static size_t round_up(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

/* Lays a member out after the others, or over them. False if its size isn't known. */
static bool add_member(const reader *file, gt_formal *whole, gt_formal member, bool packed,
                       bool overlaid)
{
    if (member.kind != GT_FORMAL_VALUE || member.obstacle != NULL)
        whole->obstacle = "holds pointers";
    if (member.bytes * member.length == 0)
        return false;
    member.alignment = packed ? 1 : member.alignment;
    member.offset = overlaid ? 0 : round_up(whole->bytes, member.alignment);
    const size_t end = member.offset + member.bytes * member.length;
    if (end <= whole->bytes)
        return true;
    whole->fields = overlaid ? (gt_formals){0} : whole->fields;
    if (member.known)
        add_formal(file->arena, &whole->fields, member, MOST_FORMALS);
    for (size_t i = 0; i < member.length * member.fields.count && i < MOST_FORMALS; i++) {
        gt_formal field = member.fields.items[i % member.fields.count];
        field.offset += member.offset + i / member.fields.count * member.bytes;
        add_formal(file->arena, &whole->fields, field, MOST_FORMALS);
    }
    whole->bytes = end;
    whole->alignment = member.alignment > whole->alignment ? member.alignment : whole->alignment;
    return end <= MOST_STRUCT_BYTES;
}

/* In "float *a, b[2]", the second declaration is "float b[2]". */
static gt_tokens with_type_of(gt_arena *arena, gt_tokens first, gt_tokens later)
{
    gt_tokens whole = {0};
    const size_t end = gt_tokens_find(first, 0, "* [");
    for (size_t at = 0; at + !gt_token_is(first, end, "*") < end && at < MOST_FORMALS; at++)
        *GT_PUSH(arena, whole.items, whole.count) = first.items[at];
    for (size_t at = 0; at < later.count; at++)
        *GT_PUSH(arena, whole.items, whole.count) = later.items[at];
    return whole;
}

/* `outside` is what stands before and after the braces. */
static gt_formal read_struct(const reader *file, gt_tokens outside, gt_tokens body)
{
    const gt_tokens aligned =
        gt_tokens_inside(outside, gt_tokens_find(outside, 0, "aligned __align__ alignas") + 1);
    const size_t asked = read_length((gt_tokens){0}, gt_constant_of(aligned));
    const bool packed = gt_tokens_have(outside, "packed __packed__");
    const bool overlaid = gt_tokens_have(outside, "union");
    gt_formal whole = {.length = 1, .alignment = asked > 0 ? asked : 1};
    while (body.count > 0) {
        gt_tokens line = without_attributes(file->arena, gt_tokens_take(&body, ";"));
        const gt_tokens first = gt_tokens_take(&line, ",");
        bool known = !gt_tokens_have(first, "( { :") &&
                     add_member(file, &whole, read_declaration(file, first), packed, overlaid);
        while (known && line.count > 0) {
            const gt_tokens later = with_type_of(file->arena, first, gt_tokens_take(&line, ","));
            known = add_member(file, &whole, read_declaration(file, later), packed, overlaid);
        }
        if (!known)
            return (gt_formal){.length = 1, .obstacle = whole.obstacle};
    }
    whole.bytes = round_up(whole.bytes, whole.alignment);
    return whole;
}

static void add_alias(reader *file, const char *name, gt_formal meaning)
{
    meaning.name = name;
    add_formal(file->arena, &file->aliases, meaning, MOST_ALIASES);
}

/* A statement that starts with typedef, using, struct, union or enum. */
static void read_alias(reader *file, gt_tokens tokens)
{
    const size_t brace = gt_tokens_find(tokens, 0, "{");
    if (brace == tokens.count) {
        if (gt_token_is(tokens, 0, "typedef")) {
            const gt_formal meaning = read_declaration(file, gt_tokens_slice(tokens, 1, brace));
            add_alias(file, meaning.name, meaning);
        } else if (gt_token_is(tokens, 2, "=")) {
            add_alias(file, gt_token(tokens, 1),
                      read_type(file, gt_tokens_slice(tokens, 3, brace)));
        }
        return;
    }
    const gt_tokens body = gt_tokens_inside(tokens, brace);
    gt_tokens outside = {0};
    for (size_t at = 0; at < tokens.count; at += at == brace ? body.count + 1 : 1)
        *GT_PUSH(file->arena, outside.items, outside.count) = tokens.items[at];
    gt_formal meaning = {.length = 1};
    if (gt_tokens_have(outside, "enum"))
        set_type(file, &meaning, (gt_type){GT_INT, 1});
    else
        meaning = read_struct(file, outside, body);
    const gt_tokens names = without_attributes(file->arena, outside);
    for (size_t at = 0; at < names.count; at++) {
        if (gt_token_is_name(names, at) && !gt_token_is(names, at, QUALIFIERS " typedef enum"))
            add_alias(file, names.items[at], meaning);
    }
}

/* Takes every type for float, and every number for 1. */
static void instantiate(reader *file, gt_tokens head, gt_text *name)
{
    gt_tokens rest =
        gt_tokens_slice(head, gt_tokens_find(head, 0, "<") + 1, gt_tokens_find(head, 0, ">"));
    for (const char *mark = "<"; rest.count > 0; mark = ", ") {
        const gt_tokens parameter = gt_tokens_take(&rest, ",");
        const bool type = gt_token_is(parameter, 0, "typename class");
        gt_text_format(name, "%s%s", mark, type ? "float" : "1");
        gt_formal meaning = {.length = 1};
        set_type(file, &meaning, (gt_type){GT_FLOAT, 1});
        if (type)
            add_alias(file, gt_token(parameter, 1), meaning);
    }
    gt_text_add(name, ">");
}

/* `head` is all that comes before the body. */
static gt_signature read_kernel(reader *file, gt_tokens head)
{
    gt_signature kernel = {.is_template = gt_tokens_have(head, "template")};
    gt_tokens sizes = gt_tokens_inside(head, gt_tokens_find(head, 0, "reqd_work_group_size") + 1);
    for (size_t i = 0; i < GT_COUNT(kernel.group); i++)
        kernel.group[i] = gt_constant_of(gt_tokens_take(&sizes, ","));
    head = without_attributes(file->arena, head);
    const size_t open = gt_tokens_find(head, gt_tokens_find(head, 0, "void"), "(");
    kernel.bare_name = gt_token_is_name(head, open - 1) ? gt_token(head, open - 1) : "";
    gt_text name = {.arena = file->arena};
    for (size_t i = 0; i < file->depth; i++)
        gt_text_add(&name, file->namespaces[i]);
    gt_text_add(&name, kernel.bare_name);
    if (kernel.is_template)
        instantiate(file, head, &name);
    kernel.name = gt_text_string(&name);
    for (gt_tokens rest = gt_tokens_inside(head, open); rest.count > 0;) {
        const gt_tokens declaration = gt_tokens_take(&rest, ",");
        if (declaration.count > 1 || !gt_token_is(declaration, 0, "void"))
            add_formal(file->arena, &kernel.formals, read_parameter(file, declaration),
                       MOST_FORMALS);
    }
    return kernel;
}

static bool is_new(const gt_signature *kernels, size_t count, const gt_signature *kernel)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(kernels[i].name, kernel->name) == 0)
            return false;
    }
    return kernel->bare_name[0] != '\0';
}

static void enter_scope(reader *file, gt_tokens head)
{
    gt_text name = {.arena = file->arena};
    for (size_t at = gt_tokens_find(head, 0, "namespace") + 1; at < head.count; at++)
        gt_text_format(&name, "%s%s", head.items[at], at + 1 == head.count ? "::" : "");
    file->namespaces[file->depth++] = gt_text_string(&name);
}

gt_signature *gt_signatures_find(gt_arena *arena, const char *source, bool cuda, size_t *count)
{
    const gt_tokens tokens = gt_tokens_split(arena, source);
    reader file = {
        .arena = arena, .cuda = cuda, .namespaces = GT_NEW(arena, const char *, tokens.count)};
    gt_signature *kernels = NULL;
    *count = 0;
    for (size_t at = 0; at < tokens.count && *count <= GT_MOST_KERNELS;) {
        size_t end = gt_tokens_find(tokens, at, "; { }");
        const gt_tokens head = gt_tokens_slice(tokens, at, end);
        const bool opens = gt_token_is(tokens, end, "{");
        const bool is_kernel =
            gt_tokens_have(gt_tokens_slice(head, 0, gt_tokens_find_outer(head, 0, "void") + 2),
                           cuda ? "__global__" : "kernel __kernel");
        if (gt_token_is(head, 0, "typedef using") ||
            (gt_token_is(head, 0, "struct union enum") &&
             !gt_tokens_have(without_attributes(arena, head), "("))) {
            end = gt_tokens_find_outer(tokens, at, ";");
            read_alias(&file, gt_tokens_slice(tokens, at, end));
        } else if (opens && !is_kernel &&
                   (gt_tokens_have(head, "namespace") ||
                    gt_token_is(head, head.count - 1, "extern"))) {
            enter_scope(&file, head);
        } else if (opens) {
            gt_signature kernel = is_kernel ? read_kernel(&file, head) : (gt_signature){0};
            kernel.body = gt_tokens_inside(tokens, end);
            if (is_kernel && is_new(kernels, *count, &kernel))
                *GT_PUSH(arena, kernels, *count) = kernel;
            end += kernel.body.count + 1;
        } else if (gt_token_is(tokens, end, "}") && file.depth > 0) {
            file.depth--;
        }
        at = end + 1;
    }
    return kernels;
}
