/* gputune get: one value of a profile, for a script. */
#include "cli/chosen.h"
#include "profile/fields.h"

static bool run(gt_call *call, gt_error *error)
{
    if (call->operand_count < 2)
        return GT_FAIL(error, GT_ERROR_INPUT, "a knob is missing. Usage: gputune get PROFILE KNOB");
    gt_chosen chosen;
    if (!gt_call_choose(call, false, &chosen, error))
        return false;
    const char *knob = call->operands[1];
    const gt_value *value = gt_chosen_value(call->arena, &chosen, knob, error);
    if (value == NULL)
        return false;
    if (call->json)
        gt_call_print_json(call, json_pack("{ss ss so}", "machine", chosen.id, "knob", knob,
                                           "value", gt_field_value_new(*value)));
    else
        gt_print("%s\n", gt_value_text(call->arena, *value));
    return true;
}

static const gt_option options[] = {{GT_MACHINE_OPTION}, {GT_DEVICE_OPTION}};

const gt_cli_command gt_cli_get = {
    .name = "get",
    .usage = "PROFILE KNOB [options]",
    .summary = "print one value of a profile",
    .description = "Prints the value of a knob or parameter in this machine's entry. Exits with 1\n"
                   "if the profile has no entry for this machine.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
