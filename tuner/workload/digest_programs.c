/* Finds the files that a command names, and among them the programs and scripts. */
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "workload/digest.h"
#include "workload/inputs.h"
#include "workload/matches.h"

/* They run the program that follows them, and are no part of it. */
static const char runners[] =
    "@(sh|?(b|d)ash|[kz]sh|python*([0-9.])|pypy*([0-9.])|perl|ruby|node|lua|julia|Rscript|java|uv|"
    "env|nice|time|timeout|stdbuf|taskset|numactl|mpirun|mpiexec|srun|torchrun)";
static const char source_names[] =
    "@(*.@(sh|bash|py|pl|rb|js|mjs|ts|lua|jl|R|awk|jar|mk|c|cc|cpp|cxx|h|hpp|cu|cuh|hip|cl|ptx)|"
    "?(*/)[Mm]akefile)";

enum {
    MOST_FOLDERS = 32
};

/* Of a word or a script: what is in quotes, and each run of what a shell would leave together. */
static const char pieces[] =
    "(?<!\\S)#.*|(?|[\"'](?=([^\"'\\n]++)[\"'])|([^\\s=,:;|&<>(){}[\\]'\"`$]++))";
static const char imports[] = "^[ \\t]*((?:import|from)[ \\t](?:[^\\n#(]|\\([^)]*\\))*)";

typedef struct program_search {
    gt_arena *kept;
    gt_arena *arena; /* lasts for one word or script */
    const gt_command *command;
    const char *folder; /* in which it runs */
    const char *real_folder;
    const char *path_variable;
    gt_command_files found;
    json_t *seen;       /* names, by path; and programs, by inode */
    gt_values scripts;  /* to be read in their turn */
    gt_values compiled; /* and likewise */
    gt_values folders;  /* that it may change to, or import from */
    const char *script; /* that is being read; NULL for the command's own words */
    bool program_is_due;
    bool nothing_has_run;
    bool on_path;          /* the file at hand was found there */
    bool through_compiled; /* and so is not known where that isn't built */
} program_search;

static bool first_time(program_search *search, const char *key)
{
    return json_object_get(search->seen, key) == NULL &&
           json_object_set_new_nocheck(search->seen, key, json_true()) == 0;
}

