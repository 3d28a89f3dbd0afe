#include "cli/outputs.h"

#include <string.h>
#include <unistd.h>

#include "cli/tuning.h"
#include "report/csv.h"
#include "report/html/frame.h"
#include "report/html/html.h"
#include "report/text.h"
#include "report/trace.h"
#include "report/trace_writer.h"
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
    const char *opening; /* of every such file; NULL for the report's title */
} output;

static const output outputs[] = {
    {"report", draw_report, NULL},
    {"csv", draw_csv, "trial,phase,"},
    {"html", draw_html, GT_PAGE_OPENING},
    {"trace", draw_trace, GT_TRACE_OPENING},
};

static bool claim_inputs(const gt_call *call, const gt_workload *workload, gt_claims *claims,
                         gt_error *error)
{
    gt_values files;
    gt_overrides set;
    if (!gt_workload_files(call->arena, workload, &files, error) ||
        !gt_call_overrides(call, workload, &set, error))
        return false;
    gt_claims_add_all(claims, files);
    gt_claims_add_all(claims,
                      gt_workload_command_files(call->arena, workload, set.axes, set.count).named);
    for (size_t i = 0; i < call->option_count; i++) {
        if (strcmp(call->options[i].option->name, "from") == 0)
            gt_claims_add(claims, call->options[i].value);
    }
    return true;
}

static bool check_not_stdout(const gt_call *call, const char *option, gt_error *error)
{
    return !call->json || gt_path_descriptor(gt_call_value(call, option)) != STDOUT_FILENO ||
           GT_FAIL(error, GT_ERROR_INPUT, "--%s can't go to stdout, which --json keeps for itself",
                   option);
}

bool gt_outputs_check(gt_claims *claims, const gt_call *call, const gt_workload *workload,
                      const char *main_path, gt_error *error)
{
    *claims = (gt_claims){.arena = call->arena};
    const char *given = gt_call_value(call, "output");
    if (!claim_inputs(call, workload, claims, error) ||
        (given != NULL && !(check_not_stdout(call, "output", error) &&
                            gt_claims_take(claims, "output", given, error))))
        return false;
    if (main_path != NULL)
        gt_claims_add(claims, main_path);
    const char *title = gt_arena_format(call->arena, "%s on ", workload->name);
    for (const output *row = outputs; row < outputs + GT_COUNT(outputs); row++) {
        const char *path = gt_call_value(call, row->option);
        if (path != NULL &&
            !(check_not_stdout(call, row->option, error) &&
              gt_claims_take_output(claims, row->option, path,
                                    row->opening != NULL ? row->opening : title, error)))
            return false;
    }
    return true;
}

bool gt_outputs_write(gt_claims *claims, const gt_call *call, const gt_workload *workload,
                      const gt_evidence *evidence, const json_t *entry, gt_error *error)
{
    gt_arena arena = {0};
    const subject run = {&arena, workload->name, evidence, entry};
    bool ok = true;
    for (size_t i = 0; i < GT_COUNT(outputs); i++) {
        const char *path = gt_call_value(call, outputs[i].option);
        const char *text = path != NULL ? outputs[i].draw(&run) : NULL;
        ok = (text == NULL || gt_claims_write(claims, outputs[i].option, text, error)) && ok;
        gt_arena_release(&arena);
    }
    return ok;
}
