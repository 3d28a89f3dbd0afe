/* What C++ names tell of a kernel. The system's own demangler reads them. */
#include <stdlib.h>
#include <string.h>

#include "engines/cuda/code.h"
#include "engines/cuda/library.h"

typedef struct type_name {
    const char *scalar_name; /* as the demangler spells it */
    const char *vector_stem; /* "uint" of uint2; NULL if it has no vectors */
    gt_scalar scalar;
} type_name;

static const type_name type_names[] = {
    {"char", NULL, GT_CHAR},
    {"signed char", "char", GT_CHAR},
    {"unsigned char", "uchar", GT_UCHAR},
    {"bool", NULL, GT_UCHAR},
    {"short", "short", GT_SHORT},
    {"unsigned short", "ushort", GT_USHORT},
    {"int", "int", GT_INT},
    {"unsigned int", "uint", GT_UINT},
    {"long", "long", GT_LONG},
    {"unsigned long", "ulong", GT_ULONG},
    {"long long", "longlong", GT_LONG},
    {"unsigned long long", "ulonglong", GT_ULONG},
    {"__half", "__half", GT_HALF},
    {"float", "float", GT_FLOAT},
    {"double", "double", GT_DOUBLE},
};

gt_parameter gt_cuda_parameter_of_size(size_t bytes)
{
    const bool may_point = bytes == 0 || bytes == sizeof(void *);
    return (gt_parameter){.kind = may_point ? GT_PARAMETER_UNKNOWN : GT_PARAMETER_VALUE,
                          .name = "",
                          .type_name = "",
                          .bytes = bytes};
}

const char *gt_cuda_demangle(gt_arena *arena, const char *symbol)
{
    static const gt_symbol wanted = {"__cxa_demangle", 0};
    char *(*demangle)(const char *symbol, char *buffer, size_t *length, int *status) = NULL;
    void *library = strncmp(symbol, "_Z", 2) == 0 ? gt_library_open("libstdc++.so.6") : NULL;
    if (library == NULL || gt_library_bind(library, &wanted, 1, &demangle) != NULL)
        return NULL;
    int status = 0;
    char *text = demangle(symbol, NULL, NULL, &status);
    const char *copy = text != NULL ? gt_arena_copy(arena, text) : NULL;
    free(text);
    return copy;
}

static bool find_type(const char *name, gt_type *type)
{
    for (size_t i = 0; i < GT_COUNT(type_names); i++) {
        const type_name *row = &type_names[i];
        *type = (gt_type){row->scalar, 1};
        if (strcmp(name, row->scalar_name) == 0)
            return true;
        if (row->vector_stem == NULL ||
            strncmp(name, row->vector_stem, strlen(row->vector_stem)) != 0)
            continue;
        const char *lanes = name + strlen(row->vector_stem);
        if (lanes[0] >= '1' && lanes[0] <= '4' && lanes[1] == '\0') {
            type->lanes = (uint8_t)(lanes[0] - '0');
            return true;
        }
    }
    return false;
}

static bool drop_ending(char *text, const char *ending)
{
    const size_t length = strlen(text);
    const size_t dropped = strlen(ending);
    if (length < dropped || strcmp(text + length - dropped, ending) != 0)
        return false;
    text[length - dropped] = '\0';
    return true;
}

/* A struct or an enum keeps what its size or PTX said. */
static void read_type(gt_arena *arena, const char *name, gt_parameter *parameter)
{
    char *element = gt_arena_copy(arena, name);
    gt_type type;
    parameter->type_name = name;
    if (drop_ending(element, "*")) {
        parameter->kind = GT_PARAMETER_POINTER;
        parameter->bytes = sizeof(void *);
        parameter->typed = false;
        drop_ending(element, " volatile");
        parameter->read_only = drop_ending(element, " const");
    } else if (find_type(element, &type)) {
        parameter->kind = GT_PARAMETER_VALUE;
    }
    if (find_type(element, &type)) {
        parameter->typed = true;
        parameter->type = type;
        parameter->sign_unknown = false;
    }
}

/* The bracket that the last one closes, or NULL. */
static const char *parameters_start(const char *declaration)
{
    const char *end = strrchr(declaration, ')');
    int depth = 0;
    for (size_t i = end != NULL ? (size_t)(end - declaration) + 1 : 0; i-- > 0;) {
        depth += (declaration[i] == ')') - (declaration[i] == '(');
        if (depth == 0)
            return declaration + i;
    }
    return NULL;
}

void gt_cuda_read_types(gt_arena *arena, const char *declaration, gt_signature *signature)
{
    const char *start = parameters_start(declaration);
    if (start == NULL)
        return;
    const char *end = strrchr(start++, ')');
    const char **names = NULL;
    size_t count = 0;
    int depth = 0;
    for (const char *at = start; at <= end; at++) {
        if ((at == end || (*at == ',' && depth == 0)) && at > start) {
            *GT_PUSH(arena, names, count) = gt_arena_slice(arena, start, (size_t)(at - start));
            start = at + strspn(at, ", ");
        }
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    }
    if (!signature->known) {
        *signature = (gt_signature){true, GT_NEW(arena, gt_parameter, count), count};
        for (size_t i = 0; i < count; i++)
            signature->parameters[i] = gt_cuda_parameter_of_size(0);
    }
    for (size_t i = 0; i < count && count == signature->count; i++)
        read_type(arena, names[i], &signature->parameters[i]);
}

void gt_cuda_read_symbol(gt_arena *arena, gt_cuda_entry *entry)
{
    const char *declaration = gt_cuda_demangle(arena, entry->symbol);
    const char *end = declaration != NULL ? parameters_start(declaration) : NULL;
    if (end == NULL)
        return;
    static const char result[] = "void "; /* only a template's symbol has one */
    if (strncmp(declaration, result, strlen(result)) == 0)
        declaration += strlen(result);
    entry->name = gt_arena_slice(arena, declaration, (size_t)(end - declaration));
    gt_cuda_read_types(arena, declaration, &entry->signature);
}
