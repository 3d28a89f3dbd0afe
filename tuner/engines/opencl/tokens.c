#include "engines/opencl/tokens.h"

#include <string.h>

#include "base/encoding.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

typedef struct reading {
    gt_arena *arena;
    const gt_kernels *kernels;
    const char *live;
    gt_cl_code code;
    bool counts; /* the section that is being read */
    gt_values headers;
} reading;

/* Of a comment, or of a blank that doesn't end the line; 0 for anything else. */
static size_t gap_length(const char *at)
{
    if (strncmp(at, "//", 2) == 0)
        return strcspn(at, "\n");
    if (strncmp(at, "/*", 2) == 0) {
        const char *end = strstr(at + 2, "*/");
        return end != NULL ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (at[0] == '\\' && at[1 + (at[1] == '\r')] == '\n')
        return at[1] == '\r' ? 3 : 2;
    return strspn(at, " \t\r\f\v");
}

static size_t token_length(const char *at)
{
    if (*at != '"' && *at != '\'')
        return strspn(at, WORD_LETTERS) > 0 ? strspn(at, WORD_LETTERS) : 1;
    size_t length = 1;
    while (at[length] != *at && at[length] != '\n' && at[length] != '\0')
        length += at[length] == '\\' && at[length + 1] != '\0' ? 2 : 1;
    return length + (at[length] == *at);
}

static bool is(gt_cl_tokens line, size_t at, const char *word)
{
    return strcmp(gt_cl_token(line, at), word) == 0;
}

/* Moves `*text` to the line's end. */
static gt_cl_tokens split_line(gt_arena *arena, const char **text)
{
    gt_cl_tokens line = {0};
    bool apart = false;
    while (**text != '\0' && **text != '\n') {
        const size_t gap = gap_length(*text);
        const size_t length = gap > 0 ? gap : token_length(*text);
        const bool opens_parameters =
            **text == '(' && !apart && line.count == 3 && is(line, 1, "define");
        if (gap == 0)
            *GT_PUSH(arena, line.items, line.count) =
                opens_parameters ? "#(" : gt_arena_slice(arena, *text, length);
        apart = gap > 0;
        *text += length;
    }
    return line;
}

static void read_text(reading *self, const char *text);

/* Each is read once, which is all that its functions and macros need. */
static void read_header(reading *self, const char *directive)
{
    const char *start = directive + strcspn(directive, "\"<");
    const char *name =
        *start != '\0' ? gt_arena_slice(self->arena, start + 1, strcspn(start + 1, "\">")) : "";
    if (gt_values_find(&self->headers, gt_string(name)) < self->headers.count)
        return;
    gt_values_add(self->arena, &self->headers, gt_string(name));
    for (size_t i = 0; i < self->kernels->option_count; i++) {
        const char *option = self->kernels->options[i];
        gt_bytes content;
        gt_error ignored;
        if (strncmp(option, "-I", 2) == 0 &&
            gt_file_read_text(self->arena, gt_path_join(self->arena, option + 2, name),
                              GT_LARGEST_SOURCE_BYTES, &content, &ignored)) {
            read_text(self, content.data);
            return;
        }
    }
}

static void begin_section(reading *self)
{
    const char *name =
        gt_arena_format(self->arena, GT_CL_SECTION "%zu_", self->code.section_count++);
    gt_text_format(&self->code.outline, "__kernel void %s(void) {}\n", name);
    self->counts = self->live == NULL || strstr(self->live, name) != NULL;
}

static void read_directive(reading *self, gt_cl_tokens line, const char *text)
{
    const char *word = gt_cl_token(line, 1);
    if (is(line, 1, "include")) {
        read_header(self, text);
        return;
    }
    gt_text_format(&self->code.outline, "%s\n", text);
    if (strncmp(word, "if", 2) == 0 || strncmp(word, "el", 2) == 0 || is(line, 1, "endif"))
        begin_section(self);
    else if (is(line, 1, "define") && line.count > 2 && self->counts)
        *GT_PUSH(self->arena, self->code.macros, self->code.macro_count) =
            (gt_cl_tokens){line.items + 2, line.count - 2};
}

static void read_text(reading *self, const char *text)
{
    gt_cl_tokens *all = &self->code.tokens;
    for (; *text != '\0'; text += *text == '\n') {
        const char *start = text;
        const gt_cl_tokens line = split_line(self->arena, &text);
        if (is(line, 0, "#"))
            read_directive(self, line, gt_arena_slice(self->arena, start, (size_t)(text - start)));
        for (size_t i = 0; !is(line, 0, "#") && self->counts && i < line.count; i++)
            *GT_PUSH(self->arena, all->items, all->count) = line.items[i];
    }
}

gt_cl_code gt_cl_code_read(gt_arena *arena, const char *text, const gt_kernels *kernels,
                           const char *live)
{
    reading self = {arena, kernels, live, .code.outline.arena = arena, .counts = true};
    read_text(&self, text);
    return self.code;
}

/* Where the first `stop` or unmatched closing bracket is, from `at` on; else the count. */
static size_t find_outside_brackets(gt_cl_tokens tokens, size_t at, char stop)
{
    for (size_t depth = 0; at < tokens.count; at++) {
        const char *token = tokens.items[at];
        const bool closes = strchr(")]}", token[0]) != NULL;
        if (depth == 0 && (closes || token[0] == stop))
            break;
        depth += strchr("([{", token[0]) != NULL;
        depth -= closes;
    }
    return at;
}

gt_cl_tokens gt_cl_tokens_inside(gt_cl_tokens tokens, size_t open)
{
    return (gt_cl_tokens){tokens.items + open + 1,
                          find_outside_brackets(tokens, open + 1, '\0') - open - 1};
}

gt_cl_tokens gt_cl_tokens_take(gt_cl_tokens *list)
{
    const gt_cl_tokens first = {list->items, find_outside_brackets(*list, 0, ',')};
    const size_t taken = first.count + (first.count < list->count);
    *list = (gt_cl_tokens){list->items + taken, list->count - taken};
    return first;
}
