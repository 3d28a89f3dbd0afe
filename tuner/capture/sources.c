#include "capture/sources.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "base/encoding.h"

typedef struct header {
    const char *path;
    const char *name; /* in the captured folder */
} header;

typedef struct copying {
    gt_captured *captured;
    gt_arena *arena;
    const char *origin; /* the folder that the program was in */
    gt_values folders;
    header *headers;
    size_t header_count;
} copying;

const char *gt_without_folders(gt_arena *arena, const char *text, const char *directive)
{
    gt_text kept = {.arena = arena};
    while (*text != '\0') {
        const size_t length = strcspn(text, "\n") + (strchr(text, '\n') != NULL);
        const char *start = text + strspn(text, " \t");
        const char *open = strncmp(start, directive, strlen(directive)) == 0
                               ? memmem(text, length, "\"/", 2)
                               : NULL;
        const char *word = start + (open != NULL ? strlen(directive) : 0);
        word += strspn(word, " \t");
        word += strncmp(word, "line", 4) == 0 ? 4 + strspn(word + 4, " \t") : 0;
        const char *name = open != NULL && isdigit((unsigned char)*word)
                               ? memrchr(open, '/', 1 + strcspn(open + 1, "\"\n"))
                               : NULL;
        if (name != NULL)
            gt_text_add_bytes(&kept, text, (size_t)(open + 1 - text));
        const char *rest = name != NULL ? name + 1 : text;
        gt_text_add_bytes(&kept, rest, (size_t)(text + length - rest));
        text += length;
    }
    return gt_text_string(&kept);
}

/* NULL for one that is nowhere, which is the compiler's own or in a section that doesn't count. */
static const char *name_of_header(copying *self, const char *given, const char *own_folder)
{
    const char *path = NULL;
    struct stat status;
    for (size_t i = own_folder != NULL ? 0 : 1; path == NULL && i <= self->folders.count; i++) {
        path = gt_path_join(self->arena, i == 0 ? own_folder : self->folders.items[i - 1].string,
                            given);
        path = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                   ? gt_path_resolve(self->arena, path)
                   : NULL;
    }
    for (size_t i = 0; path != NULL && i < self->header_count; i++) {
        if (strcmp(self->headers[i].path, path) == 0)
            return self->headers[i].name;
    }
    if (path == NULL)
        return NULL;
    const char *stem = gt_arena_format(self->arena, "%s_h", gt_path_stem(self->arena, path));
    char *name = gt_arena_copy(self->arena, gt_capture_take_name(self->captured, stem));
    const size_t length = strlen(name);
    if (length > 2 && strcmp(name + length - 2, "_h") == 0)
        name[length - 2] = '\0';
    *GT_PUSH(self->arena, self->headers, self->header_count) =
        (header){path, gt_arena_format(self->arena, "%s.h", name)};
    return self->headers[self->header_count - 1].name;
}

/* The quote or bracket that opens the name, if the line is an #include. */
static const char *included_by(const char *line)
{
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    if (strncmp(line, "include", strlen("include")) != 0)
        return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    return *line == '"' || *line == '<' ? line : NULL;
}

static bool write_text(copying *self, const char *name, const char *text, const char *folder,
                       gt_error *error)
{
    gt_text copy = {.arena = self->arena};
    for (text = gt_without_folders(self->arena, text, "#"); *text != '\0';) {
        const char *open = included_by(text);
        const size_t length = open != NULL ? strcspn(open + 1, "\">\n") : 0;
        const char *given = length > 0 && open[1 + length] > '\n'
                                ? gt_arena_slice(self->arena, open + 1, length)
                                : NULL;
        const char *included =
            given != NULL ? name_of_header(self, given, *open == '"' ? folder : NULL) : NULL;
        if (included != NULL || (given != NULL && given[0] == '/')) {
            gt_text_format(&copy, "%.*s\"%s\"", (int)(open - text), text,
                           included != NULL ? included : gt_path_name(given));
            text = open + length + 2;
        }
        const size_t rest = strcspn(text, "\n") + (strchr(text, '\n') != NULL);
        gt_text_add_bytes(&copy, text, rest);
        text += rest;
    }
    return gt_capture_write_file(self->captured, name,
                                 (gt_bytes){gt_text_string(&copy), copy.length}, error);
}

