#include "workload/draft/signature.h"

#include <string.h>

#include "base/text.h"

#define QUALIFIERS                                                                                 \
    "const volatile restrict __restrict __restrict__ __grid_constant__ struct enum signed "        \
    "unsigned global __global local __local constant __constant private __private read_only "      \
    "__read_only write_only __write_only read_write __read_write"
#define ATTRIBUTES "__attribute__ __launch_bounds__ __cluster_dims__ __maxnreg__ __align__ alignas"

enum {
    MOST_ALIASES = 1024,
    MOST_FORMALS = 256,
};

typedef struct reader {
    gt_arena *arena;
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
        {"int", "int32_t"},
        {"uint", "uint32_t"},
        {"long", "int64_t ptrdiff_t ssize_t"},
        {"ulong", "uint64_t size_t"},
        {"half", "__half"},
        {"half2", "__half2"},
    };
    for (size_t i = 0; i < GT_COUNT(names); i++) {
        if (gt_word_among(word, names[i][1]))
            return names[i][0];
    }
    return word;
}

static void read_type(const reader *file, gt_tokens words, gt_formal *formal)
{
    formal->spelling = "int";
    for (size_t at = 0; at < words.count; at++) {
        if (gt_token_is_name(words, at) && !gt_token_is(words, at, QUALIFIERS " int"))
            formal->spelling = words.items[at];
    }
    const char *sign = gt_tokens_have(words, "unsigned") ? "u" : "";
    formal->known =
        gt_type_parse(gt_arena_format(file->arena, "%s%s", sign, plain_type_name(formal->spelling)),
                      &formal->type);
    for (size_t i = file->aliases.count; i-- > 0 && !formal->known;) {
        const gt_formal *alias = &file->aliases.items[i];
        if (strcmp(alias->name, formal->spelling) == 0) {
            formal->known = alias->known;
            formal->type = alias->type;
            formal->fields = alias->fields;
            formal->renamed = true;
            return;
        }
    }
}

static gt_formal read_declaration(const reader *file, gt_tokens tokens)
{
    tokens = without_attributes(file->arena, gt_tokens_take(&tokens, "="));
    const size_t end = gt_tokens_find(tokens, 0, "[");
    const bool named = end > 1 && gt_token_is_name(tokens, end - 1);
    const gt_tokens words = gt_tokens_slice(tokens, 0, end - named);
    const gt_tokens pointee = gt_tokens_slice(words, 0, gt_tokens_find(words, 0, "*"));
    gt_formal formal = {.name = named ? gt_token(tokens, end - 1) : "unnamed",
                        .constant_memory = gt_tokens_have(words, "constant __constant"),
                        .write_only = gt_tokens_have(words, "write_only __write_only")};
    read_type(file, pointee, &formal);
    formal.read_only = formal.constant_memory || gt_tokens_have(pointee, "const");
    if (gt_tokens_have(tokens, "* ["))
        formal.kind = gt_tokens_have(words, "local __local") ? GT_FORMAL_LOCAL : GT_FORMAL_POINTER;
    if (gt_tokens_have(words, "sampler_t"))
        formal.kind = GT_FORMAL_SAMPLER;
    if (gt_tokens_have(words, "image2d_t")) {
        formal.kind = GT_FORMAL_IMAGE;
        formal.read_only = !formal.write_only && !gt_tokens_have(words, "read_write __read_write");
    }
    return formal;
}

static void add_formal(gt_arena *arena, gt_formals *formals, gt_formal formal, size_t most)
{
    if (formals->count < most)
        *GT_PUSH(arena, formals->items, formals->count) = formal;
}

/* None, unless all are plain numbers. */
static gt_formals read_fields(const reader *file, gt_tokens body)
{
    gt_formals fields = {0};
    while (body.count > 0) {
        gt_tokens line = gt_tokens_take(&body, ";");
        if (gt_tokens_have(line, "* [ ( :"))
            return (gt_formals){0};
        gt_formal field = read_declaration(file, gt_tokens_take(&line, ","));
        if (!field.known)
            return (gt_formals){0};
        add_formal(file->arena, &fields, field, MOST_FORMALS);
        while (line.count > 0) {
            field.name = gt_token(gt_tokens_take(&line, ","), 0);
            add_formal(file->arena, &fields, field, MOST_FORMALS);
        }
    }
    return fields;
}

static void add_alias(reader *file, const char *name, gt_formal meaning)
{
    meaning.name = name;
    add_formal(file->arena, &file->aliases, meaning, MOST_ALIASES);
}

/* A statement that starts with typedef, using or struct. */
static void read_alias(reader *file, gt_tokens tokens)
{
    tokens = without_attributes(file->arena, tokens);
    const size_t brace = gt_tokens_find(tokens, 0, "{");
    const char *last = gt_token(tokens, tokens.count - 1);
    gt_formal meaning = {0};
    if (brace < tokens.count) {
        meaning.fields = read_fields(file, gt_tokens_inside(tokens, brace));
        add_alias(file, gt_token(tokens, brace - 1), meaning);
        add_alias(file, last, meaning);
    } else if (gt_token_is(tokens, 0, "typedef") && !gt_tokens_have(tokens, "* [")) {
        read_type(file, gt_tokens_slice(tokens, 1, tokens.count - 1), &meaning);
        add_alias(file, last, meaning);
    } else if (gt_token_is(tokens, 2, "=") && !gt_tokens_have(tokens, "* [")) {
        read_type(file, gt_tokens_slice(tokens, 3, tokens.count), &meaning);
        add_alias(file, gt_token(tokens, 1), meaning);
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
        if (type)
            add_alias(file, gt_token(parameter, 1),
                      (gt_formal){.known = true, .type = {GT_FLOAT, 1}});
    }
    gt_text_add(name, ">");
}

/* `head` is all that comes before the body. */
static gt_signature read_kernel(reader *file, gt_tokens head)
{
    gt_signature kernel = {.is_template = gt_tokens_have(head, "template")};
    kernel.group_size = gt_tokens_inside(head, gt_tokens_find(head, 0, "reqd_work_group_size") + 1);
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
            add_formal(file->arena, &kernel.formals, read_declaration(file, declaration),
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
    reader file = {.arena = arena, .namespaces = GT_NEW(arena, const char *, tokens.count)};
    gt_signature *kernels = NULL;
    *count = 0;
    for (size_t at = 0; at < tokens.count && *count <= GT_MOST_KERNELS;) {
        size_t end = gt_tokens_find(tokens, at, "; { }");
        const gt_tokens head = gt_tokens_slice(tokens, at, end);
        const bool opens = gt_token_is(tokens, end, "{");
        const bool is_kernel = gt_tokens_have(head, cuda ? "__global__" : "kernel __kernel");
        if (gt_token_is(head, 0, "typedef using") ||
            (head.count == 2 && gt_token_is(head, 0, "struct"))) {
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
