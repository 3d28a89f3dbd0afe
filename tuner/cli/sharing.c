#include "cli/sharing.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "profile/fields.h"
#include "profile/invocation.h"
#include "workload/inputs.h"

typedef struct filter {
    gt_arena *arena;
    const gt_workload *workload;
    gt_values folders;
} filter;

static bool is_letter(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* What is quoted may have quotes of its own, so all from the first to the last goes, unless it is
 * a metric's own pattern or path. */
static const char *without_output(const filter *self, const char *detail)
{
    const char *open = strchr(detail, '\'');
    while (open != NULL && open > detail && is_letter(open[-1]))
        open = strchr(open + 1, '\'');
    if (self->workload->engine != GT_ENGINE_COMMAND || open == NULL)
        return detail;
    const char *close = strchr(open, '\0');
    for (const char *at = open; (at = strchr(at + 1, '\'')) != NULL;)
        close = is_letter(at[1]) ? close : at;
    const char *quoted = gt_arena_slice(self->arena, open + 1, (size_t)(close - open - 1));
    const gt_command *command = &self->workload->command;
    for (size_t i = 0; i < command->metric_count; i++) {
        if (gt_text_equal(quoted, command->metrics[i].regex) ||
            gt_text_equal(quoted, command->metrics[i].json_path))
            return detail;
    }
    return gt_arena_format(self->arena, "%.*s...%s", (int)(open + 1 - detail), detail, close);
}

/* The length of the folder if `at` starts a path in it, or is its absolute path; else 0. */
static size_t folder_length(const char *text, const char *at, const char *folder)
{
    const size_t length = strlen(folder);
    if (length < 2 || strncmp(at, folder, length) != 0 ||
        (at > text && (is_letter(at[-1]) || strchr("./_-", at[-1]) != NULL)))
        return 0;
    const bool ends = strchr(" \t\n'\"),:;", at[length]) != NULL;
    return at[length] == '/' || (ends && folder[0] == '/') ? length : 0;
}

static const char *without_folders(const filter *self, const char *detail)
{
    gt_text text = {.arena = self->arena};
    for (const char *at = detail; *at != '\0';) {
        size_t longest = 0;
        for (size_t i = 0; i < self->folders.count; i++) {
            const size_t length = folder_length(detail, at, self->folders.items[i].string);
            longest = length > longest ? length : longest;
        }
        if (longest == 0)
            gt_text_add_bytes(&text, at++, 1);
        else
            gt_text_add(&text, *(at += longest) == '/' ? "" : "/...");
    }
    return gt_text_string(&text);
}

/* A folder's name may have spaces and quotes, so those that are known go first. */
static const char *filtered(const filter *self, const char *detail)
{
    if (detail == NULL)
        return NULL;
    json_t *line = gt_field_detail_new(without_output(self, without_folders(self, detail)));
    const char *kept = gt_arena_copy(self->arena, json_string_value(line));
    json_decref(line);
    return kept;
}

static void filter_result(const filter *self, gt_result *result)
{
    result->log = NULL;
    result->detail = filtered(self, result->detail);
    result->unverified_reason = filtered(self, result->unverified_reason);
}

/* As a word in single quotes spells it. */
static const char *within_quotes(gt_arena *arena, const char *folder)
{
    gt_text text = {.arena = arena};
    for (; *folder != '\0'; folder++)
        gt_text_add_bytes(&text, *folder == '\'' ? "'\\''" : folder, *folder == '\'' ? 4 : 1);
    return gt_text_string(&text);
}

/* The line still works, from the workload's folder. */
static const char *portable_line(gt_arena *arena, const gt_workload *workload, const char *line)
{
    const char *folder = within_quotes(arena, gt_path_resolve(arena, workload->folder));
    const char *home = within_quotes(arena, gt_folder_of_user(arena));
    gt_text text = {.arena = arena};
    bool quoted = false;
    for (const char *at = line; *at != '\0';) {
        size_t length = folder_length(line, at, folder);
        if (length > 0) {
            gt_text_add(&text, ".");
        } else if ((length = folder_length(line, at, home)) > 0) {
            gt_text_add(&text, quoted ? "'\"$HOME\"'" : "\"$HOME\"");
        } else {
            length = !quoted && at[0] == '\\' && at[1] != '\0' ? 2 : 1;
            quoted = quoted != (*at == '\'');
            gt_text_add_bytes(&text, at, length);
        }
        at += length;
    }
    return gt_text_string(&text);
}

static const char *marked(gt_arena *arena, const char *folder, const char *word)
{
    const char *home = gt_folder_of_user(arena);
    gt_text text = {.arena = arena};
    for (const char *at = word; *at != '\0';) {
        const size_t in_folder = folder_length(word, at, folder);
        const size_t at_home = folder_length(word, at, home);
        if (in_folder > 0 || at_home > 0)
            gt_text_add(&text, in_folder > 0 ? GT_FOLDER_MARK : GT_HOME_MARK);
        else
            gt_text_format(&text, "%s%c", *at == '$' ? "$" : "", *at);
        at += in_folder > 0 ? in_folder : at_home > 0 ? at_home : 1;
    }
    return gt_text_string(&text);
}

static const char *const *all_marked(gt_arena *arena, const char *folder, const char *const *words)
{
    const char **list = NULL;
    size_t count = 0;
    for (; *words != NULL; words++)
        *GT_PUSH(arena, list, count) = marked(arena, folder, *words);
    *GT_PUSH(arena, list, count) = NULL;
    return list;
}

static void add_folder(filter *self, const char *folder)
{
    if (folder[0] == '\0')
        return;
    gt_values_add(self->arena, &self->folders, gt_string(folder));
    gt_values_add(self->arena, &self->folders, gt_string(gt_path_resolve(self->arena, folder)));
}

/* A path without these is known for one wherever it stands. */
static void add_odd_folders(filter *self, gt_values paths)
{
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i].string;
        if (path[0] == '/' && strpbrk(path, " \t\n'\"`,:") != NULL)
            add_folder(self, gt_path_folder(self->arena, path));
    }
}

