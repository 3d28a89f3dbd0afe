#include "cli/outputs.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/tuning.h"
#include "profile/format.h"
#include "report/csv.h"
#include "report/html/html.h"
#include "report/text.h"
#include "report/trace.h"
#include "trials/log_lines.h"
#include "workload/inputs.h"

typedef struct subject {
    gt_arena *arena;
    const char *name;
    const gt_evidence *evidence;
    const json_t *entry;
} subject;

static const char *draw_report(const subject *run)
{
    return gt_report_text(run->arena, run->name, run->entry);
}

static const char *draw_csv(const subject *run)
{
    return gt_report_csv(run->arena, &run->evidence->trials);
}

static const char *draw_html(const subject *run)
{
    return gt_report_html(run->arena, run->name, run->entry, run->evidence);
}

static const char *draw_trace(const subject *run)
{
    return gt_report_trace(run->arena, run->evidence);
}

typedef struct output {
    const char *option;
    const char *(*draw)(const subject *run);
    const char *opening; /* of every such file; NULL for the workload's name */
} output;

static const output outputs[] = {
    {"report", draw_report, NULL},
    {"csv", draw_csv, "trial,phase,"},
    {"html", draw_html, "<!DOCTYPE html>"},
    {"trace", draw_trace, "{\"displayTimeUnit\""},
};

/* The true paths of what the run reads, runs, names or writes. */
typedef struct claims {
    gt_arena *arena;
    gt_values paths;
} claims;

static void claim(claims *taken, const char *path)
{
    *GT_PUSH(taken->arena, taken->paths.items, taken->paths.count) =
        gt_string(gt_path_resolve(taken->arena, path));
}

static void claim_all(claims *taken, gt_values paths)
{
    for (size_t i = 0; i < paths.count; i++)
        claim(taken, paths.items[i].string);
}

static bool claim_inputs(const gt_call *call, const gt_workload *workload, claims *taken,
                         gt_error *error)
{
    gt_values files;
    gt_overrides set;
    if (!gt_workload_files(call->arena, workload, &files, error) ||
        !gt_call_overrides(call, workload, &set, error))
        return false;
    claim_all(taken, files);
    claim_all(taken, gt_workload_command_files(call->arena, workload, set.axes, set.count).named);
    for (size_t i = 0; i < call->option_count; i++) {
        if (strcmp(call->options[i].option->name, "from") == 0)
            claim(taken, call->options[i].value);
    }
    return true;
}

/* Whether the file is claimed; or `within`, a folder that it lies in. */
static bool is_claimed(const claims *taken, const char *path, bool within)
{
    path = gt_path_resolve(taken->arena, path);
    for (size_t i = 0; i < taken->paths.count; i++) {
        const size_t length = strlen(taken->paths.items[i].string);
        if (strncmp(path, taken->paths.items[i].string, length) == 0 &&
            path[length] == (within ? '/' : '\0'))
            return true;
    }
    return false;
}

/* False for a file that is empty or isn't there. */
static bool read_opening(const char *path, char *opening, size_t room)
{
    FILE *file = fopen(path, "rbe");
    const size_t length = file != NULL ? fread(opening, 1, room - 1, file) : 0;
    opening[length] = '\0';
    if (file != NULL)
        fclose(file);
    return length > 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* What would be lost, if the file is not one that an earlier run wrote there; or NULL. */
static const char *loss_at(const claims *taken, const char *path, const char *own_opening)
{
    char opening[GT_ERROR_BYTES];
    if (!read_opening(path, opening, sizeof opening))
        return NULL;
    if (gt_file_is_profile(path))
        return "a profile";
    if (starts_with(opening, "{\"" GT_LOG_MARK "\""))
        return "a trial log";
    if (starts_with(opening, "#!") || starts_with(opening, "\177ELF"))
        return "a program";
    gt_error ignored;
    if (gt_workload_load(taken->arena, path, &ignored) != NULL)
        return "a workload";
    return is_claimed(taken, path, true) && !starts_with(opening, own_opening)
               ? "a file in a folder that the command names"
               : NULL;
}

static bool fail_to_overwrite(const char *option, const char *path, const char *what,
                              gt_error *error)
{
    return GT_FAIL(error, GT_ERROR_INPUT, "--%s %s would overwrite %s", option, path, what);
}

/* Claims the file, unless it is claimed already. */
static bool check_free(const gt_call *call, claims *taken, const char *option, const char *path,
                       gt_error *error)
{
    if (call->json && gt_path_descriptor(path) == STDOUT_FILENO)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "--%s can't go to stdout, which --json keeps for itself", option);
    if (gt_file_is_stream(path))
        return true;
    if (is_claimed(taken, path, false))
        return fail_to_overwrite(option, path, "another file that this run reads, runs or writes",
                                 error);
    claim(taken, path);
    return true;
}

bool gt_outputs_check(const gt_call *call, const gt_workload *workload, const char *main_path,
                      gt_error *error)
{
    claims taken = {.arena = call->arena};
    const char *given = gt_call_value(call, "output");
    if (!claim_inputs(call, workload, &taken, error) ||
        (given != NULL && !check_free(call, &taken, "output", given, error)))
        return false;
    if (main_path != NULL)
        claim(&taken, main_path);
    for (const output *row = outputs; row < outputs + GT_COUNT(outputs); row++) {
        const char *path = gt_call_value(call, row->option);
        if (path == NULL)
            continue;
        if (!check_free(call, &taken, row->option, path, error) ||
            !gt_file_check_writable(path, error))
            return false;
        const char *opening = row->opening != NULL ? row->opening : workload->name;
        const char *loss = gt_file_is_stream(path) ? NULL : loss_at(&taken, path, opening);
        if (loss != NULL)
            return fail_to_overwrite(row->option, path, loss, error);
    }
    return true;
}

bool gt_outputs_write(const gt_call *call, const gt_workload *workload, const gt_evidence *evidence,
                      const json_t *entry, gt_error *error)
{
    gt_arena arena = {0};
    const subject run = {&arena, workload->name, evidence, entry};
    bool ok = true;
    for (size_t i = 0; i < GT_COUNT(outputs); i++) {
        const char *path = gt_call_value(call, outputs[i].option);
        const char *text = path != NULL ? outputs[i].draw(&run) : NULL;
        ok = (text == NULL || gt_file_replace(path, text, strlen(text), error)) && ok;
        gt_arena_release(&arena);
    }
    return ok;
}
