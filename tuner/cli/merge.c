/* gputune merge: several profiles of one workload become one. */
#include "profile/merge.h"

#include "base/file.h"
#include "cli/cli.h"
#include "profile/fields.h"

static void describe(const json_t *entry)
{
    const json_t *replaced = json_object_get(entry, "replaced");
    gt_print_note("%s: from %s", gt_field_string(entry, "id"), gt_field_string(entry, "from"));
    for (size_t i = 0; i < json_array_size(replaced); i++)
        gt_print_note("%s%s", i == 0 ? ", which replaces the entry in " : " and ",
                      json_string_value(json_array_get(replaced, i)));
    gt_print_note("%s\n", json_is_true(json_object_get(entry, "stale"))
                              ? "; kept, but made for another version of the workload"
                              : "");
}

static bool run(gt_call *call, gt_error *error)
{
    const char *output = gt_call_value(call, "output");
    if (output == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "-o is missing. Usage: gputune merge PROFILE... -o OUT");
    if (call->json && gt_file_is_stream(output))
        return GT_FAIL(error, GT_ERROR_INPUT, "with --json, -o must name a regular file");
    json_t *entries = json_array();
    const bool ok = gt_profile_merge(call->operands, call->operand_count, output, entries, error);
    for (size_t i = 0; ok && i < json_array_size(entries); i++)
        describe(json_array_get(entries, i));
    if (ok)
        gt_print_note("Wrote %s\n", output);
    if (ok && call->json)
        gt_call_print_json(
            call, json_pack("{so sO}", "output", gt_field_string_new(output), "machines", entries));
    json_decref(entries);
    return ok;
}

static const gt_option options[] = {
    {"output", 'o', "OUT", "the profile to write or add to; may be an input"},
};

const gt_cli_command gt_cli_merge = {
    .name = "merge",
    .usage = "PROFILE... -o OUT",
    .summary = "join profiles of one workload",
    .description = "Puts the profiles' entries, with their comments, into OUT. Of two entries for\n"
                   "one machine, the one named later wins. If OUT is a profile already, it keeps\n"
                   "its other entries. Entries made for different workloads are refused.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