static filter filter_for(gt_arena *arena, const gt_workload *workload)
{
    filter self = {.arena = arena, .workload = workload};
    const char *const folders[] = {workload->folder, ".", gt_folder_of_temporaries(),
                                   gt_folder_of_user(arena)};
    for (size_t i = 0; i < GT_COUNT(folders); i++)
        add_folder(&self, folders[i]);
    for (size_t i = 0; i < workload->kernels.option_count; i++) {
        if (strncmp(workload->kernels.options[i], "-I", 2) == 0)
            add_folder(&self, workload->kernels.options[i] + 2);
    }
    add_odd_folders(&self, gt_workload_command_files(arena, workload, NULL, 0).named);
    return self;
}

gt_evidence gt_evidence_for_sharing(gt_arena *arena, const gt_workload *workload,
                                    const gt_evidence *evidence)
{
    const filter self = filter_for(arena, workload);
    gt_evidence shared = *evidence;
    shared.trials.items = GT_NEW(arena, const gt_trial *, shared.trials.count);
    for (size_t i = 0; i < shared.trials.count; i++) {
        const gt_trial *trial = shared.trials.items[i] = evidence->trials.items[i];
        if (trial->result.detail == NULL && trial->result.log == NULL)
            continue;
        gt_trial *copy = GT_NEW(arena, gt_trial, 1);
        *copy = *trial;
        filter_result(&self, &copy->result);
        shared.trials.items[i] = copy;
    }
    filter_result(&self, &shared.verdict.winner.result);
    filter_result(&self, &shared.verdict.baseline.result);
    if (shared.command != NULL)
        shared.command = portable_line(arena, workload, shared.command);
    const char *folder = gt_path_resolve(arena, workload->folder);
    shared.invocations = GT_NEW(arena, gt_invocation, shared.invocation_count);
    for (size_t i = 0; i < shared.invocation_count; i++)
        shared.invocations[i] =
            (gt_invocation){all_marked(arena, folder, evidence->invocations[i].words),
                            all_marked(arena, folder, evidence->invocations[i].variables)};
    return shared;
}
