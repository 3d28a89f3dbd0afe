/* gputune init: writes a first workload. */
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/tried_draft.h"
#include "workload/draft/draft.h"

static bool check_no_source(const char *path, gt_tokens sources, gt_error *error)
{
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return true;
    for (size_t i = 0; i < sources.count; i++) {
        struct stat source;
        if (stat(sources.items[i], &source) == 0 && source.st_dev == old.st_dev &&
            source.st_ino == old.st_ino)
            return GT_FAIL(error, GT_ERROR_INPUT, "%s is the source itself. Give -o another file.",
                           path);
    }
    return true;
}

static bool check_output(const gt_call *call, const char *path, gt_error *error)
{
    struct stat old;
    if (!check_no_source(path, (gt_tokens){call->operands, call->operand_count}, error))
        return false;
    return stat(path, &old) != 0 || !S_ISREG(old.st_mode) || gt_call_value(call, "force") != NULL ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "%s is there already. Give -o another file, or --force to replace it.", path);
}

static bool check_usage(const gt_call *call, gt_error *error)
{
    if ((call->operand_count > 0) == (call->rest_count > 0))
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "init takes either files of OpenCL C or CUDA, or a command after '--'");
    for (size_t i = 0; i < call->option_count && call->rest_count > 0; i++) {
        const char *name = call->options[i].option->name;
        if (gt_word_among(name, "kernel define include"))
            return GT_FAIL(error, GT_ERROR_INPUT, "--%s is for a source file, not for a command",
                           name);
    }
    return true;
}

static gt_tokens values_of(const gt_call *call, const char *name)
{
    gt_tokens values = {0};
    for (size_t i = 0; i < call->option_count; i++) {
        if (strcmp(call->options[i].option->name, name) == 0)
            gt_tokens_add(call->arena, &values, call->options[i].value);
    }
    return values;
}

static bool make_draft(const gt_call *call, const char *path, gt_tried_draft *draft,
                       gt_error *error)
{
    if (call->rest_count > 0) {
        const char *folder = gt_path_folder(call->arena, path);
        *draft = (gt_tried_draft){
            .text = gt_draft_command(call->arena, call->rest, call->rest_count, folder, error),
            .status = GT_NOT_TRIED};
        return draft->text != NULL;
    }
    gt_sources sources = {.files = {call->operands, call->operand_count},
                          .include_folders = values_of(call, "include"),
                          .defines = values_of(call, "define")};
    gt_interrupt_catch();
    return gt_draft_and_try(draft, call->arena, &sources, values_of(call, "kernel"), path,
                            gt_call_value(call, "no-try") == NULL, error) &&
           check_no_source(path, sources.headers, error);
}

static void print_json(gt_call *call, const char *file, const gt_tried_draft *draft)
{
    json_t *notes = json_array();
    for (size_t i = 0; i < draft->notes.count; i++) {
        const char *note = draft->notes.items[i];
        json_array_append_new(notes, json_string(gt_text_clean(call->arena, note, strlen(note))));
    }
    gt_call_print_json(call, json_pack("{ss?ssssso}", "file", file, "text", draft->text, "status",
                                       draft->status, "notes", notes));
}

static bool run_init(gt_call *call, gt_error *error)
{
    const char *output = gt_call_value(call, "output");
    const char *path = output != NULL ? output : "workload.yaml";
    const bool saved = strcmp(path, "-") != 0;
    gt_tried_draft draft;
    if (!check_usage(call, error) || (saved && !check_output(call, path, error)) ||
        !make_draft(call, path, &draft, error) ||
        (saved && !gt_file_replace(path, draft.text, strlen(draft.text), error)))
        return false;
    const char *shown = gt_text_clean(call->arena, path, strlen(path));
    for (size_t i = 0; i < draft.notes.count && !call->json; i++)
        gt_print_note("%s\n", draft.notes.items[i]);
    if (call->json)
        print_json(call, saved ? shown : NULL, &draft);
    else if (saved)
        gt_print("Wrote %s. Check the lines marked \"guessed\", then: gputune run%s%s\n", shown,
                 output != NULL ? " " : "", output != NULL ? shown : "");
    else
        gt_print("%s", draft.text);
    return true;
}

static const gt_option options[] = {
    {"output", 'o', "FILE", "write this file, not workload.yaml; '-' is stdout"},
    {"force", '\0', NULL, "replace the file if it is there"},
    {"kernel", '\0', "NAME", "take this kernel, not every one; may be repeated"},
    {"define", 'D', "NAME[=VALUE]", "define a macro as your program does; may be repeated"},
    {"include", 'I', "FOLDER", "look for headers there; may be repeated"},
    {"no-try", '\0', NULL, "don't build or run the kernels"},
};

const gt_cli_command gt_cli_init = {
    .name = "init",
    .usage = "[options] (FILE... | -- COMMAND...)",
    .summary = "write a first workload for a kernel file or a command",
    .description =
        "Writes a commented workload for the kernels in files of OpenCL C or CUDA, or\n"
        "for a command. Whatever it had to guess is marked \"guessed\". Where there is a\n"
        "device it runs the kernels once, and says what the draft lacks. It never runs a\n"
        "command.",
    .options = options,
    .option_count = GT_COUNT(options),
    .most_operands = SIZE_MAX,
    .takes_rest = true,
    .run = run_init,
};