/* Quotes group words, and stay in all but a path. */
static const char *next_word(gt_arena *arena, const char **text)
{
    const char *start = *text + strspn(*text, " \t\r\n");
    const char *end = start;
    for (bool quoted = false; *end != '\0' && (quoted || !isspace((unsigned char)*end)); end++)
        quoted = quoted != (*end == '"');
    *text = end;
    return end > start ? gt_arena_slice(arena, start, (size_t)(end - start)) : NULL;
}

static const char *unquoted(gt_arena *arena, const char *word)
{
    const size_t length = strlen(word);
    return length > 1 && word[0] == '"' ? gt_arena_slice(arena, word + 1, length - 2) : word;
}

/* A macro may name a header, or any other path. */
static const char *macro_without_folders(copying *self, const char *option)
{
    const char *value = option + strcspn(option, "=");
    const size_t marks = strspn(value, "=<\"\\");
    const char *given = gt_arena_slice(self->arena, value + marks, strcspn(value + marks, ">\"\\"));
    const size_t length = strlen(given);
    const char *name = marks > 1 && length > 2 && strcmp(given + length - 2, ".h") == 0
                           ? name_of_header(self, given, NULL)
                           : NULL;
    if (name == NULL && given[0] == '/' && strlen(gt_path_folder(self->arena, given)) > 1 &&
        gt_file_exists(gt_path_folder(self->arena, given)))
        name = gt_path_name(given);
    return name == NULL ? option
                        : gt_arena_format(self->arena, "%.*s%s%s", (int)(value + marks - option),
                                          option, name, value + marks + length);
}

static void read_options(copying *self, const char *text, gt_values *options)
{
    for (const char *word; (word = next_word(self->arena, &text)) != NULL;) {
        const char *macro = strcmp(word, "-D") == 0 ? next_word(self->arena, &text) : NULL;
        word = macro != NULL ? gt_arena_format(self->arena, "-D%s", macro) : word;
        if (strncmp(word, "-I", 2) != 0) {
            *GT_PUSH(self->arena, options->items, options->count) = gt_string(word);
            continue;
        }
        const char *folder = word[2] != '\0' ? word + 2 : next_word(self->arena, &text);
        if (folder != NULL)
            gt_values_add(
                self->arena, &self->folders,
                gt_string(gt_path_join(self->arena, self->origin, unquoted(self->arena, folder))));
    }
    gt_values_add(self->arena, &self->folders, gt_string(self->origin));
    for (size_t i = 0; i < options->count; i++) {
        const char *word = options->items[i].string;
        const char *name = i > 0 && strcmp(options->items[i - 1].string, "-include") == 0
                               ? name_of_header(self, unquoted(self->arena, word), NULL)
                               : macro_without_folders(self, word);
        options->items[i] = name != NULL ? gt_string(name) : options->items[i];
    }
}

bool gt_capture_write_source(gt_captured *captured, gt_captured_program *program, gt_error *error)
{
    gt_recorded *log = captured->log;
    copying self = {captured, captured->arena,
                    .origin = gt_recorded_text(log, program->logged.origin)};
    read_options(&self, gt_recorded_text(log, program->logged.options), &program->options);
    bool ok =
        write_text(&self, program->file, gt_recorded_text(log, program->logged.code), NULL, error);
    for (size_t i = 0; ok && i < self.header_count; i++) {
        const header one = self.headers[i];
        gt_bytes text;
        ok = gt_file_read_text(self.arena, one.path, GT_LARGEST_SOURCE_BYTES, &text, error) &&
             write_text(&self, one.name, text.data, gt_path_folder(self.arena, one.path), error);
    }
    return ok;
}
