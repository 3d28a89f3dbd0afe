#include "engines/opencl/image_calls.h"

#include <string.h>

enum {
    DIRECTIONS = 2,
    MOST_DEPTH = 16,
    MOST_BODIES = 4096, /* macros that use each other many times over would take for ever */
};

typedef enum family {
    REAL,
    SIGNED,
    UNSIGNED,
    HALF,
    FAMILY_COUNT,
} family;

static const char *const calls[DIRECTIONS][FAMILY_COUNT] = {
    {"read_imagef", "read_imagei", "read_imageui", "read_imageh"},
    {"write_imagef", "write_imagei", "write_imageui", "write_imageh"}};

typedef struct walk {
    const gt_cl_code *code;
    bool called[DIRECTIONS][FAMILY_COUNT];
    size_t depth;
    size_t bodies;
} walk;

static bool is(gt_cl_tokens tokens, size_t at, const char *word)
{
    return strcmp(gt_cl_token(tokens, at), word) == 0;
}

static gt_cl_tokens from(gt_cl_tokens tokens, size_t at)
{
    at = at < tokens.count ? at : tokens.count;
    return (gt_cl_tokens){tokens.items + at, tokens.count - at};
}

static const char *parameter_name(gt_cl_tokens parameters, size_t index)
{
    gt_cl_tokens parameter = {0};
    for (size_t i = 0; i <= index; i++)
        parameter = gt_cl_tokens_take(&parameters);
    return gt_cl_token(parameter, parameter.count - 1);
}

static gt_cl_tokens macro_body(gt_cl_tokens macro)
{
    return from(macro, is(macro, 1, "#(") ? gt_cl_tokens_inside(macro, 1).count + 3 : 1);
}

static void follow_in_body(walk *self, gt_cl_tokens body, const char *image);

/* The image is argument `index` of a call to `name`. */
static void follow_into_call(walk *self, const char *name, size_t index)
{
    const gt_cl_tokens all = self->code->tokens;
    if (self->depth >= MOST_DEPTH || self->bodies++ >= MOST_BODIES)
        return;
    for (size_t way = 0; index == 0 && way < DIRECTIONS; way++) {
        for (size_t i = 0; i < FAMILY_COUNT; i++)
            self->called[way][i] = self->called[way][i] || strcmp(name, calls[way][i]) == 0;
    }
    self->depth++;
    for (size_t i = 0; i < self->code->macro_count; i++) {
        const gt_cl_tokens macro = self->code->macros[i];
        if (is(macro, 0, name) && is(macro, 1, "#("))
            follow_in_body(self, macro_body(macro),
                           parameter_name(gt_cl_tokens_inside(macro, 1), index));
        else if (is(macro, 0, name) && macro.count == 2)
            follow_into_call(self, macro.items[1], index);
    }
    for (size_t at = 0; at < all.count; at++) {
        if (!is(all, at, name) || !is(all, at + 1, "("))
            continue;
        const gt_cl_tokens parameters = gt_cl_tokens_inside(all, at + 1);
        const size_t brace = at + parameters.count + 3;
        if (is(all, brace, "{"))
            follow_in_body(self, gt_cl_tokens_inside(all, brace),
                           parameter_name(parameters, index));
    }
    self->depth--;
}

static void follow_arguments(walk *self, const char *name, gt_cl_tokens arguments,
                             const char *image)
{
    for (size_t index = 0; arguments.count > 0; index++) {
        gt_cl_tokens argument = gt_cl_tokens_take(&arguments);
        if (argument.count == 3 && is(argument, 0, "("))
            argument = gt_cl_tokens_inside(argument, 0);
        if (argument.count == 1 && is(argument, 0, image))
            follow_into_call(self, name, index);
    }
}

/* A macro may name the image without being given it. */
static void follow_into_macro(walk *self, const char *name, const char *image)
{
    for (size_t i = 0; i < self->code->macro_count; i++) {
        const gt_cl_tokens macro = self->code->macros[i];
        if (!is(macro, 0, name) || self->depth >= MOST_DEPTH || self->bodies >= MOST_BODIES)
            continue;
        const gt_cl_tokens body = macro_body(macro);
        bool shadowed = false;
        for (size_t at = 1; at < macro.count - body.count; at++)
            shadowed = shadowed || is(macro, at, image);
        self->bodies += body.count > 1;
        self->depth++;
        if (!shadowed)
            follow_in_body(self, body, image);
        self->depth--;
    }
}

static void follow_in_body(walk *self, gt_cl_tokens body, const char *image)
{
    for (size_t at = 0; at < body.count; at++) {
        if (is(body, at + 1, "("))
            follow_arguments(self, body.items[at], gt_cl_tokens_inside(body, at + 1), image);
        follow_into_macro(self, body.items[at], image);
    }
}

static family family_of(gt_scalar scalar)
{
    if (gt_scalar_is_real(scalar))
        return REAL;
    return scalar == GT_CHAR || scalar == GT_SHORT || scalar == GT_INT ? SIGNED : UNSIGNED;
}

gt_cl_misfit gt_cl_find_misfit(const gt_cl_code *code, const char *kernel, size_t index,
                               gt_scalar scalar)
{
    const family own = family_of(scalar);
    walk self = {.code = code};
    follow_into_call(&self, kernel, index);
    for (size_t way = 0; way < DIRECTIONS; way++) {
        const bool *called = self.called[way];
        for (family other = 0; other < FAMILY_COUNT; other++) {
            if (called[other] && other != own && !(other == HALF && own == REAL))
                return (gt_cl_misfit){calls[way][other], calls[way][own],
                                      called[own] || (own == REAL && called[HALF])};
        }
    }
    return (gt_cl_misfit){0};
}
