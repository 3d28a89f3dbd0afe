#include "cli/outputs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profile/format.h"
#include "report/csv.h"
#include "report/html/html.h"
#include "report/text.h"
#include "report/trace.h"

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

static const struct {
    const char *option;
    const char *(*draw)(const subject *run);
} outputs[] = {
    {"report", draw_report}, {"csv", draw_csv}, {"html", draw_html}, {"trace", draw_trace}};

/* The file needn't exist yet. */
static const char *true_path(gt_arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved) != NULL)
        return gt_arena_copy(arena, resolved);
    if (realpath(gt_path_folder(arena, path), resolved) == NULL)
        return path;
    return gt_arena_format(arena, "%s/%s", resolved, gt_path_name(path));
}

static void claim(gt_arena *arena, gt_values *taken, const char *path)
{
    if (path != NULL)
        gt_values_add(arena, taken, gt_string(true_path(arena, path)));
}

static bool check_beside_json(const gt_call *call, const char *option, gt_error *error)
{
    const char *path = gt_call_value(call, option);
    return !call->json || path == NULL || gt_path_descriptor(path) != STDOUT_FILENO ||
           GT_FAIL(error, GT_ERROR_INPUT, "--%s can't go to stdout, which --json keeps for itself",
                   option);
}

static bool claim_inputs(const gt_call *call, const gt_workload *workload, gt_values *taken,
                         gt_error *error)
{
    gt_values files;
    if (!gt_workload_files(call->arena, workload, &files, error))
        return false;
    for (size_t i = 0; i < files.count; i++)
        claim(call->arena, taken, files.items[i].string);
    for (size_t i = 0; i < call->option_count; i++) {
        if (strcmp(call->options[i].option->name, "from") == 0)
            claim(call->arena, taken, call->options[i].value);
    }
    return true;
}

static bool check_free(gt_arena *arena, gt_values *taken, const char *option, const char *path,
                       gt_error *error)
{
    const size_t before = taken->count;
    claim(arena, taken, path);
    if (taken->count == before)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "--%s %s would overwrite another file that this run reads or writes", option,
                       path);
    return !gt_file_is_profile(path) ||
           GT_FAIL(error, GT_ERROR_INPUT, "--%s %s would overwrite a profile", option, path);
}

bool gt_outputs_check(const gt_call *call, const gt_workload *workload, const char *profile_path,
                      gt_error *error)
{
    gt_values taken = {0};
    claim(call->arena, &taken, profile_path);
    if (!claim_inputs(call, workload, &taken, error))
        return false;
    for (size_t i = 0; i < GT_COUNT(outputs); i++) {
        const char *option = outputs[i].option;
        const char *path = gt_call_value(call, option);
        if (path == NULL)
            continue;
        if ((!gt_file_is_stream(path) && !check_free(call->arena, &taken, option, path, error)) ||
            !check_beside_json(call, option, error) || !gt_file_check_writable(path, error))
            return false;
    }
    return check_beside_json(call, "output", error);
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
