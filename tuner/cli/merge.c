/* gputune merge: several profiles of one workload become one. */
#include "profile/merge.h"

#include "base/file.h"
#include "base/text.h"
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

static bool fail_on_conflicts(gt_arena *arena, const gt_merge *merge, gt_error *error)
{
    gt_text parts = {.arena = arena};
    const size_t count = json_array_size(merge->conflicts);
    for (size_t i = 0; i < count; i++) {
        const char *id = json_string_value(json_array_get(merge->conflicts, i));
        gt_text_add_listed(&parts,
                           id != NULL ? gt_arena_format(arena, "the entry for %s", id)
                                      : "the text outside the entries",
                           i, count, "and");
    }
    return GT_FAIL(error, GT_ERROR_FAILED,
                   "both sides changed %s. The profile has both versions between conflict markers: "
                   "keep one.",
                   parts.bytes);
}

static bool report(gt_call *call, const gt_merge *merge, gt_error *error)
{
    const bool clean = json_array_size(merge->conflicts) == 0;
    for (size_t i = 0; clean && i < json_array_size(merge->entries); i++)
        describe(json_array_get(merge->entries, i));
    if (clean)
        gt_print_note("Wrote %s\n", merge->output);
    if (call->json)
        gt_call_print_json(call,
                           json_pack("{so sO sO*}", "output", gt_field_string_new(merge->output),
                                     "machines", merge->entries, "conflicts",
                                     merge->base != NULL ? merge->conflicts : NULL));
    return clean || fail_on_conflicts(call->arena, merge, error);
}

static bool run(gt_call *call, gt_error *error)
{
    gt_merge merge = {call->operands, call->operand_count, gt_call_value(call, "base"),
                      .output = gt_call_value(call, "output")};
    if (merge.output == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "-o is missing. Usage: gputune merge PROFILE... -o OUT");
    if (merge.base != NULL && merge.input_count != 2)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "--base takes two profiles: gputune merge --base BASE OURS THEIRS -o OUT");
    if (call->json && gt_file_is_stream(merge.output))
        return GT_FAIL(error, GT_ERROR_INPUT, "with --json, -o must name a regular file");
    merge.entries = json_array();
    merge.conflicts = json_array();
    const bool ok = gt_profile_merge(&merge, error) && report(call, &merge, error);
    json_decref(merge.entries);
    json_decref(merge.conflicts);
    return ok;
}

static const gt_option options[] = {
    {"output", 'o', "OUT", "the profile to write or add to; may be an input"},
    {"base", '\0', "BASE", "the two profiles' ancestor: keep the changes of both"},
};

const gt_cli_command gt_cli_merge = {
    .name = "merge",
    .usage = "PROFILE... -o OUT",
    .summary = "join profiles of one workload",
    .description = "Puts the profiles' entries, with their comments, into OUT. Of two entries for\n"
                   "one machine, the one named later wins. If OUT is a profile already, it keeps\n"
                   "its other entries. Entries made for different workloads are refused.\n"
                   "With --base it serves git as a merge driver, and exits with 1 on a conflict.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
