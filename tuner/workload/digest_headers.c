/* Finds headers as a preprocessor would, but for every setting and driver at once, and with no
 * device: conditions are not evaluated, and a name counts in every folder that has it. */
#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/encoding.h"
#include "workload/digest.h"
#include "workload/inputs.h"
#include "workload/matches.h"
#include "workload/names.h"

#define BLOCK_COMMENT "/\\*[^*]*+\\*++(?:[^/*][^*]*+\\*++)*+/"
#define COMMENT "//[^\\n]*+|" BLOCK_COMMENT
#define LITERAL "\"(?:\\\\.|[^\"\\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\\n])'"
#define GAP "(?:[ \\t\\f\\x0b]|" BLOCK_COMMENT ")*+"
#define DIRECTIVE "(?:#|%:|\\?\\?=)" GAP "(?:include_next|include|import|embed)\\b"
#define QUERY "__has_(?:include_next|include|embed)" GAP "\\("

enum {
    GROUP_NAME = 1,
    GROUP_MACRO
};
static const char includes[] = COMMENT "|" LITERAL "|(?:" DIRECTIVE "|" QUERY ")" GAP
                                       "(?:(?|\"([^\"\\n]+)\"|<([^>\\n]+)>)|(\\w))";
static const char words[] = COMMENT "|((?:[\\w.+-]|/(?![/*]))++)";

typedef struct header_search {
    gt_arena *arena;
    gt_values folders;  /* in which any name is looked for */
    gt_values files;    /* the sources, and then the headers as they are found */
    json_t *seen;       /* files and folders, by inode */
    const char *folder; /* of the file that is being read */
    bool any;
    bool through_macro;
    json_t *words; /* from which a macro may make a name */
} header_search;

static bool is_new(header_search *search, json_t *seen, const struct stat *status)
{
    const char *key = gt_arena_format(search->arena, "%ju:%ju", (uintmax_t)status->st_dev,
                                      (uintmax_t)status->st_ino);
    return json_object_get(seen, key) == NULL && json_object_set_new(seen, key, json_true()) == 0;
}

static bool add_file(header_search *search, const char *folder, const char *name)
{
    gt_arena scratch = {0};
    const char *path = gt_path_join(&scratch, folder, name);
    struct stat status;
    const bool there = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (there && is_new(search, search->seen, &status))
        *GT_PUSH(search->arena, search->files.items, search->files.count) =
            gt_string(gt_arena_copy(search->arena, path));
    gt_arena_release(&scratch);
    return there;
}

/* Some drivers also look in the current folder. */
static void add_name(header_search *search, const char *name)
{
    bool found = add_file(search, search->folder, name);
    for (size_t i = 0; i < search->folders.count; i++)
        found = add_file(search, search->folders.items[i].string, name) || found;
    if (!found)
        add_file(search, ".", name);
}

static void visit_include(void *context, int group, const char *part)
{
    header_search *search = context;
    search->any = true;
    if (group == GROUP_NAME)
        add_name(search, part);
    else
        search->through_macro = true;
}

static void visit_word(void *context, int group, const char *part)
{
    header_search *search = context;
    (void)group;
    gt_arena scratch = {0};
    if (strpbrk(part, "./") != NULL)
        add_name(search, part);
    for (size_t length = 0; *part != '\0'; part += length + (part[length] != '\0')) {
        length = strcspn(part, "./+-");
        json_object_set_new_nocheck(search->words, gt_arena_slice(&scratch, part, length),
                                    json_true());
    }
    gt_arena_release(&scratch);
}

/* With lines that end in a backslash joined, and every line ending made a line feed. */
static gt_bytes logical_lines(gt_arena *arena, gt_bytes text)
{
    char *joined = gt_arena_slice(arena, text.data, text.length);
    char *to = joined;
    for (const char *at = joined; *at != '\0';) {
        const char *end = at + (*at == '\\' ? 1 + strspn(at + 1, " \t") : 0);
        const size_t ending = *end == '\r' ? 1U + (end[1] == '\n') : *end == '\n';
        const char *next = ending > 0 ? end + ending : at + 1;
        if (ending == 0 || end == at)
            *to++ = (char)(ending > 0 ? '\n' : *at);
        at = next;
    }
    return (gt_bytes){joined, (size_t)(to - joined)};
}

/* Adds the file's content to `hash`. A compiled kernel has no lines. */
static bool read_file(header_search *search, const char *path, const char *pattern,
                      gt_match_visitor *visit, uint64_t *hash, gt_error *error)
{
    gt_bytes content;
    if (!gt_file_map(path, &content, error))
        return false;
    gt_arena scratch = {0};
    gt_bytes text = content;
    gt_error ignored;
    if (!gt_encoding_to_utf8(&scratch, path, &text, &ignored))
        text = content;
    *hash = gt_hash_number(*hash, gt_hash_lines(text));
    search->folder = gt_path_folder(search->arena, path);
    if (memchr(text.data, '\0', text.length) == NULL)
        gt_matches_visit(pattern, logical_lines(&scratch, text), visit, search);
    gt_arena_release(&scratch);
    gt_file_unmap(&content);
    return true;
}

