/* gputune init: writes a first workload. */
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "workload/draft/draft.h"

static bool check_output(const gt_call *call, const char *path, gt_error *error)
{
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return true;
    struct stat source;
    if (call->operand_count > 0 && stat(call->operands[0], &source) == 0 &&
        source.st_dev == old.st_dev && source.st_ino == old.st_ino)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is the source itself. Give -o another file.",
                       path);
    return gt_call_value(call, "force") != NULL ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "%s is there already. Give -o another file, or --force to replace it.", path);
}

static bool check_usage(const gt_call *call, gt_error *error)
{
    if ((call->operand_count > 0) == (call->rest_count > 0))
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "init takes either a .cl or .cu file, or a command after '--'");
    return call->rest_count == 0 || gt_call_value(call, "kernel") == NULL ||
           GT_FAIL(error, GT_ERROR_INPUT, "--kernel is for a source file, not for a command");
}

static bool run_init(gt_call *call, gt_error *error)
{
    const char *output = gt_call_value(call, "output");
    const char *path = output != NULL ? output : "workload.yaml";
    const bool saved = strcmp(path, "-") != 0;
    if (!check_usage(call, error) || (saved && !check_output(call, path, error)))
        return false;
    const char *folder = gt_path_folder(call->arena, path);
    const char *text =
        call->rest_count > 0
            ? gt_draft_command(call->arena, call->rest, call->rest_count, folder, error)
            : gt_draft_kernels(call->arena, call->operands[0], gt_call_value(call, "kernel"),
                               folder, error);
    if (text == NULL || (saved && !gt_file_replace(path, text, strlen(text), error)))
        return false;
    const char *shown = gt_text_clean(call->arena, path, strlen(path));
    if (call->json)
        gt_call_print_json(call, json_pack("{ss?ss}", "file", saved ? shown : NULL, "text", text));
    else if (saved)
        gt_print("Wrote %s. Check the lines marked \"guessed\", then: gputune run%s%s\n", shown,
                 output != NULL ? " " : "", output != NULL ? shown : "");
    else
        gt_print("%s", text);
    return true;
}

static const gt_option options[] = {
    {"output", 'o', "FILE", "write this file, not workload.yaml; '-' is stdout"},
    {"force", '\0', NULL, "replace the file if it is there"},
    {"kernel", '\0', "NAME", "take this kernel alone, not every one in the file"},
};

const gt_cli_command gt_cli_init = {
    .name = "init",
    .usage = "[options] (FILE | -- COMMAND...)",
    .summary = "write a first workload for a kernel file or a command",
    .description = "Writes a commented workload from the kernel signatures of a .cl or .cu file,\n"
                   "or for a command. It needs no device and runs nothing. Whatever it had to\n"
                   "guess is marked \"guessed\".",
    .options = options,
    .option_count = GT_COUNT(options),
    .most_operands = 1,
    .takes_rest = true,
    .run = run_init,
};
