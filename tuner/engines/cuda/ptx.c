/* Finds the kernels in PTX text. The driver judges the rest of it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "engines/cuda/code.h"

typedef struct token {
    const char *start;
    size_t length; /* 0 at the end of the text */
} token;

typedef struct ptx_type {
    const char *name;
    size_t bytes;
    bool typed; /* the .b types are bare bits, which may be a float's */
    gt_scalar scalar;
} ptx_type;

static const ptx_type types[] = {
    {".u8", 1, true, GT_UCHAR},   {".s8", 1, true, GT_CHAR},   {".b8", 1, false, GT_UCHAR},
    {".u16", 2, true, GT_USHORT}, {".s16", 2, true, GT_SHORT}, {".b16", 2, false, GT_USHORT},
    {".u32", 4, true, GT_UINT},   {".s32", 4, true, GT_INT},   {".b32", 4, false, GT_UINT},
    {".u64", 8, true, GT_ULONG},  {".s64", 8, true, GT_LONG},  {".b64", 8, false, GT_ULONG},
    {".f16", 2, true, GT_HALF},   {".f32", 4, true, GT_FLOAT}, {".f64", 8, true, GT_DOUBLE},
};

static const char *past(const char *text, const char *end)
{
    const char *found = strstr(text, end);
    return found != NULL ? found + strlen(end) : text + strlen(text);
}

static const char *skip_blanks(const char *text)
{
    for (;;) {
        if (isspace((unsigned char)*text))
            text++;
        else if (text[0] == '/' && (text[1] == '/' || text[1] == '*'))
            text = past(text + 2, text[1] == '/' ? "\n" : "*/");
        else if (*text == '"')
            text = past(text + 1, "\"");
        else
            return text;
    }
}

/* A name, a number, a directive with its dot, or any other single character. */
static token next(token last)
{
    const char *start = skip_blanks(last.start + last.length);
    size_t length = *start != '\0';
    if (isalnum((unsigned char)*start) || (length > 0 && strchr("._$%", *start) != NULL)) {
        while (isalnum((unsigned char)start[length]) || start[length] == '_' ||
               start[length] == '$')
            length++;
    }
    return (token){start, length};
}

static bool is(token word, const char *text)
{
    return strlen(text) == word.length && strncmp(word.start, text, word.length) == 0;
}

static void read_type(token word, gt_parameter *parameter)
{
    for (size_t i = 0; i < GT_COUNT(types); i++) {
        if (!is(word, types[i].name))
            continue;
        *parameter = gt_cuda_parameter_of_size(types[i].bytes);
        parameter->type_name = types[i].name;
        if (types[i].typed) {
            if (!is(word, ".u64")) /* which pointers are too */
                parameter->kind = GT_PARAMETER_VALUE;
            parameter->typed = true;
            parameter->type = (gt_type){types[i].scalar, 1};
            parameter->sign_unknown = word.start[1] != 'f'; /* compilers write .u32 for int */
        }
    }
}

/* Returns the comma or bracket that ends it. */
static token read_parameter(token word, gt_parameter *parameter)
{
    *parameter = gt_cuda_parameter_of_size(0);
    for (; word.length > 0 && !is(word, ",") && !is(word, ")"); word = next(word)) {
        if (is(word, ".ptr")) {
            parameter->kind = GT_PARAMETER_POINTER;
            parameter->typed = false;
        } else if (is(word, "[")) { /* a struct or a vector */
            const size_t count = strtoul(next(word).start, NULL, 0);
            *parameter =
                gt_cuda_parameter_of_size(count <= UINT16_MAX ? parameter->bytes * count : 0);
            parameter->kind = GT_PARAMETER_VALUE;
        } else {
            read_type(word, parameter);
        }
    }
    return word;
}

/* Returns the token after the parameters. */
static token read_signature(gt_arena *arena, token word, gt_signature *signature)
{
    *signature = (gt_signature){.known = true};
    if (!is(word, "("))
        return word;
    word = next(word);
    while (is(word, ".param")) {
        word = read_parameter(word, GT_PUSH(arena, signature->parameters, signature->count));
        if (is(word, ","))
            word = next(word);
    }
    return next(word);
}

void gt_ptx_read(gt_arena *arena, const char *ptx, gt_cuda_code *code)
{
    for (token word = next((token){ptx, 0}); word.length > 0; word = next(word)) {
        if (!is(word, ".entry"))
            continue;
        word = next(word);
        const char *symbol = gt_arena_slice(arena, word.start, word.length);
        gt_cuda_entry entry = {.symbol = symbol, .name = symbol};
        word = read_signature(arena, next(word), &entry.signature);
        if (!is(word, ";")) /* else it is only declared here */
            *GT_PUSH(arena, code->entries, code->entry_count) = entry;
    }
}