/* Whether the words, numbers and marks can be put together to give it. */
static bool can_spell(const header_search *search, const char *name)
{
    bool reached[NAME_MAX + 1] = {true};
    const size_t length = strlen(name);
    for (size_t start = 0; start < length; start++) {
        if (reached[start] && !isalpha((unsigned char)name[start]))
            reached[start + 1] = true;
        char word[NAME_MAX + 1] = "";
        for (size_t end = start; reached[start] && end < length; end++) {
            word[end - start] = name[end];
            reached[end + 1] |= json_object_get(search->words, word) != NULL;
        }
    }
    return reached[length];
}

/* A header's extension is never pasted together, which keeps profiles and reports out. */
static void add_spelt(header_search *search, const char *folder, json_t *visited)
{
    struct stat status;
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || !is_new(search, visited, &status))
        return;
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *dot = strrchr(name, '.');
        if (name[0] != '.' && can_spell(search, name)) {
            if (dot != NULL && json_object_get(search->words, dot + 1) != NULL)
                add_file(search, folder, name);
            add_spelt(search, gt_path_join(search->arena, folder, name), visited);
        }
        free(entries[i]);
    }
    free((void *)entries);
}

static void add_words(header_search *search, const char *text)
{
    gt_matches_visit(words, (gt_bytes){text, strlen(text)}, visit_word, search);
}

static void add_values(header_search *search, const gt_axis *axes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < axes[i].values.count; k++)
            add_words(search, gt_value_text(search->arena, axes[i].values.items[k]));
    }
}

/* What may reach a macro from the workload. */
static void add_workload_words(header_search *search, const gt_workload *workload)
{
    const gt_kernels *kernels = &workload->kernels;
    for (size_t i = 0; i < kernels->option_count; i++) {
        if (strncmp(kernels->options[i], "-I", 2) != 0)
            add_words(search, kernels->options[i]);
    }
    for (size_t i = 0; i < kernels->define_count; i++) {
        if (kernels->defines[i].value != NULL)
            add_words(search, kernels->defines[i].value->text);
    }
    for (size_t i = 0; i < workload->names->count; i++) {
        if (workload->names->items[i].kind == GT_NAME_CONSTANT)
            add_words(search, workload->names->items[i].value->text);
    }
    for (size_t i = 0; i < workload->baseline.count; i++)
        add_words(search, gt_value_text(search->arena, workload->baseline.choices[i].value));
    add_values(search, workload->parameters, workload->parameter_count);
    add_values(search, workload->sweep, workload->sweep_count);
}

/* A macro can only give a name that is made of the words at hand, so every such file counts. */
static bool follow_macros(header_search *search, const gt_workload *workload, gt_error *error)
{
    search->folder = workload->folder;
    add_workload_words(search, workload);
    gt_values folders = {0};
    for (size_t i = 0; i < search->folders.count; i++)
        gt_values_add(search->arena, &folders, search->folders.items[i]);
    for (size_t i = 0, count = search->files.count; i < count; i++) {
        if (!read_file(search, search->files.items[i].string, words, visit_word, &(uint64_t){0},
                       error))
            return false;
        gt_values_add(search->arena, &folders, gt_string(search->folder));
    }
    json_t *visited = json_object();
    for (size_t i = 0; i < folders.count; i++)
        add_spelt(search, folders.items[i].string, visited);
    json_decref(visited);
    return true;
}

static void begin(header_search *search, const gt_workload *workload)
{
    const gt_kernels *kernels = &workload->kernels;
    for (size_t i = 0; i < kernels->option_count; i++) {
        if (strncmp(kernels->options[i], "-I", 2) == 0)
            gt_values_add(search->arena, &search->folders, gt_string(kernels->options[i] + 2));
    }
    gt_values_add(search->arena, &search->folders, gt_string(workload->folder));
    for (size_t i = 0; i < kernels->source_count; i++)
        add_file(search, ".", kernels->sources[i]);
    const gt_values first = gt_option_headers(search->arena, kernels);
    for (size_t i = 0; i < first.count; i++)
        visit_include(search, GROUP_NAME, first.items[i].string);
}

bool gt_workload_headers(gt_arena *arena, const gt_workload *workload, gt_headers *headers,
                         gt_error *error)
{
    header_search search = {arena, .seen = json_object(), .folder = workload->folder,
                            .words = json_object()};
    begin(&search, workload);
    uint64_t hash = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < search.files.count; i++) {
        ok =
            gt_check_file_count(search.files.count, error) &&
            read_file(&search, search.files.items[i].string, includes, visit_include, &hash, error);
        if (ok && i + 1 == search.files.count && search.through_macro)
            ok = follow_macros(&search, workload, error);
    }
    *headers =
        (gt_headers){search.files, search.any ? gt_arena_format(arena, "%016" PRIx64, hash) : NULL};
    json_decref(search.seen);
    json_decref(search.words);
    return ok;
}
