/* The program downloads bytes, and uploads them again unchanged. */
#include "advisors/program.h"
#include "advisors/words.h"

static const gt_wordings change = {
    .opencl = "Leave the data on the device. Give the next kernel the same buffer, or use "
              "clEnqueueCopyBuffer.",
    .cuda = "Leave the data on the device. Give the next kernel the same pointer, or use "
            "cudaMemcpyDeviceToDevice.",
    .frameworks =
        {
            [GT_FRAMEWORK_OPENCV] = "Pass the UMat on, without get() or getMat() in between.",
            [GT_FRAMEWORK_PYOPENCL] =
                "Pass the array on, without get() and to_device() in between.",
            [GT_FRAMEWORK_CUPY] = "Pass the array on, without get() and asarray() in between.",
            [GT_FRAMEWORK_JAX] = "Pass the jax.Array on, without numpy.asarray() in between.",
            [GT_FRAMEWORK_PYTORCH] = "Pass the tensor on, without .cpu() and .cuda() in between.",
        },
};

void gt_rule_round_trip(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_amount *trips = &facts->loop.tallies[GT_PATTERN_ROUND_TRIP];
    if (!gt_is_habit(facts, GT_PATTERN_ROUND_TRIP))
        return;
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_LOW, "Bytes are downloaded only to be uploaded again.");
    finding->evidence = gt_arena_format(
        advisor->arena,
        "%.0f of the run's %.0f uploads carry what a download had just brought, going by hashes of "
        "a sample. That is %s each, and both ways take about %s.",
        facts->run.tallies[GT_PATTERN_ROUND_TRIP].count,
        facts->run.tallies[GT_PATTERN_UPLOAD].count,
        gt_say_bytes(advisor, trips->bytes / trips->count), gt_say_part(advisor, trips->ns));
    finding->action = gt_say_in_language(advisor, &change);
    gt_find_cost(advisor, finding, &facts->loop, GT_PATTERN_ROUND_TRIP, trips->ns);
}
