#include "workload/draft/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/interrupt.h"
#include "base/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define COMMAND "cpp -x c -std=gnu2x -undef -nostdinc -P -dU -H -w -fdiagnostics-color=never "
#define OPENCL_MACROS                                                                              \
    "-D__OPENCL_VERSION__=120 -D__OPENCL_C_VERSION__=120 -DCL_VERSION_1_0=100 "                    \
    "-DCL_VERSION_1_1=110 -DCL_VERSION_1_2=120 -DCL_VERSION_2_0=200 -DCL_VERSION_3_0=300 "         \
    "-D__ENDIAN_LITTLE__ -D__IMAGE_SUPPORT__ -Dcl_khr_fp64"
#define CUDA_MACROS "-D__CUDACC__ -D__CUDACC_RTC__ -D__CUDA_ARCH__=750 -D__cplusplus=201703L"

enum {
    MOST_SOURCE_BYTES = 1 << 20,
    MOST_TEXT_BYTES = 4 << 20,
    MOST_MEMORY_BYTES = 1 << 30,
    MOST_SECONDS = 20,
    MOST_ABSENT_HEADERS = 64,
    MOST_TESTED_MACROS = 64,
};

/* As the engines join them. The language follows from a file's name, or else from its text. */
static bool join_files(gt_sources *sources, gt_text *text, gt_error *error)
{
    for (size_t i = 0; i < sources->files.count; i++) {
        const char *path = sources->files.items[i];
        gt_bytes content;
        if (!gt_file_read_text(text->arena, path, MOST_SOURCE_BYTES, &content, error))
            return false;
        char *name = gt_arena_copy(text->arena, gt_path_name(path));
        for (char *at = name; (at = strpbrk(at, "\"\\\n\r")) != NULL;)
            *at = '?';
        const char *type = strrchr(name, '.') != NULL ? strrchr(name, '.') : "";
        sources->cuda |=
            gt_word_among(type, ".cu .CU .cuh") ||
            (strcasecmp(type, ".cl") != 0 && strstr(content.data, "__global__") != NULL);
        gt_text_format(text, "#line 1 \"%s\"\n%s\n\n", name, content.data);
    }
    return true;
}

static const char *const *command_for(const gt_sources *sources, gt_arena *arena,
                                      const char *scratch, const char *input)
{
    gt_tokens words = {0};
    char *fixed = gt_arena_format(arena, COMMAND "%s", sources->cuda ? CUDA_MACROS : OPENCL_MACROS);
    while (fixed != NULL)
        gt_tokens_add(arena, &words, strsep(&fixed, " "));
    for (size_t i = 0; i < sources->files.count + sources->include_folders.count; i++) {
        const char *folder = i < sources->files.count
                                 ? gt_path_folder(arena, sources->files.items[i])
                                 : sources->include_folders.items[i - sources->files.count];
        gt_tokens_add(arena, &words,
                      gt_arena_format(arena, "-I%s%s", folder[0] == '/' ? "" : "./", folder));
    }
    gt_tokens_add(arena, &words, gt_arena_format(arena, "-I%s/absent", scratch));
    for (size_t i = 0; i < sources->defines.count; i++)
        gt_tokens_add(arena, &words, gt_arena_format(arena, "-D%s", sources->defines.items[i]));
    gt_tokens_add(arena, &words, input);
    gt_tokens_add(arena, &words, NULL);
    return words.items;
}

/* A few lines of macros can expand without end. */
static bool limit_child(const void *context)
{
    (void)context;
    const struct rlimit memory = {MOST_MEMORY_BYTES, MOST_MEMORY_BYTES};
    const struct rlimit output = {2 * (rlim_t)MOST_TEXT_BYTES, 2 * (rlim_t)MOST_TEXT_BYTES};
    setrlimit(RLIMIT_AS, &memory); /* each fails only under a limit that is lower still */
    setrlimit(RLIMIT_FSIZE, &output);
    return true;
}

