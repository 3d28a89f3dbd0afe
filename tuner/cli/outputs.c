#include "cli/outputs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

bool gt_outputs_check(const gt_call *call, const gt_workload *workload, const char *profile_path,
                      gt_error *error)
{
    gt_values taken = {0};
    claim(call->arena, &taken, profile_path);
    claim(call->arena, &taken, workload->path);
    for (size_t i = 0; i < workload->kernels.source_count; i++)
        claim(call->arena, &taken, workload->kernels.sources[i]);
    for (size_t i = 0; i < workload->command.file_count; i++)
        claim(call->arena, &taken, workload->command.files[i]);
    for (size_t i = 0; i < workload->buffer_count; i++) {
        claim(call->arena, &taken, workload->buffers[i].init.path);
        claim(call->arena, &taken, workload->buffers[i].verify.expect.path);
    }
    for (size_t i = 0; i < GT_COUNT(outputs); i++) {
        const char *path = gt_call_value(call, outputs[i].option);
        if (path == NULL)
            continue;
        const size_t before = taken.count;
        claim(call->arena, &taken, path);
        if (taken.count == before && strncmp(path, "/dev/", 5) != 0)
            return GT_FAIL(error, GT_ERROR_INPUT,
                           "--%s %s would overwrite another file that this run reads or writes",
                           outputs[i].option, path);
        if (!check_beside_json(call, outputs[i].option, error) ||
            !gt_file_check_writable(path, error))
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
