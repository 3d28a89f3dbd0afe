/* Hashes the files that a workload reads. Its digest can't change, so that takes in only the
 * headers of plain #include lines; digest_headers.c finds them all. */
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
gt_values gt_option_headers(gt_arena *arena, const gt_kernels *kernels)
{
    static const char *const flags[] = {"-include", "--pre-include", "-imacros"};
    gt_values names = {0};
    for (size_t i = 0; i < kernels->option_count; i++) {
        for (size_t k = 0; k < GT_COUNT(flags); k++) {
            if (strncmp(kernels->options[i], flags[k], strlen(flags[k])) != 0)
                continue;
            const char *rest = kernels->options[i] + strlen(flags[k]);
            if (*rest != '\0')
                gt_values_add(arena, &names, gt_string(rest + strspn(rest, "= ")));
            else if (i + 1 < kernels->option_count)
                gt_values_add(arena, &names, gt_string(kernels->options[i + 1]));
        }
    }
    return names;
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

/* With a `walk`, it also follows what the lines of the file at `path` include. */
static uint64_t hash_lines(gt_bytes content, source_walk *walk, const char *path)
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
        if (walk != NULL)
            follow_include(walk, path, line, last);
        line = newline != NULL ? newline + 1 : end;
    }
    return hash;
}

uint64_t gt_hash_lines(gt_bytes content)
{
    return hash_lines(content, NULL, NULL);
}

bool gt_check_file_count(size_t count, gt_error *error)
{
    return count <= MAX_FILES ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "the sources and their headers are over the limit of %d files", MAX_FILES);
}

static bool walk_sources(source_walk *walk, uint64_t *hash, gt_error *error)
{
    const gt_kernels *kernels = walk->kernels;
    for (size_t i = 0; i < kernels->source_count; i++)
        GT_PUSH(&walk->arena, walk->files, walk->count)->path = kernels->sources[i];
    const gt_values first = gt_option_headers(&walk->arena, kernels);
    for (size_t i = 0; i < first.count; i++)
        add_from_include_path(walk, first.items[i].string);
    bool ok = true;
    for (size_t i = 0; ok && i < walk->count; i++) {
        const char *path = walk->files[i].path;
        gt_bytes content = {0};
        ok = gt_check_file_count(walk->count, error) && gt_file_map(path, &content, error);
        gt_bytes text = content;
        ok = ok && gt_encoding_to_utf8(&walk->arena, path, &text, error);
        if (ok)
            *hash = gt_hash_number(*hash, hash_lines(text, walk, path));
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
