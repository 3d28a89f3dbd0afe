#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/cli.h"
#include "cli/machine.h"
#include "report/checkup.h"
#include "tune/checkup.h"

static const gt_option options[] = {
    {"budget", 0, "TIME", "how long it may measure (default 9s)"},
};

static bool run(gt_call *call, gt_error *error)
{
    int64_t budget_ns = 9 * GT_SECOND;
    gt_checkup checkup;
    gt_interrupt_catch();
    if (!gt_call_time(call, "budget", &budget_ns, error) ||
        !gt_checkup_run(call->arena, budget_ns, &checkup, error))
        return false;
    gt_note_losses(&checkup.machine);
    json_t *document = gt_report_checkup_new(call->arena, &checkup);
    if (call->json) {
        gt_call_print_json(call, document);
        return true;
    }
    gt_print("%s", gt_report_checkup_text(call->arena, document));
    json_decref(document);
    return true;
}

const gt_cli_command gt_cli_doctor = {
    .name = "doctor",
    .usage = "[options]",
    .summary = "advise on the machine alone, with no workload",
    .description =
        "Looks for what holds every GPU program back here: too few cores, a CPU quota, a\n"
        "slow link, throttling, other load, a kernel cache that is off, a driver that the\n"
        "loader doesn't list. Measures each device's copies, launch and start-up. It\n"
        "exits with 0 whatever it finds, also when there is no device.",
    .options = options,
    .option_count = GT_COUNT(options),
    .run = run,
};
