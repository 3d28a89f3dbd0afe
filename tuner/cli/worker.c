#include "cli/cli.h"
#include "worker/serve.h"

static bool run(gt_call *call, gt_error *error)
{
    const bool has_workload = call->operand_count == 2;
    return gt_worker_serve(has_workload ? call->operands[0] : NULL,
                           has_workload ? call->operands[1] : NULL, error);
}

const gt_cli_command gt_cli_worker = {
    .name = "worker",
    .usage = "[WORKLOAD FOLDER]",
    .description = "The process that holds a driver during trials. gputune starts it by itself.",
    .most_operands = 2,
    .run = run,
};