static const char *inode_of(gt_arena *arena, const struct stat *status)
{
    return gt_arena_format(arena, "\n%ju:%ju", (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino);
}

static bool starts_with(gt_bytes content, const char *start)
{
    return content.length >= strlen(start) && memcmp(content.data, start, strlen(start)) == 0;
}

/* `path` as it opens from the workload's folder; it stays absolute only outside that. */
static const char *local_name(const program_search *search, const char *path)
{
    const size_t length = strlen(search->real_folder);
    if (strncmp(path, search->real_folder, length) == 0 && path[length] == '/')
        path += length + 1;
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    return path;
}

static bool is_listed(const program_search *search, const struct stat *status)
{
    const gt_command *command = search->command;
    struct stat listed;
    for (size_t i = 0; i < command->file_count; i++) {
        if (stat(command->files[i], &listed) == 0 && listed.st_dev == status->st_dev &&
            listed.st_ino == status->st_ino)
            return true;
    }
    return false;
}

/* An installer writes its own folder into a script's first line. */
const char *gt_program_digest(gt_arena *arena, const gt_program_file *program)
{
    gt_bytes content;
    if (!gt_file_map(program->path, &content, &(gt_error){0}))
        return NULL;
    const char *end = !program->is_script && starts_with(content, "#!")
                          ? memchr(content.data, '\n', content.length)
                          : NULL;
    const size_t skipped = end != NULL ? (size_t)(end - content.data) : 0;
    const uint64_t hash =
        gt_hash_lines((gt_bytes){content.data + skipped, content.length - skipped});
    gt_file_unmap(&content);
    return gt_arena_format(arena, "%016" PRIx64, hash);
}

static void add_folder(program_search *search, const char *name)
{
    if (search->folders.count < MOST_FOLDERS)
        gt_values_add(search->kept, &search->folders, gt_string(gt_arena_copy(search->kept, name)));
}

static void add_named(program_search *search, const char *path)
{
    if (first_time(search, path))
        *GT_PUSH(search->kept, search->found.named.items, search->found.named.count) =
            gt_string(gt_arena_copy(search->kept, path));
}

static void add_program(program_search *search, const char *name, const char *path,
                        const struct stat *status, gt_bytes content)
{
    gt_arena *arena = search->kept;
    const bool local = name[0] != '/';
    const bool text = memchr(content.data, '\0', content.length) == NULL;
    gt_values *unread = text ? &search->scripts : &search->compiled;
    if (local || (strncmp(name, "/usr/", 5) != 0 && !(text && search->on_path)))
        *GT_PUSH(arena, unread->items, unread->count) = gt_string(gt_arena_copy(arena, name));
    if (text && search->program_is_due)
        add_folder(search, gt_path_folder(search->arena, name));
    const char *shown = local ? local_name(search, name) : gt_path_name(name);
    shown = gt_text_clean(arena, shown, strlen(shown));
    while (!first_time(search, gt_arena_format(arena, "\n\n%s", shown)))
        shown = gt_arena_format(arena, "%s'", shown);
    gt_program_file *program = GT_PUSH(arena, search->found.programs, search->found.program_count);
    *program = (gt_program_file){shown, gt_arena_copy(arena, path),
                                 .is_script = text && local && !search->through_compiled,
                                 .is_listed = is_listed(search, status),
                                 .runs_first = search->program_is_due && search->nothing_has_run};
    program->digest = gt_program_digest(arena, program);
}

/* `name` opens from the workload's folder. Returns whether there is such a file. */
static bool add_file(program_search *search, const char *name)
{
    gt_arena *arena = search->arena;
    const char *path = gt_path_join(arena, search->folder, name);
    struct stat status;
    const bool there = stat(path, &status) == 0;
    if (there || search->script == NULL)
        add_named(search, path);
    if (there && S_ISDIR(status.st_mode) && name[0] != '/')
        add_folder(search, name);
    gt_bytes content;
    gt_error ignored;
    if (!there || !S_ISREG(status.st_mode))
        return false;
    if (fnmatch(runners, gt_path_name(name), FNM_EXTMATCH) == 0 && access(path, X_OK) == 0)
        return false;
    if (json_object_get(search->seen, inode_of(arena, &status)) != NULL ||
        !gt_file_map(path, &content, &ignored))
        return true;
    if ((search->program_is_due || search->through_compiled || starts_with(content, "#!") ||
         starts_with(content, "\177ELF") || fnmatch(source_names, name, FNM_EXTMATCH) == 0) &&
        first_time(search, inode_of(arena, &status)))
        add_program(search, name, path, &status, content);
    gt_file_unmap(&content);
    return true;
}

static bool add_from_folders(program_search *search, const char *name)
{
    bool found = false;
    for (size_t i = 0; !found && i < search->folders.count; i++) {
        const char *inner = gt_path_join(search->arena, search->folders.items[i].string, name);
        found = gt_file_exists(gt_path_join(search->arena, search->folder, inner)) &&
                add_file(search, inner);
    }
    return found;
}

/* A system's own tools count only as the command's program: any word might be the name of one. */
static bool add_from_path(program_search *search, const char *name)
{
    for (char *rest = gt_arena_copy(search->arena, search->path_variable); rest != NULL;) {
        const char *folder = strsep(&rest, ":");
        const char *found = gt_path_join(search->arena, folder[0] != '\0' ? folder : ".", name);
        if (access(gt_path_join(search->arena, search->folder, found), X_OK) == 0)
            return (search->program_is_due ||
                    fnmatch("?(/usr)/?(s)bin", folder, FNM_EXTMATCH) != 0) &&
                   add_file(search, found);
    }
    return false;
}

static const char *beside_script(const program_search *search, const char *name)
{
    return gt_path_join(
        search->arena, search->script != NULL ? gt_path_folder(search->arena, search->script) : ".",
        name);
}

/* Each package on the way runs too. Leading points go up from the script's folder. */
static void add_module(program_search *search, const char *module)
{
    static const char *const endings[] = {".py", "/__init__.py", "/__main__.py"};
    gt_text path = {.arena = search->arena};
    for (size_t i = 1; i < strspn(module, "."); i++)
        gt_text_add(&path, "../");
    for (char *rest = gt_arena_copy(search->arena, module + strspn(module, ".")); rest != NULL;) {
        gt_text_add(&path, strsep(&rest, "."));
        for (size_t i = 0; i < GT_COUNT(endings); i++) {
            const char *name = gt_arena_format(search->arena, "%s%s", path.bytes, endings[i]);
            if (!add_file(search, beside_script(search, name)) && module[0] != '.' &&
                !add_file(search, name))
                add_from_folders(search, name);
        }
        gt_text_add(&path, "/");
    }
}

/* In `from a import b`, b may be a module of a. */
static void visit_import(void *context, int group, const char *statement)
{
    program_search *search = context;
    (void)group;
    static const char marks[] = " \t\r\n,;()\\";
    char *rest = NULL;
    const bool from =
        strcmp(strtok_r(gt_arena_copy(search->arena, statement), marks, &rest), "from") == 0;
    const char *package = from ? strtok_r(NULL, marks, &rest) : "";
    for (const char *name = NULL; package != NULL && (name = strtok_r(NULL, marks, &rest)) != NULL;)
        add_module(search, gt_arena_format(search->arena, "%s%s%s", package,
                                           package[strspn(package, ".")] != '\0' ? "." : "", name));
}

typedef struct piece_reader {
    program_search *search;
    bool searches_path; /* as a shell does */
    bool module_is_due; /* after -m */
    json_t *read;       /* of a script, the pieces so far */
} piece_reader;

/* A script may name a file from its own folder, as in "$(dirname "$0")/engine". */
static void visit_piece(void *context, int group, const char *piece)
{
    piece_reader *reader = context;
    program_search *search = reader->search;
    (void)group;
    if (!reader->module_is_due && strcmp(piece, "-m") != 0 &&
        json_object_get(reader->read, piece) != NULL)
        return;
    json_object_set_new_nocheck(reader->read, piece, json_true());
    const char *name =
        gt_arena_copy(search->arena, piece[0] == '/' ? local_name(search, piece) : piece);
    const char *slash = strchr(name, '/');
    bool found = add_file(search, name);
    if (search->script != NULL && !found)
        found = add_file(search, beside_script(search, name)) ||
                (slash != NULL && slash[1] != '\0' &&
                 add_file(search, beside_script(search, slash + 1)));
    search->on_path = true;
    if (!reader->module_is_due && reader->searches_path && slash == NULL &&
        (!found || search->program_is_due))
        found = add_from_path(search, name) || found;
    search->on_path = false;
    if (reader->module_is_due)
        add_module(search, name);
    else if (reader->searches_path && !found)
        found = add_from_folders(search, local_name(search, name));
    if (reader->searches_path && strcmp(name, "make") == 0)
        add_file(search, "Makefile");
    found = found || reader->module_is_due;
    search->nothing_has_run = search->nothing_has_run && !found;
    reader->module_is_due = strcmp(name, "-m") == 0;
    search->program_is_due =
        (search->program_is_due && !found) ||
        (search->script == NULL && fnmatch(runners, gt_path_name(name), FNM_EXTMATCH) == 0);
}

/* The word may be a path with spaces, hold one after '=', or be a line for a shell. */
static void read_word(piece_reader *reader, const char *word)
{
    if (strpbrk(word, " \t\n=,:;|&<>(){}[]'\"`$#") == NULL ||
        gt_file_exists(gt_path_join(reader->search->arena, reader->search->folder, word))) {
        visit_piece(reader, 0, word);
        return;
    }
    const bool due = reader->search->program_is_due;
    reader->search->nothing_has_run &= strchr(word, ' ') == NULL;
    reader->search->program_is_due = due && strchr(word, ' ') != NULL;
    if (strchr(word, '=') != NULL)
        add_file(reader->search, strchr(word, '=') + 1);
    gt_matches_visit(pieces, (gt_bytes){word, strlen(word)}, visit_piece, reader);
    gt_matches_visit(imports, (gt_bytes){word, strlen(word)}, visit_import, reader->search);
    reader->search->program_is_due |= due && strchr(word, ' ') == NULL;
}

/* Each text of a word starts from where the word before it left off. */
static void read_texts(piece_reader *reader, gt_values texts)
{
    const bool program_was_due = reader->search->program_is_due;
    const bool nothing_had_run = reader->search->nothing_has_run;
    const bool module_was_due = reader->module_is_due;
    for (size_t i = 0; i < texts.count; i++) {
        reader->search->program_is_due = program_was_due;
        reader->search->nothing_has_run = nothing_had_run;
        reader->module_is_due = module_was_due;
        read_word(reader, texts.items[i].string);
        gt_arena_release(reader->search->arena);
    }
}

static bool is_for_shell(const program_search *search, gt_bytes text)
{
    const char *first_line = gt_arena_slice(search->arena, text.data, strcspn(text.data, "\r\n"));
    return fnmatch("*@(.sh|.bash|.mk|akefile)", search->script, FNM_EXTMATCH) == 0 ||
           fnmatch("#!*sh?( *)", first_line, FNM_EXTMATCH) == 0;
}

static void read_script(program_search *search)
{
    const size_t largest_script_bytes = 1 << 20;
    gt_bytes text;
    if (!gt_file_read(search->arena, gt_path_join(search->arena, search->folder, search->script),
                      largest_script_bytes, &text, &(gt_error){0}))
        return;
    piece_reader reader = {search, is_for_shell(search, text), .read = json_object()};
    gt_matches_visit(pieces, text, visit_piece, &reader);
    json_decref(reader.read);
    gt_matches_visit(imports, text, visit_import, search);
}

/* A library is looked for where a build or a release puts it. */
static void add_loaded(program_search *search, const char *name)
{
    if (!add_file(search, name) && !add_file(search, beside_script(search, name)))
        add_file(search, beside_script(search, gt_path_join(search->arena, "../lib", name)));
}

static void read_compiled(program_search *search)
{
    const gt_values names =
        gt_loaded_names(search->arena, gt_path_join(search->arena, search->folder, search->script));
    for (size_t i = 0; i < names.count; i++)
        add_loaded(search, names.items[i].string);
}

static void read_all(program_search *search, const gt_values *names,
                     void (*read)(program_search *search))
{
    search->program_is_due = false;
    for (size_t i = 0; i < names->count; i++) {
        search->script = names->items[i].string;
        read(search);
        gt_arena_release(search->arena);
    }
}

static program_search search_begin(gt_arena *arena, gt_arena *scratch, const char *folder,
                                   const gt_command *command)
{
    const char *inherited = getenv("PATH");
    return (program_search){arena,
                            scratch,
                            command,
                            folder,
                            gt_path_resolve(arena, folder),
                            inherited != NULL ? inherited : "/usr/bin",
                            .seen = json_object()};
}

static gt_command_files search_end(program_search *search)
{
    read_all(search, &search->scripts, read_script);
    search->through_compiled = true;
    read_all(search, &search->compiled, read_compiled);
    json_decref(search->seen);
    return search->found;
}

typedef struct filling {
    const gt_workload *workload;
    const gt_axis *more;
    size_t more_count;
} filling;

static gt_values texts_of(program_search *search, const filling *fill, const gt_template *word)
{
    return gt_template_texts(search->kept, fill->workload, word, fill->more, fill->more_count);
}

static void read_line(program_search *search, const filling *fill, const gt_template *const *words,
                      size_t count)
{
    piece_reader reader = {search, .searches_path = true};
    search->program_is_due = true;
    for (size_t i = 0; i < count; i++)
        read_texts(&reader, texts_of(search, fill, words[i]));
}

gt_command_files gt_workload_command_files(gt_arena *arena, const gt_workload *workload,
                                           const gt_axis *more, size_t more_count)
{
    const gt_command *command = &workload->command;
    const filling fill = {workload, more, more_count};
    gt_arena scratch = {0};
    program_search search = search_begin(arena, &scratch, workload->folder, command);
    for (size_t i = 0; i < command->variable_count; i++) {
        const gt_values texts = texts_of(&search, &fill, command->variables[i].value);
        if (strcmp(command->variables[i].name, "PATH") == 0 && texts.count > 0)
            search.path_variable = texts.items[0].string;
        else
            read_texts(&(piece_reader){&search, .searches_path = true}, texts);
    }
    search.nothing_has_run = true;
    if (command->server != NULL)
        read_line(&search, &fill, command->server->words, command->server->word_count);
    read_line(&search, &fill, command->prepare, command->prepare_count);
    search.nothing_has_run = command->prepare_count == 0;
    read_line(&search, &fill, command->words, command->word_count);
    for (size_t i = 0; i < command->output_count; i++) {
        const gt_template *file = command->outputs[i].file;
        const gt_values names = file != NULL ? texts_of(&search, &fill, file) : (gt_values){0};
        for (size_t k = 0; k < names.count; k++)
            add_named(&search, gt_path_join(arena, search.folder, names.items[k].string));
    }
    return search_end(&search);
}

gt_command_files gt_words_command_files(gt_arena *arena, const char *const *words, size_t count)
{
    gt_arena scratch = {0};
    program_search search = search_begin(arena, &scratch, ".", &(gt_command){0});
    piece_reader reader = {&search, .searches_path = true};
    search.program_is_due = true;
    for (size_t i = 0; i < count; i++)
        read_texts(&reader, (gt_values){&(gt_value){GT_VALUE_STRING, .string = words[i]}, 1});
    return search_end(&search);
}