static bool run_to_end(const gt_child_spec *spec, bool *clean, gt_error *error)
{
    gt_child child = {0};
    if (!gt_child_start(&child, spec, error)) {
        gt_error_append(error, ". init needs the C preprocessor: the package is called cpp.");
        return false;
    }
    const bool ended = gt_child_wait(&child, gt_clock_ns() + MOST_SECONDS * GT_SECOND);
    gt_child_stop(&child);
    *clean = child.status == 0;
    if (gt_interrupted())
        return GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
    return ended || GT_FAIL(error, GT_ERROR_INPUT, "preprocessing is over the limit of %d seconds",
                            MOST_SECONDS);
}

static const char *line_with(gt_arena *arena, const char *log, const char *part)
{
    const char *at = strstr(log, part);
    while (at != NULL && at > log && at[-1] != '\n')
        at--;
    return at != NULL ? gt_arena_slice(arena, at, strcspn(at, "\n")) : NULL;
}

static bool run_preprocessor(gt_sources *sources, gt_arena *arena, const char *scratch,
                             const char *input, const char **log, gt_error *error)
{
    static const char *const environment[] = {"LC_ALL=C", "CPATH=", "C_INCLUDE_PATH=", NULL};
    const char *text_path = gt_path_join(arena, scratch, "text");
    const char *log_path = gt_path_join(arena, scratch, "log");
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
    const gt_child_spec spec = {.argv = command_for(sources, arena, scratch, input),
                                .environment = environment,
                                .output = open(text_path, flags, 0600),
                                .errors = open(log_path, flags, 0600),
                                .channel = -1,
                                .before_exec = limit_child};
    bool clean = false;
    const bool ran = spec.output >= 0 && spec.errors >= 0
                         ? run_to_end(&spec, &clean, error)
                         : gt_file_fail("write in", scratch, errno, error);
    close(spec.output);
    close(spec.errors);
    gt_bytes text;
    gt_bytes said;
    if (!ran || !gt_file_read(arena, text_path, 2 * (size_t)MOST_TEXT_BYTES, &text, error) ||
        !gt_file_read(arena, log_path, 2 * (size_t)MOST_TEXT_BYTES, &said, error))
        return false;
    sources->text = text.data;
    sources->complaint = line_with(arena, said.data, " error: ");
    *log = said.data;
    if (text.length > MOST_TEXT_BYTES)
        return GT_FAIL(error, GT_ERROR_INPUT, "once preprocessed, %s is over the limit of %d bytes",
                       sources->files.items[0], MOST_TEXT_BYTES);
    return clean || sources->complaint != NULL ||
           GT_FAIL(error, GT_ERROR_INPUT, "can't preprocess %s: %s", sources->files.items[0],
                   said.data + strspn(said.data, "\n"));
}

