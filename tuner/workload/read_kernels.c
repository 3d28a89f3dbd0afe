/* The `opencl` and `cuda` blocks. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "workload/reader.h"

/* One that is absolute may be another machine's, so only a relative one has to be there. */
static bool add_include_folder(gt_reader *r, gt_kernels *kernels, const gt_node *node,
                               const char *folder, bool needed)
{
    char absolute[PATH_MAX];
    const bool there = realpath(folder, absolute) != NULL;
    if (!there && needed)
        return GT_REFUSE(r, node, "can't find the include folder %s: %s", folder, strerror(errno));
    const char *option = gt_arena_format(r->arena, "-I%s", there ? absolute : folder);
    for (size_t i = 0; i < kernels->option_count; i++) {
        if (strcmp(kernels->options[i], option) == 0)
            return true;
    }
    *GT_PUSH(r->arena, kernels->options, kernels->option_count) = option;
    return true;
}

/* What follows the flag in the same word; NULL if the word is no such flag. All become -I, which is
 * the one that every kernel compiler takes. */
static const char *after_include_flag(const char *word)
{
    static const char *const flags[] = {"-I",       "--include-path=", "--include-path",
                                        "-isystem", "-iquote",         "-idirafter"};
    for (size_t i = 0; i < GT_COUNT(flags); i++) {
        const size_t length = strlen(flags[i]);
        if (strncmp(word, flags[i], length) == 0)
            return word + length + strspn(word + length, " ");
    }
    return NULL;
}

static bool read_options(gt_reader *r, gt_kernels *kernels, const gt_node *node)
{
    gt_word *words = NULL;
    size_t count = 0;
    if (!gt_read_words(r, node, "options", false, &words, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *folder = after_include_flag(words[i].text);
        if (folder == NULL) {
            *GT_PUSH(r->arena, kernels->options, kernels->option_count) = words[i].text;
            continue;
        }
        if (folder[0] == '\0' && i + 1 == count)
            return GT_REFUSE(r, words[i].node, "%s needs a folder after it", words[i].text);
        if (folder[0] == '\0')
            folder = words[++i].text;
        const char *path = gt_path_join(r->arena, r->workload->folder, folder);
        if (!add_include_folder(r, kernels, words[i].node, path, folder[0] != '/'))
            return false;
    }
    return true;
}

static bool has_float_suffix(const gt_expr *expr)
{
    static const char word[] = "0123456789._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    while (expr->root->op == GT_OP_SLOT && expr->names->items[expr->root->slot].value != NULL)
        expr = expr->names->items[expr->root->slot].value;
    for (const char *at = expr->text; *(at += strcspn(at, word)) != '\0'; at += strspn(at, word)) {
        const size_t digits = strspn(at, "0123456789._eE");
        if (strchr("eE_", *at) == NULL && digits > 0 && strspn(at, word) == digits + 1 &&
            strchr("fF", at[digits]) != NULL)
            return true;
    }
    return false;
}

static bool read_define_value(gt_reader *r, const gt_node *node, gt_define *define)
{
    if (!gt_read_expr(r, node, define->name, &define->value))
        return false;
    define->single = has_float_suffix(define->value);
    return true;
}

static bool read_defines(gt_reader *r, const gt_node *map)
{
    gt_kernels *kernels = &r->workload->kernels;
    if (!gt_read_map(r, map, "defines", NULL))
        return false;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        const gt_node *value = map->items[i];
        gt_define define = {.name = map->keys[i]->text};
        bool wanted = true;
        const bool flag = value->kind == GT_NODE_SCALAR &&
                          gt_names_find(r->names, value->text) == GT_NO_SLOT &&
                          gt_node_is_flag(value, &wanted);
        if (!gt_read_identifier(r, map->keys[i], "a define") ||
            (!flag && !read_define_value(r, value, &define)))
            return false;
        if (wanted)
            *GT_PUSH(r->arena, kernels->defines, kernels->define_count) = define;
    }
    return true;
}

bool gt_source_is_binary(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcmp(dot, ".bin") == 0;
}

static bool read_program(gt_reader *r, gt_kernels *kernels, const gt_node *block, const char *what)
{
    const gt_node *source = gt_read_need(r, block, "source", what);
    if (source == NULL ||
        !gt_read_paths(r, source, "source", &kernels->sources, &kernels->source_count))
        return false;
    if (kernels->source_count == 0)
        return GT_REFUSE(r, source, "source names no file");
    for (size_t i = 0; i < kernels->source_count; i++) {
        if (kernels->source_count > 1 && gt_source_is_binary(kernels->sources[i]))
            return GT_REFUSE(r, source, "a .bin file is a whole program, so it stands alone");
        if (!add_include_folder(r, kernels, source, gt_path_folder(r->arena, kernels->sources[i]),
                                true))
            return false;
    }
    return read_options(r, kernels, gt_read_find(block, "options"));
}

static bool read_programs(gt_reader *r, const gt_node *block, const gt_node *map)
{
    gt_kernels *all = &r->workload->kernels;
    if (r->workload->engine == GT_ENGINE_CUDA)
        return GT_REFUSE(r, map, "programs are for opencl: under cuda, each .ptx or .cubin is one");
    if (gt_read_find(block, "source") != NULL || gt_read_find(block, "options") != NULL)
        return GT_REFUSE(r, map, "with programs, each has its own source and options");
    if (!gt_read_map(r, map, "programs", NULL))
        return false;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        gt_kernels *program = GT_PUSH(r->arena, all->programs, all->program_count);
        program->name = map->keys[i]->text;
        if (!gt_read_identifier(r, map->keys[i], "a program") ||
            !gt_read_map(r, map->items[i], "a program", GT_WORDS("source", "options")) ||
            !read_program(r, program, map->items[i], "a program"))
            return false;
        for (size_t k = 0; k < program->source_count; k++)
            *GT_PUSH(r->arena, all->sources, all->source_count) = program->sources[k];
        for (size_t k = 0; k < program->option_count; k++)
            *GT_PUSH(r->arena, all->options, all->option_count) = program->options[k];
    }
    return all->program_count > 0 || GT_REFUSE(r, map, "programs names none");
}

bool gt_read_kernels(gt_reader *r, const gt_node *block)
{
    const char *what = gt_engine_name(r->workload->engine);
    if (!gt_read_map(r, block, what, GT_WORDS("source", "options", "defines", "programs")))
        return false;
    const gt_node *programs = gt_read_find(block, "programs");
    return (programs != NULL ? read_programs(r, block, programs)
                             : read_program(r, &r->workload->kernels, block, what)) &&
           read_defines(r, gt_read_find(block, "defines"));
}
