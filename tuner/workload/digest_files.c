/* Finds and hashes the files that a workload reads, with the headers that its sources include. */
#include <endian.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/encoding.h"
#include "workload/digest.h"

enum {
    MAX_FILES = 10000
};

uint64_t gt_hash_number(uint64_t hash, uint64_t number)
{
    const uint64_t pair[] = {htole64(hash), htole64(number)};
    return XXH3_64bits(pair, sizeof pair);
}

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t length)
{
    return gt_hash_number(hash, XXH3_64bits(bytes, length));
}

uint64_t gt_hash_text(uint64_t hash, const char *text)
{
    return text != NULL ? hash_bytes(hash, text, strlen(text)) : gt_hash_number(hash, 0);
}

bool gt_hash_file(const char *path, uint64_t *hash, gt_error *error)
{
    gt_bytes content;
    if (!gt_file_map(path, &content, error))
        return false;
    *hash = hash_bytes(*hash, content.data, content.length);
    gt_file_unmap(&content);
    return true;
}

typedef struct source_file {
    const char *path;
    dev_t device;
    ino_t inode;
} source_file;

/* The sources, then each header in the order that it is first named. */
typedef struct source_walk {
    gt_arena arena;
    const gt_kernels *kernels;
    source_file *files;
    size_t count;
} source_walk;

/* Whether there is such a file. */
static bool add_header(source_walk *walk, const char *folder, const char *name)
{
    const char *path = gt_path_join(&walk->arena, folder, name);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    for (size_t i = 0; i < walk->count; i++) {
        if (walk->files[i].device == status.st_dev && walk->files[i].inode == status.st_ino)
            return true;
    }
    *GT_PUSH(&walk->arena, walk->files, walk->count) =
        (source_file){path, status.st_dev, status.st_ino};
    return true;
}

static void add_from_include_path(source_walk *walk, const char *name)
{
    bool found = false;
    for (size_t i = 0; !found && i < walk->kernels->option_count; i++) {
        const char *option = walk->kernels->options[i];
        found = strncmp(option, "-I", 2) == 0 && add_header(walk, option + 2, name);
    }
}

/* The file is the rest of the option, or else the next word. */
static void follow_options(source_walk *walk)
{
    static const char *const flags[] = {"-include", "--pre-include", "-imacros"};
    const gt_kernels *kernels = walk->kernels;
    for (size_t i = 0; i < kernels->option_count; i++) {
        for (size_t k = 0; k < GT_COUNT(flags); k++) {
            if (strncmp(kernels->options[i], flags[k], strlen(flags[k])) != 0)
                continue;
            const char *rest = kernels->options[i] + strlen(flags[k]);
            if (*rest != '\0')
                add_from_include_path(walk, rest + strspn(rest, "= "));
            else if (i + 1 < kernels->option_count)
                add_from_include_path(walk, kernels->options[i + 1]);
        }
    }
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

/* Conditions are not evaluated, and a header that isn't found is taken for the compiler's own. */
static void follow_include(source_walk *walk, const char *path, const char *at, const char *end)
{
    static const char keyword[] = "include";
    const size_t length = sizeof keyword - 1;
    at = skip_blanks(at, end);
    if (at == end || *at != '#')
        return;
    at = skip_blanks(at + 1, end);
    if ((size_t)(end - at) <= length || memcmp(at, keyword, length) != 0)
        return;
    at = skip_blanks(at + length, end);
    if (at == end || (*at != '"' && *at != '<'))
        return;
    const char *close = memchr(at + 1, *at == '<' ? '>' : '"', (size_t)(end - at - 1));
    if (close == NULL)
        return;
    const char *name = gt_arena_slice(&walk->arena, at + 1, (size_t)(close - at - 1));
    if (*at != '"' || !add_header(walk, gt_path_folder(&walk->arena, path), name))
        add_from_include_path(walk, name);
}

/* Line by line, so that a checkout with other line endings has the same digest. */
static uint64_t hash_source(source_walk *walk, const char *path, gt_bytes content)
{
    if (memchr(content.data, '\0', content.length) != NULL)
        return hash_bytes(0, content.data, content.length);
    const char *end = content.data + content.length;
    uint64_t hash = 0;
    for (const char *line = content.data + gt_encoding_mark_length(content); line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *last = newline != NULL ? newline : end;
        if (last > line && last[-1] == '\r')
            last--;
        hash = hash_bytes(hash, line, (size_t)(last - line));
        follow_include(walk, path, line, last);
        line = newline != NULL ? newline + 1 : end;
    }
    return hash;
}

static bool walk_sources(source_walk *walk, uint64_t *hash, gt_error *error)
{
    for (size_t i = 0; i < walk->kernels->source_count; i++)
        GT_PUSH(&walk->arena, walk->files, walk->count)->path = walk->kernels->sources[i];
    follow_options(walk);
    bool ok = true;
    for (size_t i = 0; ok && i < walk->count; i++) {
        const char *path = walk->files[i].path;
        gt_bytes content = {0};
        ok = walk->count <= MAX_FILES
                 ? gt_file_map(path, &content, error)
                 : GT_FAIL(error, GT_ERROR_INPUT,
                           "the sources and their headers are over the limit of %d files",
                           MAX_FILES);
        gt_bytes text = content;
        ok = ok && gt_encoding_to_utf8(&walk->arena, path, &text, error);
        if (ok)
            *hash = gt_hash_number(*hash, hash_source(walk, path, text));
        gt_file_unmap(&content);
    }
    return ok;
}

bool gt_hash_sources(const gt_kernels *kernels, uint64_t *hash, gt_error *error)
{
    source_walk walk = {.kernels = kernels};
    const bool ok = walk_sources(&walk, hash, error);
    gt_arena_release(&walk.arena);
    return ok;
}

static void list_file(gt_arena *arena, gt_values *files, const char *path)
{
    if (path != NULL)
        *GT_PUSH(arena, files->items, files->count) = gt_string(gt_arena_copy(arena, path));
}

bool gt_workload_files(gt_arena *arena, const gt_workload *workload, gt_values *files,
                       gt_error *error)
{
    source_walk walk = {.kernels = &workload->kernels};
    const bool ok = walk_sources(&walk, &(uint64_t){0}, error);
    *files = (gt_values){0};
    list_file(arena, files, workload->path);
    for (size_t i = 0; i < walk.count; i++)
        list_file(arena, files, walk.files[i].path);
    for (size_t i = 0; i < workload->command.file_count; i++)
        list_file(arena, files, workload->command.files[i]);
    for (size_t i = 0; i < workload->buffer_count; i++) {
        list_file(arena, files, workload->buffers[i].init.path);
        list_file(arena, files, workload->buffers[i].verify.expect.path);
    }
    gt_arena_release(&walk.arena);
    return ok;
}
