/* The program uploads bytes that it has just uploaded. */
#include "advisors/program.h"
#include "advisors/words.h"

static const gt_wordings change = {
    .opencl = "Upload it once, before the loop, and keep the buffer. If kernels overwrite it, "
              "restore it with clEnqueueCopyBuffer.",
    .cuda = "Upload it once, before the loop, and keep the memory. If kernels overwrite it, "
            "restore it with a copy on the device.",
    .frameworks =
        {
            [GT_FRAMEWORK_OPENCV] = "Make the UMat once, before the loop, and keep it.",
            [GT_FRAMEWORK_PYOPENCL] = "Call to_device() once, before the loop, and keep the array.",
            [GT_FRAMEWORK_CUPY] = "Call cupy.asarray() once, before the loop, and keep the array.",
            [GT_FRAMEWORK_JAX] =
                "Call jax.device_put() once, before the loop, and pass the result.",
            [GT_FRAMEWORK_PYTORCH] = ("Move the tensor with .cuda() once, before the loop, or make "
                                      "it a register_buffer() of its module."),
        },
};

void gt_rule_repeated_upload(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_amount *repeats = &facts->loop.tallies[GT_PATTERN_REPEATED_UPLOAD];
    if (!gt_is_habit(facts, GT_PATTERN_REPEATED_UPLOAD))
        return;
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_LOW, "Bytes are uploaded that the device has had before.");
    finding->evidence = gt_arena_format(
        advisor->arena,
        "%.0f of the run's %.0f uploads repeat an earlier one, going by hashes of a sample. They "
        "carry %s each, and take %s.",
        facts->run.tallies[GT_PATTERN_REPEATED_UPLOAD].count,
        facts->run.tallies[GT_PATTERN_UPLOAD].count,
        gt_say_bytes(advisor, repeats->bytes / repeats->count), gt_say_part(advisor, repeats->ns));
    finding->action = gt_say_in_language(advisor, &change);
    gt_find_cost(advisor, finding, &facts->loop, GT_PATTERN_REPEATED_UPLOAD, repeats->ns)->fix =
        "skip_repeats";
}