/* The compiler may have a header that the preprocessor lacks, so an empty one stands in. */
static bool stand_in_for_header(gt_sources *sources, gt_arena *arena, const char *scratch,
                                const char *fatal, gt_error *error)
{
    const char *start = strstr(fatal, "fatal error: ") + strlen("fatal error: ");
    const char *end = strstr(start, ": No such file or directory");
    if (end == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s", fatal);
    const char *name = gt_arena_slice(arena, start, (size_t)(end - start));
    if (name[0] == '/' || strstr(name, "..") != NULL ||
        sources->absent_headers.count == MOST_ABSENT_HEADERS)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s. Give its folder with -I.", fatal);
    gt_tokens_add(arena, &sources->absent_headers, name);
    const char *path = gt_arena_format(arena, "%s/absent/%s", scratch, name);
    for (const char *at = path + strlen(scratch) + 1; (at = strchr(at, '/')) != NULL; at++)
        mkdir(gt_arena_slice(arena, path, (size_t)(at - path)), 0700);
    return gt_file_replace(path, "", 0, error);
}

/* -H has listed each, after a dot for each level. */
static void find_headers(gt_sources *sources, gt_arena *arena, const char *log)
{
    for (char *rest = gt_arena_copy(arena, log); rest != NULL;) {
        const char *line = strsep(&rest, "\n");
        const size_t dots = strspn(line, ".");
        if (dots > 0 && line[dots] == ' ')
            gt_tokens_add(arena, &sources->headers, line + dots + 1);
    }
}

/* -dU has left an #undef for each. Those of the headers, such as their guards, are left out. */
static void find_tested_macros(gt_sources *sources, gt_arena *arena, const char *files)
{
    static const char mark[] = "#undef ";
    gt_tokens *tested = &sources->tested_macros;
    *tested = (gt_tokens){0};
    const char *at = sources->text;
    for (size_t i = 0; i < MOST_TESTED_MACROS && (at = strstr(at, mark)) != NULL; i++) {
        at += strlen(mark);
        const char *name = gt_arena_slice(arena, at, strcspn(at, "\n"));
        if (strstr(files, name) != NULL && !gt_tokens_have(*tested, name) &&
            strstr(files, gt_arena_format(arena, "define %s", name)) == NULL)
            gt_tokens_add(arena, tested, name);
    }
}

bool gt_sources_preprocess(gt_sources *sources, gt_arena *arena, const char *scratch,
                           gt_error *error)
{
    /* Alone in its folder, which is searched for headers, and under a name that none has. */
    const char *folder = gt_path_join(arena, scratch, "input");
    const char *input = gt_path_join(arena, folder, "gputune-input");
    mkdir(folder, 0700);
    gt_text joined = {.arena = arena};
    if (!join_files(sources, &joined, error) ||
        !gt_file_replace(input, gt_text_string(&joined), joined.length, error))
        return false;
    for (const char *log = NULL; run_preprocessor(sources, arena, scratch, input, &log, error);) {
        const char *fatal = line_with(arena, log, "fatal error: ");
        if (fatal == NULL) {
            find_tested_macros(sources, arena, gt_text_string(&joined));
            find_headers(sources, arena, log);
            return true;
        }
        if (!stand_in_for_header(sources, arena, scratch, fatal, error))
            return false;
    }
    return false;
}

static bool is_defined(const gt_sources *sources, const char *name)
{
    for (size_t i = 0; i < sources->defines.count; i++) {
        const char *define = sources->defines.items[i];
        if (strcspn(define, "=") == strlen(name) && strncmp(define, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

/* NVRTC words both kinds alike. Only a type is followed by a name. */
static bool is_used_as_type(gt_tokens code, const char *name)
{
    for (size_t at = 0; (at = gt_tokens_find(code, at, name)) < code.count; at++) {
        if (gt_token_is_name(code, at + 1) ||
            (gt_token_is(code, at + 1, "*") && gt_token_is(code, at - 1, "const global __global")))
            return true;
    }
    return false;
}

bool gt_sources_define_missing(gt_sources *sources, gt_arena *arena, const char *log)
{
    static const struct {
        const char *before;
        const char *after;
        bool type;
    } phrases[] = {
        {"unknown type name '", "'", true},
        {"undeclared identifier '", "'", false},
        {"identifier \"", "\" is undefined", false},
    };
    const gt_tokens code = gt_tokens_split(arena, sources->text);
    const size_t known = sources->defines.count;
    for (size_t i = 0; i < GT_COUNT(phrases); i++) {
        for (const char *at = log; (at = strstr(at, phrases[i].before)) != NULL;) {
            at += strlen(phrases[i].before);
            const char *name = gt_arena_slice(arena, at, strspn(at, CAPITALS "_0123456789"));
            if (strspn(name, CAPITALS) == 0 || is_defined(sources, name) ||
                strncmp(at + strlen(name), phrases[i].after, strlen(phrases[i].after)) != 0)
                continue;
            const bool type = phrases[i].type || is_used_as_type(code, name);
            gt_tokens_add(arena, &sources->defines,
                          gt_arena_format(arena, "%s=%s", name, type ? "float" : "16"));
        }
    }
    sources->guessed_defines += sources->defines.count - known;
    return sources->defines.count > known;
}
