/* gputune report: the advice again, from a profile alone. */
#include "cli/cli.h"
#include "cli/machine.h"
#include "profile/entry.h"
#include "profile/profile.h"
#include "report/text.h"

static const gt_option options[] = {
    {"machine", '\0', "ID", "the entry to print, by its id in the profile"},
};

static void print_entry(gt_call *call, const gt_profile *profile, const json_t *entry)
{
    if (call->json)
        gt_call_print_json(call, json_deep_copy(entry));
    else
        gt_print("%s", gt_report_text(call->arena, gt_profile_workload_name(profile), entry));
}

static void print_all(gt_call *call, const gt_profile *profile)
{
    const json_t *entries = gt_profile_entries(profile);
    gt_print_note("No entry is this machine's, so all %zu follow. --machine ID picks one.\n",
                  json_array_size(entries));
    if (call->json) {
        gt_call_print_json(call, json_pack("{so}", "machines", json_deep_copy(entries)));
        return;
    }
    for (size_t i = 0; i < json_array_size(entries); i++) {
        gt_print("%s", i > 0 ? "\n----------------------------------------\n\n" : "");
        print_entry(call, profile, json_array_get(entries, i));
    }
}

static bool print_chosen(gt_call *call, const gt_profile *profile, gt_error *error)
{
    const json_t *entries = gt_profile_entries(profile);
    const char *id = gt_call_value(call, "machine");
    const json_t *entry = id != NULL ? gt_profile_entry(profile, id) : json_array_get(entries, 0);
    if (entry == NULL)
        return gt_profile_fail_no_entry(call->arena, profile, id, error);
    if (id == NULL && json_array_size(entries) > 1) {
        gt_machine machine = {0};
        const bool known = gt_survey_aloud(call->arena, &machine, error);
        if (!known && error->kind == GT_ERROR_INTERRUPTED)
            return false;
        entry = known ? gt_profile_entry_here(call->arena, profile, &machine) : NULL;
    }
    if (entry != NULL)
        print_entry(call, profile, entry);
    else
        print_all(call, profile);
    return true;
}

static bool run(gt_call *call, gt_error *error)
{
    gt_profile *profile = gt_profile_load(call->arena, call->operands[0], error);
    const bool ok = profile != NULL && print_chosen(call, profile, error);
    gt_profile_free(profile);
    return ok;
}

const gt_cli_command gt_cli_report = {
    .name = "report",
    .usage = "PROFILE [options]",
    .summary = "print the advice again from a profile",
    .description =
        "Prints the report of the run that wrote a profile's entry. It measures nothing\n"
        "and needs no device. Of several entries it prints this machine's, or else all.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
